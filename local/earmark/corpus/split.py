"""Dividing speakers into groups that look alike."""

import random
from collections.abc import Iterable

from earmark.corpus.utterance import Utterance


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
    return {speaker: index % folds for index, speaker in enumerate(speakers_by_sex_and_age(utterances, seed))}
