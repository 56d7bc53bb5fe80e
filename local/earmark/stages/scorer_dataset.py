"""A corpus as the scorer and the phone classifier learn from it."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from lhotse import MonoCut

from earmark.console import log, progress
from earmark.corpus.utterance import Split
from earmark.cuts import store
from earmark.cuts.aligned import Language, utterance_of
from earmark.evaluation.labelled import read_labelled
from earmark.features.projection import Projection
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.feature_layout import FeatureLayout
from earmark.scoring.phone_features import PhoneFeatures
from earmark.stages import align
from earmark.stages.posteriors import Networks
from earmark.stages.settings import Settings
from earmark.training.error_injection import ErrorInjector
from earmark.training.examples import RatedRecording
from earmark.training.export import frozen_encoder
from earmark.training.synthetic_errors import synthetic_examples


class ScorerDataset:
    """Every recording goes through networks that never heard its speaker, as a user's will be."""

    def __init__(self, settings: Settings, data: Path, posteriors: Path, gop: Path) -> None:
        self.settings, self.language, self.hmm = settings, Language(data), align.read_hmm(posteriors)
        self.networks = Networks(posteriors, "encoder", settings)
        self.labelled = read_labelled(data, gop, settings.labels)
        self.assessors = self.labelled["train"].assessors

    def acoustic_output(self, cut: MonoCut) -> AcousticOutput:
        features, networks = store.load_all(cut), self.networks.held_out_for(cut.supervisions[0].speaker)
        return AcousticOutput(
            cut.duration, features, self.hmm.scores(align.frames_of(features, self.settings)), networks
        )

    def recordings(self, split: Split, layout: FeatureLayout) -> list[tuple[MonoCut, RatedRecording]]:
        recordings = []
        for cut in progress(self.labelled[split].cuts, f"scorer: decoding {split}"):
            utterance, language = utterance_of(cut), self.language
            words, penalties = language.variants(utterance), self.settings.leniency
            if recording := RatedRecording.of(
                utterance, words, self.acoustic_output(cut), self.assessors, language.phones, penalties, layout
            ):
                recordings.append((cut, recording))
            else:
                log(f"No word of {cut.id} was found in its recording, so the scorer does not learn from it.")
        return recordings

    def with_injected_errors(
        self, recordings: Sequence[tuple[MonoCut, RatedRecording]], injector: ErrorInjector
    ) -> Iterator[tuple[PhoneFeatures, np.ndarray]]:
        generator = np.random.default_rng(0)
        for cut, recording in progress(recordings, "scorer: injecting errors"):
            acoustic = self.acoustic_output(cut)
            for _ in range(self.settings.scorer.plantings):
                yield recording.with_injected_errors(acoustic, injector, self.language.phones, generator)

    def synthetic(self, injector: ErrorInjector, projection: Projection) -> Iterator[tuple[PhoneFeatures, np.ndarray]]:
        part, settings = self.labelled["train"], self.settings
        if settings.scorer.drills and self.language.phones.is_english:
            # Favour sentences with a rare phone, or those phones would get no examples.
            rarity = 1 / np.bincount(part.phones).clip(min=1)
            weights = [rarity[self.language.phones.numbers(aligned.symbols)].max() for aligned in part.alignments]
            capped = np.minimum(weights, np.quantile(weights, 0.9)).tolist()
            sample = random.Random(0).choices(part.utterances, capped, k=settings.scorer.drills)
            texts = progress([utterance.words for utterance in sample], "scorer: synthetic speech")
            encoder = frozen_encoder(settings.encoder)
            yield from synthetic_examples(texts, injector, self.language.phones, encoder, projection, self.networks.all)
