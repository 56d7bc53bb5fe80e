"""Mutual information from samples, in bits.

A continuous variable is cut into bins of equal counts. The estimate is the plug-in one, less Miller and Madow's
correction, so that independent variables give about 0. Binning loses information, and caps it at 4 bits.
"""

import numpy as np

BINS = 16


def binned(values: np.ndarray) -> np.ndarray:
    """Equal values share a bin."""
    return np.searchsorted(np.quantile(values, np.arange(1, BINS) / BINS), values)


def pointwise_information(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each sample's term, from two arrays of class numbers. Their mean is the mutual information."""
    columns = second.max() + 1
    cells = first * columns + second
    joint, of_first, of_second = np.bincount(cells), np.bincount(first), np.bincount(second)
    freedom = np.count_nonzero(joint) - np.count_nonzero(of_first) - np.count_nonzero(of_second) + 1
    ratios = len(cells) * joint[cells] / (of_first[first] * of_second[second])
    return (np.log(ratios) - freedom / (2 * len(cells))) / np.log(2)
