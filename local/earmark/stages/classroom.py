"""A corpus as the scorer and the matcher learn from it."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from lhotse import MonoCut

from earmark.console import log, progress
from earmark.corpus.utterance import Split
from earmark.features import store
from earmark.features.encoder import Encoder
from earmark.features.projection import Projection
from earmark.models.evidence import Evidence
from earmark.models.planting import Planter
from earmark.scoring.drills import drills
from earmark.scoring.heard import Heard
from earmark.scoring.lessons import Lesson
from earmark.settings import Settings
from earmark.stages import align
from earmark.stages.aligned import Language, utterance_of
from earmark.stages.labelled import read_labelled
from earmark.stages.posteriors import Networks


class Classroom:
    """Every recording is heard by networks that never heard its speaker, as a user's will be."""

    def __init__(self, settings: Settings, data: Path, posteriors: Path, gop: Path) -> None:
        self.settings, self.language, self.hmm = settings, Language(data), align.read_hmm(posteriors)
        self.networks = Networks(posteriors, "encoder", settings)
        self.labelled = read_labelled(data, gop, settings.labels)
        self.assessors = self.labelled["train"].assessors

    def hear(self, cut: MonoCut) -> Heard:
        fbank, encoder = store.load(cut, "fbank"), store.load(cut, "encoder")
        gaussian = self.hmm.scores(align.frames_of(cut, self.settings))
        return Heard(cut.duration, fbank, encoder, gaussian, self.networks.strangers_to(cut.supervisions[0].speaker))

    def lessons(self, split: Split) -> list[tuple[MonoCut, Lesson]]:
        lessons = []
        for cut in progress(self.labelled[split].cuts, f"scorer: following {split}"):
            utterance, language = utterance_of(cut), self.language
            words, leniency = language.variants(utterance), self.settings.leniency
            if lesson := Lesson.of(utterance, words, self.hear(cut), self.assessors, language.phones, leniency):
                lessons.append((cut, lesson))
            else:
                log(f"No word of {cut.id} was found in its recording, so the scorer does not learn from it.")
        return lessons

    def planted(
        self, lessons: Sequence[tuple[MonoCut, Lesson]], planter: Planter
    ) -> Iterator[tuple[Evidence, np.ndarray]]:
        generator = np.random.default_rng(0)
        for cut, lesson in progress(lessons, "scorer: planting errors"):
            heard = self.hear(cut)
            for _ in range(self.settings.scorer.plantings):
                yield lesson.planted(heard, planter, self.language.phones, generator)

    def drills(self, planter: Planter, projection: Projection) -> Iterator[tuple[Evidence, np.ndarray]]:
        part, settings = self.labelled["train"], self.settings
        if settings.scorer.drills and self.language.phones.is_english:
            # Favour sentences with a rare phone, or those phones would get no drills.
            rarity = 1 / np.bincount(part.phones).clip(min=1)
            weights = [rarity[self.language.phones.numbers(aligned.symbols)].max() for aligned in part.alignments]
            capped = np.minimum(weights, np.quantile(weights, 0.9)).tolist()
            sample = random.Random(0).choices(part.utterances, capped, k=settings.scorer.drills)
            texts = progress([utterance.words for utterance in sample], "scorer: drills")
            encoder = Encoder(settings.encoder.name, settings.encoder.layers)
            yield from drills(texts, planter, self.language.phones, encoder, projection, self.networks.all)
