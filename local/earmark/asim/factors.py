"""Speaker factors (thesis 4.2): metadata, as one-hot classes."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from earmark.corpus.utterance import Utterance
from earmark.errors import InputError

Class = tuple[str, ...]  # one value for each factor


def class_of(utterance: Utterance, factors: Sequence[str]) -> Class:
    return tuple(utterance.metadata.get(factor, "") for factor in factors)


def classes_of(utterances: Iterable[Utterance], factors: Sequence[str]) -> list[Class]:
    """The combinations that occur."""
    return sorted({class_of(utterance, factors) for utterance in utterances}) if factors else []


def one_hot(utterances: Sequence[Utterance], factors: Sequence[str], classes: Sequence[Class]) -> np.ndarray:
    """(utterances, classes). A speaker of a class that training never saw gets all zeros."""
    found = [class_of(utterance, factors) for utterance in utterances]
    return np.array([[own == known for known in classes] for own in found], np.float32)


def check_factors(by_model: Mapping[str, Sequence[str]], utterances: Iterable[Utterance]) -> None:
    known = sorted({name for utterance in utterances if utterance.split == "train" for name in utterance.metadata})
    cure = f"The valid names are {', '.join(known)}." if known else "The corpus has no speaker metadata; add some."
    for model, factors in by_model.items():
        if unknown := [factor for factor in factors if factor not in known]:
            raise InputError(f"variants.{model}.factors: '{unknown[0]}' is not a speaker factor. {cure}")
