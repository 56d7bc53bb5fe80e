"""Dividing speakers into groups that look alike."""

import random
from collections.abc import Iterable, Sequence

from earmark.corpus.settings import ValidationSettings
from earmark.corpus.utterance import SPLITS, Utterance
from earmark.errors import InputError


def complete_splits(utterances: Sequence[Utterance], settings: ValidationSettings) -> None:
    """Move speakers from train to any split that has none.

    One or two speakers cannot be kept apart. Their recordings are dealt out instead, and nothing is then evaluated.
    """
    if len({utterance.speaker for utterance in utterances}) < len(SPLITS):
        if len(utterances) < len(SPLITS):
            raise InputError(f"a recipe needs {len(SPLITS)} recordings or more. For fewer, use `earmark score`.")
        for number, utterance in enumerate(utterances):
            utterance.split = "test" if number % 8 == 1 else "dev" if number % 8 == 2 else "train"
        return
    for split, share in zip(SPLITS[:0:-1], (settings.test_share, settings.dev_share), strict=True):
        if all(utterance.split != split for utterance in utterances):
            train = [utterance for utterance in utterances if utterance.split == "train"]
            speakers = balanced_sample(train, share, settings.seed)
            for utterance in train:
                utterance.split = split if utterance.speaker in speakers else "train"
    counts = {split: len({u.speaker for u in utterances if u.split == split}) for split in SPLITS}
    if not all(counts.values()):
        raise InputError(f"the speakers per split are {counts}, but each needs one. Put more speakers in train.")


def speakers_by_sex_and_age(utterances: Iterable[Utterance], seed: int) -> list[str]:
    """Speakers in an order whose every k-th member is a balanced sample. The seed breaks ties."""
    metadata = {utterance.speaker: utterance.metadata for utterance in utterances}
    speakers = sorted(metadata)
    random.Random(seed).shuffle(speakers)

    def sex_and_age(speaker: str) -> tuple[str, str]:
        # Padding sorts "9" before "10" and still accepts bands such as "twenties".
        return metadata[speaker].get("gender", ""), metadata[speaker].get("age", "").partition(".")[0].zfill(3)

    return sorted(speakers, key=sex_and_age)


def balanced_sample(utterances: Iterable[Utterance], share: float, seed: int) -> set[str]:
    """That share of the speakers, balanced for sex and age: at least one, and never all."""
    speakers = speakers_by_sex_and_age(utterances, seed)
    count = min(max(round(share * len(speakers)), 1), len(speakers) - 1)
    return {speakers[int((index + 0.5) * len(speakers) / count)] for index in range(count)}


def folds_by_speaker(utterances: Iterable[Utterance], folds: int, seed: int) -> dict[str, int]:
    """Empty where there is nobody to hold out."""
    speakers = speakers_by_sex_and_age(utterances, seed)
    return {speaker: index % folds for index, speaker in enumerate(speakers) if folds > 1 and len(speakers) > 1}
