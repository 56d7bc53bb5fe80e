"""What a model has put into L_A and into L_b (thesis 5.5.4, 5.7.4, 6.7), from its logits on a sample of windows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from torch import Tensor

from earmark.asim import dependence
from earmark.asim.detector import MEASURES
from earmark.asim.information import binned, pointwise_information

PROFICIENCIES = ("low", "middle", "high")

Probe = Mapping[str, Tensor]  # as `Detector.probe` gives it: L_A is (windows, 1, O), and L_b (windows, assessors, O)


def measures(probe: Probe, dev: Probe) -> dict[str, np.ndarray]:
    """Each is (windows, assessors)."""
    independent, bias = probe["independent"], probe["bias"]
    of_bias, of_independent = bias.square().sum(dim=2), independent.square().sum(dim=2)
    # Table 6.12. A critic that sees only the tag can do no better than each assessor's own mean and variance.
    variance, mean = torch.var_mean(dev["bias"], dim=0)
    given_tag = mean, variance.log().clamp(min=-dependence.LOG_VARIANCE_LIMIT)
    found = {name: probe[name] for name in MEASURES} | {
        "abs-cosine": probe["cosine"].abs(),
        "bias-contribution": 100 * of_bias / (of_bias + of_independent),  # Eq. 5.9
        "assessor-club": dependence.club(bias, *given_tag),
        "assessor-club-log-likelihood": dependence.log_likelihood(bias, *given_tag),
    }
    tags, pairs = _tags(bias), _binned_outputs(probe)
    return {name: values.numpy() for name, values in found.items()} | {
        "information": np.mean([_information(*pair) for pair in pairs], axis=0),
        "assessor-information": np.mean([_information(tags, own_bias) for _, own_bias in pairs], axis=0),
    }


def factor_information(probe: Probe, classes: np.ndarray) -> np.ndarray:
    """(windows, assessors) terms of the bits that an output of L_b shares with each window's class of speaker."""
    of_window = np.broadcast_to(classes[:, None], probe["bias"].shape[:2])
    return np.mean([_information(of_window, bias) for _, bias in _binned_outputs(probe)], axis=0)


def speaker_named(probe: Probe, speakers: np.ndarray, utterances: np.ndarray) -> np.ndarray:
    """(windows,) whether a linear classifier names the speaker from the encoding, having heard their other recordings.

    It is NaN unless at least two speakers have windows in two recordings.
    """
    voices, named = probe["voice"].numpy(), np.full(len(speakers), np.nan)
    odd = pd.Series(utterances).groupby(speakers).rank("dense").to_numpy() % 2 == 1
    known = np.intersect1d(speakers[odd], speakers[~odd])
    for half in (odd, ~odd):
        learnt, asked = (np.isin(speakers, known) & own for own in (half, ~half))
        if 1 < len(known) < learnt.sum():
            classifier = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
            named[asked] = classifier.fit(voices[learnt], speakers[learnt]).predict(voices[asked]) == speakers[asked]
    return named


def proficiency_thirds(errors: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """(phones,) which of `PROFICIENCIES` the speaker has, by their share of (phones, assessors) errors; or NaN."""
    rates = pd.DataFrame(errors).mean(axis=1).groupby(speakers).mean()
    places = rates.rank(method="first", ascending=False) - 0.5
    return (len(PROFICIENCIES) * places // places.count()).to_numpy()[speakers]


def by_output(probe: Probe, assessors: list[str]) -> pd.DataFrame:
    """A row for each output: the logits' statistics (Figure 5.11), and the bits that L_b shares with L_A (Table 6.14),
    with the tag (6.13), and with whether the tag is each assessor's (6.15)."""
    columns = {}
    for name, logits in (("L_A", probe["independent"]), ("L_b", probe["bias"])):
        columns[f"{name} sd"], columns[f"{name} mean"] = (x.numpy() for x in torch.std_mean(logits, dim=(0, 1)))
    tags, rows = _tags(probe["bias"]), []
    for independent, bias in _binned_outputs(probe):
        others = {"L_A": independent, "the tag": tags} | {name: 1 * (tags == k) for k, name in enumerate(assessors)}
        rows.append({f"bits with {name}": _information(other, bias).mean() for name, other in others.items()})
    return pd.concat([pd.DataFrame(columns), pd.DataFrame(rows)], axis=1)


def _information(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The terms, for two (windows, assessors) arrays of classes.

    A window's rows are far from independent, which would pass for information. So each estimate has only one of them.
    """
    terms, windows, assessors = np.empty(first.shape), np.arange(len(first)), first.shape[1]
    for turn in range(assessors):
        one_each = windows, (windows + turn) % assessors
        terms[one_each] = pointwise_information(first[one_each], second[one_each])
    return terms


def _tags(bias: Tensor) -> np.ndarray:
    return np.indices(bias.shape[:2])[1]


def _binned_outputs(probe: Probe) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each output, the (windows, assessors) bins of L_A and of L_b."""
    both = torch.broadcast_tensors(probe["independent"], probe["bias"])
    return list(zip(*(map(binned, logits.permute(2, 0, 1).numpy()) for logits in both), strict=True))
