"""The departures from the thesis, on made-up speech in which the right answer is planted."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from earmark.alignment.aligner import Alignment
from earmark.asim import analysis
from earmark.asim.detector import Detector
from earmark.asim.experiment import predict_together, train_network
from earmark.asim.model import AsimConfig
from earmark.asim.pseudo_labels import unrated_utterances, with_speakers_hidden
from earmark.asim.segments import Segments
from earmark.asim.selection import most_like_rated
from earmark.asim.variants import sweep
from earmark.config import changed
from earmark.errors import DivergedError
from earmark.stages.settings import Settings

SMALL = {"lstm_size": 4, "ffn_size": 32, "club_size": 8, "window_share": 1, "batch_size": 32, "learning_rate": 1e-2}
COUNT, SPEAKERS = 192, 4
SPEAKER = np.arange(COUNT) % SPEAKERS
WRONG = np.random.default_rng(0).random(COUNT) < 0.5


def small(name, **changes):
    return changed(sweep(name, Settings())[name], SMALL | changes)


def segments_of(frames, alignment, errors, cmvn=False):
    """From (utterances, frames, features). Every utterance has the same phones."""
    count, length, size = frames.shape
    return Segments.of(
        np.float32(frames).reshape(-1, size),
        1,
        cmvn,
        [length] * count,
        [alignment] * count,
        factors=np.zeros((count, 0), np.float32),
        speakers=SPEAKER[:count],
        phones=np.tile(np.arange(len(alignment.starts)), count),
        errors=np.float32(errors),
    )


def speech(voices=0.0, frames=None, **options):
    """An utterance is one window and one phone. Its first feature shows errors, which only one assessor minds."""
    frames = np.random.default_rng(1).normal(size=(COUNT, 50, 3)) if frames is None else frames
    frames[:, :, 0] += 2 * WRONG[:, None]
    frames[:, :, 1:] += voices * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])[SPEAKER, None]
    errors = np.column_stack([WRONG, np.zeros(COUNT)])
    return segments_of(frames, Alignment([["A"]], np.array([10]), np.array([40])), errors, **options)


def trained(settings, segments, folder, native=None):
    config = AsimConfig(settings=settings, phones=["A"], references=[["a1", "a2"]])
    return train_network("test", config, segments, speech(), native, folder)


def accuracy(detector, segments):
    return np.mean((detector.predict(segments)[1][:, :2] > 0.5) == segments.errors)


@pytest.mark.parametrize("edge_weight", [1, 0.25])
def test_pooling_equals_its_definition(edge_weight):
    bounds = np.arange(4, 76, 8)
    alignment = Alignment([["A"] * 8], bounds[:-1], bounds[1:])
    segments = segments_of(np.random.default_rng(0).normal(size=(1, 75, 3)), alignment, np.zeros((8, 1)))
    settings = small("asim-e3", pooling="overlapping", edge_weight=edge_weight, members=2)
    members = [Detector(changed(settings, {"seed": seed}), 3, 8, 1).eval() for seed in (0, 1)]
    held = [list(range(*ends)) for ends in zip(segments.windows.first_phone, segments.windows.end_phone, strict=True)]
    say = np.zeros((len(held), 8))
    for window, phones in enumerate(held):
        say[window, phones], say[window, [phones[0], phones[-1]]] = 1, edge_weight

    def by_window(detector):
        frames, factors = segments.inputs(segments.windows)
        logits = detector.network(frames, torch.zeros(len(held), 1, dtype=int), factors).total().detach()
        right, wrong = logits[:, 0].sigmoid().chunk(2, dim=1)
        return (wrong / (right + wrong)).numpy()

    each = np.mean([np.average(by_window(member), 0, say) for member in members], axis=0)
    found = predict_together(members, segments, 1)
    assert found["phone"][:, 0] == pytest.approx(each, abs=2e-3)
    assert found["segment"][:, 0] == pytest.approx([each[phones].max() for phones in held], abs=2e-3)
    alone = Detector(small("asim-e3", pooling="worst"), 3, 8, 1).eval()
    worst = (by_window(alone) * (say > 0)).max(axis=1)
    assert predict_together([alone], segments, 1)["segment"][:, 0] == pytest.approx(worst, abs=2e-3)


def test_cmvn_is_of_each_recording():
    recordings = speech(voices=3, cmvn=True).features.reshape(COUNT, 50, 3)
    assert recordings.mean(axis=1) == pytest.approx(0, abs=1e-5)
    assert recordings.std(axis=1) == pytest.approx(1, abs=1e-4)


def test_whole_speakers_are_hidden():
    hidden = unrated_utterances(with_speakers_hidden(speech(), 0.5))
    assert (len(hidden), len(set(SPEAKER[hidden]))) == (COUNT / 2, SPEAKERS / 2)


def test_hidden_ratings_teach_nothing_and_pseudo_labels_keep_each_assessors_bias(tmp_path):
    settings, segments = small("asim3n-half-taught", epochs=10), speech()
    hidden = np.isnan(with_speakers_hidden(segments, 0.5).errors)
    student, histories = trained(settings, segments, tmp_path / "a")
    lies = replace(segments, errors=np.where(hidden, 1 - segments.errors, segments.errors))
    assert trained(settings, lies, tmp_path / "b")[1] == histories
    assert histories[""] != histories["-teacher"]
    assert accuracy(student, segments) > 0.97
    assert trained(settings, segments, tmp_path / "a")[1] == histories  # every phase resumes


def test_self_training_with_nothing_unrated_says_so(tmp_path):
    with pytest.raises(DivergedError, match=r"no unrated speech.*hidden_share"):
        trained(small("asim3n-half-taught", hidden_share=0), speech(), tmp_path)


def test_the_unrated_speech_that_is_like_the_rated_is_chosen(tmp_path):
    generator, unrated, alike = np.random.default_rng(0), np.arange(COUNT // 2), np.arange(0, COUNT // 2, 2)
    pace = np.where(np.isin(np.arange(COUNT), np.setdiff1d(unrated, alike)), -0.08, 0.12)  # the others turn backwards
    angle = pace[:, None] * np.arange(50) + generator.uniform(0, 7, (COUNT, 1))
    segments = speech(frames=np.stack([0 * angle, np.sin(angle), np.cos(angle)], axis=2))
    segments.errors[unrated] = np.nan
    assert np.isin(most_like_rated("test", segments, unrated, 0.5, tmp_path), alike).mean() > 0.9


def test_what_pre_training_taught_is_kept(tmp_path):
    learners = replace(speech(), errors=np.float32(np.column_stack([WRONG, WRONG])))
    native = replace(learners, errors=learners.errors[:, :1])
    settings = small("asim3n-native", epochs=1, window_share=0.1, pretraining_epochs=40)
    assert accuracy(trained(settings, learners, tmp_path / "a")[0], learners) < 0.9
    assert accuracy(trained(settings, learners, tmp_path / "b", native)[0], learners) > 0.97


def test_an_adversary_takes_the_speaker_out_of_the_encoding(tmp_path):
    def named(gamma):
        segments = speech(voices=0.3)
        detector, _ = trained(
            small("asim3n-adversarial", gamma=gamma, epochs=40, patience=0), segments, tmp_path / str(gamma)
        )
        assert accuracy(detector, segments) > 0.97
        return analysis.speaker_named(detector.probe(segments, segments.windows), SPEAKER, np.arange(COUNT)).mean()

    assert named(1) < 0.6 * named(0)


def test_the_probe_is_asked_only_about_recordings_that_it_has_not_heard():
    generator, utterances = np.random.default_rng(0), np.arange(200).repeat(5)
    speakers, of_recording = utterances % SPEAKERS, generator.normal(size=(200, 100))[utterances]

    def named(voices, utterances=utterances):
        noisy = torch.from_numpy(voices + 0.1 * generator.normal(size=voices.shape))
        return analysis.speaker_named({"voice": noisy}, speakers, utterances).mean()

    assert named(np.eye(SPEAKERS)[speakers]) == 1
    assert named(of_recording) == pytest.approx(1 / SPEAKERS, abs=0.1)
    assert np.isnan(named(of_recording, utterances=speakers))


def test_a_bias_that_is_the_factor_shares_all_its_bits():
    generator = np.random.default_rng(0)
    gender, other = generator.permuted([np.arange(2000) % 2] * 2, axis=1)
    bias = torch.from_numpy(10 * gender[:, None, None] + generator.normal(size=(2000, 3, 2)))
    probe = {"independent": torch.zeros(2000, 1, 2), "bias": bias}
    assert analysis.factor_information(probe, gender).mean() == pytest.approx(1, abs=0.05)
    assert analysis.factor_information(probe, other).mean() == pytest.approx(0, abs=0.01)


def test_proficiency_is_by_each_speakers_share_of_errors():
    errors = np.array([[0, 0], [0, 1], [1, 1], [0, 0], [np.nan, np.nan], [1, np.nan]])
    thirds = analysis.proficiency_thirds(errors, np.array([0, 0, 1, 2, 3, 1]))
    np.testing.assert_array_equal(thirds, [1, 1, 0, 2, np.nan, 0])
