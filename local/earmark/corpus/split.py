"""Dividing speakers into groups that look alike."""

import random
import re
from collections.abc import Iterable, Mapping, Sequence, Set

from msgspec.structs import replace

from earmark.corpus.settings import ValidationSettings
from earmark.corpus.utterance import SPLITS, Split, Utterance
from earmark.errors import InputError

_SPLIT_WORDS: dict[Split, str] = {
    "train": "train training trainset tr trn",
    "dev": "dev devel develop development devset valid validation val cv",
    "test": "test testing testset tst devtest eval evaluation evalset evl heldout holdout",
}
_SPLIT_OF_WORD = {word: split for split, words in _SPLIT_WORDS.items() for word in words.split()}


def split_named_in(name: str) -> Split | None:
    """The last word that names one, as in Kaldi's recipes: train_dev is dev, but train_no_dev is train."""
    words = re.findall("[a-z]+", re.sub("(?<![a-z])no[^a-z]+", "no", name.lower()))
    return next((_SPLIT_OF_WORD[word] for word in reversed(words) if word in _SPLIT_OF_WORD), None)


def complete_splits(
    utterances: Sequence[Utterance],
    settings: ValidationSettings,
    aliases: Mapping[str, str] | None = None,
    familiar: Set[str] = frozenset(),
) -> None:
    """Move speakers from train to any split that has none: with their `aliases`, and the `familiar` ones last.

    One or two speakers cannot be kept apart. Their recordings are dealt out instead, and nothing is then evaluated.
    """
    if len({utterance.speaker for utterance in utterances}) < len(SPLITS):
        if len(utterances) < len(SPLITS):
            raise InputError(f"a recipe needs {len(SPLITS)} recordings or more. For fewer, use `earmark score`.")
        for number, utterance in enumerate(utterances):
            utterance.split = "test" if number % 8 == 1 else "dev" if number % 8 == 2 else "train"
        return
    person = {u.speaker: (aliases or {}).get(u.speaker, u.speaker) for u in utterances}
    avoided = {person[speaker] for speaker in familiar}
    for split, share in zip(SPLITS[:0:-1], (settings.test_share, settings.dev_share), strict=True):
        if all(utterance.split != split for utterance in utterances):
            train = [utterance for utterance in utterances if utterance.split == "train"]
            people = (replace(utterance, speaker=person[utterance.speaker]) for utterance in train)
            drawn = balanced_sample(people, share, settings.seed, avoided)
            for utterance in train:
                utterance.split = split if person[utterance.speaker] in drawn else "train"
    counts = {split: len({u.speaker for u in utterances if u.split == split}) for split in SPLITS}
    if not all(counts.values()):
        merged = " Speakers with the same audio count as one." * bool(aliases)
        raise InputError(
            f"the speakers per split are {counts}, but each needs one.{merged} Put more speakers in train."
        )


def speakers_by_sex_and_age(utterances: Iterable[Utterance], seed: int) -> list[str]:
    """Speakers in an order whose every k-th member is a balanced sample. The seed breaks ties."""
    metadata = {utterance.speaker: utterance.metadata for utterance in utterances}
    speakers = sorted(metadata)
    random.Random(seed).shuffle(speakers)

    def sex_and_age(speaker: str) -> tuple[str, str]:
        # Padding sorts "9" before "10" and still accepts bands such as "twenties".
        return metadata[speaker].get("gender", ""), metadata[speaker].get("age", "").partition(".")[0].zfill(3)

    return sorted(speakers, key=sex_and_age)


def balanced_sample(
    utterances: Iterable[Utterance], share: float, seed: int, avoided: Set[str] = frozenset()
) -> set[str]:
    """That share of the speakers, balanced for sex and age: at least one, and never all."""
    speakers = speakers_by_sex_and_age(utterances, seed)
    count = min(max(round(share * len(speakers)), 1), len(speakers) - 1)
    speakers = [speaker for speaker in speakers if speaker not in avoided] or speakers
    return {speakers[int((index + 0.5) * len(speakers) / count)] for index in range(count)}


def folds_by_speaker(utterances: Iterable[Utterance], folds: int, seed: int) -> dict[str, int]:
    """Empty where there is nobody to hold out."""
    speakers = speakers_by_sex_and_age(utterances, seed)
    return {speaker: index % folds for index, speaker in enumerate(speakers) if folds > 1 and len(speakers) > 1}
