"""A corpus as the scorer and the phone classifier learn from it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from lhotse import MonoCut

from earmark.alignment.aligner import Aligner
from earmark.console import log, progress
from earmark.corpus.ratings import assessors_of
from earmark.corpus.utterance import Split, Utterance
from earmark.cuts import store
from earmark.cuts.aligned import Language, utterance_of
from earmark.features.extraction import Features, compute_features
from earmark.io.audio import SAMPLE_RATE
from earmark.parallel import map_on_cores
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.feature_layout import FeatureLayout
from earmark.scoring.model import Model
from earmark.scoring.results import Assessment
from earmark.stages import align, start
from earmark.stages.features import read_projection
from earmark.stages.posteriors import Networks
from earmark.stages.settings import Settings
from earmark.stages.stored_scoring import assess_utterance
from earmark.training.error_injection import ErrorInjector
from earmark.training.examples import RatedRecording, SaidPhones, forced_view, with_errors_repeated
from earmark.training.export import frozen_encoder
from earmark.training.synthetic_errors import say_with_errors


class ScorerDataset:
    """Every recording goes through networks that never heard its speaker, as a user's will be."""

    def __init__(self, settings: Settings, data: Path, features: Path, posteriors: Path) -> None:
        self.settings, self.data, self.features = settings, data, features
        self.language, self.hmm = Language(data), align.read_hmm(posteriors)
        self.networks = Networks(posteriors, "encoder", settings)
        self.cuts: dict[Split, list[MonoCut]] = {split: store.read_cuts(features, split) for split in ("train", "dev")}
        self.utterances = [utterance_of(cut) for cuts in self.cuts.values() for cut in cuts]
        self.assessors = assessors_of(map(utterance_of, chain(*self.cuts.values(), store.iter_cuts(features, "test"))))

    def acoustic_output(self, cut: MonoCut) -> AcousticOutput:
        return self._output(cut.duration, store.load_all(cut), cut.supervisions[0].speaker)

    def recordings(self, split: Split, layout: FeatureLayout) -> list[tuple[MonoCut, RatedRecording]]:
        def recording_of(cut: MonoCut) -> RatedRecording | None:
            utterance, phones, penalties = utterance_of(cut), self.language.phones, self.settings.leniency
            words, acoustic = self.language.variants(utterance), self.acoustic_output(cut)
            recording = RatedRecording.of(utterance, words, acoustic, self.assessors, phones, penalties, layout)
            if not recording:
                log(f"No word of {cut.id} was found in its recording, so the scorer does not learn from it.")
            return recording

        found = zip(self.cuts[split], _each(recording_of, self.cuts[split], f"decoding {split}"), strict=True)
        return [(cut, recording) for cut, recording in found if recording]

    def assessed(self, model: Model, split: Split) -> Iterator[tuple[Utterance, Assessment]]:
        def result_of(cut: MonoCut) -> tuple[Utterance, Assessment]:
            utterance = utterance_of(cut)
            return utterance, assess_utterance(model, self.language, utterance, self.acoustic_output(cut), force=True)

        return _each(
            result_of, [cut for cut in self.cuts[split] if not utterance_of(cut).has_splices], f"scoring {split}"
        )

    def with_injected_errors(
        self, recordings: Sequence[tuple[MonoCut, RatedRecording]], injector: ErrorInjector
    ) -> Iterator[SaidPhones]:
        def copies_of(number: int) -> list[SaidPhones]:
            (cut, recording), generator = recordings[number], np.random.default_rng(number)
            if recording.has_splices:
                return with_errors_repeated(recording.observation.views[0], recording.said)
            acoustic, copies = self.acoustic_output(cut), range(self.settings.scorer.plantings)
            return [recording.with_injected_errors(acoustic, injector, self.language.phones, generator) for _ in copies]

        return chain.from_iterable(_each(copies_of, range(len(recordings)), "injecting errors"))

    def synthetic(self, recordings: Sequence[RatedRecording], injector: ErrorInjector) -> Iterator[SaidPhones]:
        settings, phones = self.settings, self.language.phones
        if not (settings.scorer.drills and phones.is_english):
            return iter(())
        # Favour sentences with a rare phone, or those phones would get no examples.
        expected = [recording.observation.views[0].phone for recording in recordings]
        rarity = 1 / np.bincount(np.concatenate(expected)).clip(min=1)
        weights = np.array([rarity[own].max() for own in expected])
        weights = np.minimum(weights, np.quantile(weights, 0.9))
        encoder, projection = (
            start.encoder(self.data) or frozen_encoder(settings.encoder),
            read_projection(self.features),
        )

        def sentence(number: int) -> list[SaidPhones]:
            generator = np.random.default_rng([1, number])
            alignment = recordings[generator.choice(len(weights), p=weights / weights.sum())].observation.alignment
            spoken, samples = say_with_errors(alignment.pronunciations, injector.likeness, phones, generator)
            acoustic = self._output(len(samples) / SAMPLE_RATE, compute_features(samples, encoder, projection), "")
            said, aligner = np.array(phones.numbers(list(chain(*spoken)))), Aligner(alignment.as_said, phones)
            views = [forced_view(lambda s: aligner(s)[0], each, acoustic, phones) for each in acoustic.by_network]
            return [*with_errors_repeated(views[0], said), *((view, said) for view in views[1:])]

        return chain.from_iterable(_each(sentence, range(settings.scorer.drills), "synthetic speech"))

    def _output(self, duration: float, features: Features, speaker: str) -> AcousticOutput:
        gaussian = self.hmm.scores(align.frames_of(features, self.settings))
        return AcousticOutput(duration, features, gaussian, self.networks.held_out_for(speaker), self.networks.native)


def _each[Item, Result](function: Callable[[Item], Result], items: Sequence[Item], label: str) -> Iterator[Result]:
    return iter(progress(map_on_cores(function, items), f"scorer: {label}", len(items)))
