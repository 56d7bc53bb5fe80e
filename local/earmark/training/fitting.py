"""A whole scorer from rated recordings: trained from nothing, or refitted to a new panel."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from earmark.corpus.ratings import Scores
from earmark.corpus.utterance import SENTENCE_ASPECTS, WORD_ASPECTS
from earmark.scoring.model import IMPRESSION, Model
from earmark.training.bundle import scorer_networks, scorer_settings
from earmark.training.ensemble import ScorerExample, new_member, refitted_member, train_member
from earmark.training.examples import RatedRecording
from earmark.training.loop import History
from earmark.training.scorer_network import ScorerNetwork
from earmark.training.settings import Schedule, ScorerSettings
from earmark.training.tensors import arrays_of

Histories = dict[str, History]


class Sentences(NamedTuple):
    train: list[ScorerExample]
    dev: list[ScorerExample]

    @classmethod
    def of(cls, train: Sequence[RatedRecording], dev: Sequence[RatedRecording]) -> Sentences:
        """Every view of each training sentence, and one of each dev sentence. Unrated ones teach nothing."""
        train, dev = ([recording for recording in own if recording.is_rated] or own for own in (train, dev))
        return cls([example for recording in train for example in recording.rated()], one_view_each(dev))

    @property
    def rated(self) -> list[str]:
        """Such as "phone" and "word total": what there are marks for."""
        scores = Scores.joined(example.each for example in self.train)
        marks = {"phone": scores.phone}
        marks |= {f"word {aspect}": scores.word[:, column] for column, aspect in enumerate(WORD_ASPECTS)}
        marks |= {f"sentence {aspect}": scores.sentence[:, column] for column, aspect in enumerate(SENTENCE_ASPECTS)}
        return [name for name, values in marks.items() if not np.isnan(values).all()]


def one_view_each(recordings: Sequence[RatedRecording]) -> list[ScorerExample]:
    return [recording.rated()[index % len(recording.rated())] for index, recording in enumerate(recordings)]


def train_scorers(
    settings: ScorerSettings, phones: int, sentences: Sentences, checkpoints: Path
) -> tuple[list[ScorerNetwork], Histories]:
    """Without ratings the networks stay untrained and unused, but the phone classifier still gives verdicts."""
    members, histories, is_rated = [], Histories(), bool(sentences.rated)
    for seed in range(settings.members):
        members.append(new_member(seed, settings, phones, sentences.train[0]))
        if is_rated:
            histories |= _train(seed, members[-1], settings, settings, sentences, checkpoints)
    return members, histories


def refit(
    base: Model, assessors: list[str], schedule: Schedule, sentences: Sentences, checkpoints: Path
) -> tuple[Model, Histories]:
    """The assessors become the panel. What they did not rate is still scored as before."""
    settings, members, histories = scorer_settings(base.config), [], Histories()
    for seed, trained in enumerate(scorer_networks(base)):
        members.append(refitted_member(trained, settings, len(assessors)))
        histories |= _train(seed, members[-1], settings, schedule, sentences, checkpoints)
    rated = list(dict.fromkeys(base.config.rated + sentences.rated))
    config = replace(base.config, assessors=assessors, panel=len(assessors), rated=rated)
    if any(name.startswith("sentence") for name in sentences.rated):  # the impression is on the old panel's scale
        base = base.without(IMPRESSION)
    return base.with_scorers(config, [arrays_of(member) for member in members]), histories


def _train(
    seed: int, member: ScorerNetwork, settings: ScorerSettings, schedule: Schedule, sentences: Sentences, folder: Path
) -> Histories:
    name = f"scorer{seed + 1}"
    return {name: train_member(seed, member, settings, schedule, *sentences, folder / f"{name}.safetensors")}
