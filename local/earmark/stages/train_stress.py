"""The stress network of a finished model."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from earmark.console import log, progress
from earmark.features.extraction import compute_features
from earmark.io.audio import SAMPLE_RATE, read_audio
from earmark.parallel import map_on_cores
from earmark.scoring.model import Model
from earmark.scoring.observation import decode_text
from earmark.scoring.stress_features import StressFeatures, stress_features
from earmark.scoring.stress_model import StressConfig, StressModel, fingerprint
from earmark.stages.job import Job
from earmark.stages.move_stress import read_clips
from earmark.stages.record import SCRATCH
from earmark.training.conditions import degraded
from earmark.training.stress_clips import Clip
from earmark.training.stress_network import StressedWord, train_stress_network
from earmark.training.stress_settings import StressSettings
from earmark.training.tensors import arrays_of

_HIGHEST_THRESHOLD = 0.4  # the network must lean clearly to another syllable, however well it does on dev

Examples = list[tuple[Clip, StressedWord]]


def train(job: Job, clips: Path, folder: Path, out: Path) -> None:
    model, settings = Model.load(folder, with_stress=False), job.settings.stress
    fit(model, examples_of(clips, model, settings), settings, out / SCRATCH).save(out)


def examples_of(folder: Path, model: Model, settings: StressSettings) -> Examples:
    """The clips as scoring would hear and align them."""
    clips, encoder = read_clips(folder), model.load_encoder()

    def of_clip(number: int) -> Examples:
        clip, generator = clips[number], np.random.default_rng(number)

        def other_speech(length: int) -> np.ndarray:
            return np.resize(read_audio(folder / clips[generator.integers(len(clips))].audio), length)

        samples = read_audio(folder / clip.audio)
        if not clip.dev and generator.random() < settings.degraded_share:
            samples = degraded(samples, other_speech, generator)
        features = compute_features(samples, encoder, model.projection)
        acoustic = model.acoustic_output(len(samples) / SAMPLE_RATE, features, samples)
        aligned = decode_text([[word] for word in clip.words], acoustic, model.phones, model.config.penalties)
        known = {
            place: clip.stressed[word] for place, word in enumerate(aligned.decoded.words) if word in clip.stressed
        }
        if not (known and aligned.sharp and acoustic.pitch):
            return []
        (cues, states), word = stress_features(aligned.sharp, acoustic.fbank, acoustic.encoder, acoustic.pitch)
        return [
            (clip, StressedWord(StressFeatures(cues[word == place], states[word == place].astype(np.float16)), stress))
            for place, stress in known.items()
        ]

    return list(chain.from_iterable(progress(map_on_cores(of_clip, range(len(clips))), "listening", len(clips))))


def fit(model: Model, examples: Examples, settings: StressSettings, checkpoints: Path) -> StressModel:
    repeats = {"native": settings.recorded_repeats, "learner": settings.recorded_repeats}
    words = [word for clip, word in examples if not clip.dev for _ in range(repeats.get(clip.kind, 1))]
    dev, kinds = [word for clip, word in examples if clip.dev], np.array([c.kind for c, _ in examples if c.dev])
    network = train_stress_network(settings, words, dev, checkpoints / "stress.safetensors")
    config = StressConfig(fingerprint=fingerprint(model.weights), least_probabilities=(0, 0))
    stress = StressModel(config, arrays_of(network), network.graph())
    right, is_longer = _probabilities_of_truth(stress, dev), np.array([len(word.features.cues) > 2 for word in dev])
    for kind in np.unique(kinds):
        log(f"Dev, {kind}: the stress was heard in {np.mean(right[kinds == kind] > 0.5):.1%} of {sum(kinds == kind)}.")
    two, longer = (_threshold(right[(kinds == "native") & own], settings) for own in (~is_longer, is_longer))
    config.least_probabilities = two, longer
    log(f"Chose thresholds of {two} for two syllables, and {longer} for more.")
    return stress


def _threshold(right: np.ndarray, settings: StressSettings) -> float:
    """With no such words in dev, none is called misplaced."""
    least = float(np.quantile(right, settings.false_alarm_rate)) if len(right) else 0.0
    return round(min(least, _HIGHEST_THRESHOLD), 4)


def _probabilities_of_truth(model: StressModel, words: Sequence[StressedWord]) -> np.ndarray:
    numbers = np.repeat(np.arange(len(words)), [len(word.features.cues) for word in words])
    features = StressFeatures(*map(np.concatenate, zip(*(word.features for word in words), strict=True)))
    return np.array([own[words[number].stressed] for number, own in model.probabilities(features, numbers).items()])
