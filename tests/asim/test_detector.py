from dataclasses import replace

import numpy as np
import pytest
import torch

from earmark.alignment.aligner import Alignment
from earmark.asim.detector import MEASURES, Detector
from earmark.asim.segments import Segments
from earmark.asim.variants import VARIANTS, sweep
from earmark.config import changed
from earmark.evaluation.windows import Windows
from earmark.stages.settings import Settings

SMALL = {"lstm_size": 4, "ffn_size": 32, "club_size": 16, "dropout": 0, "feature_dropout": 0, "window_share": 1}
COUNT = 200
GENERATOR = np.random.default_rng(0)
LOUD, CHILD = GENERATOR.random((2, COUNT)) < 0.5


def small(name, **changes):
    return changed(sweep(name, Settings())[name], SMALL | {"batch_size": 16, "learning_rate": 1e-2} | changes)


def segments_with(*errors, phones=1):
    """One window an utterance, with one phone. Half are loud; the frames say nothing of who is a child."""
    alignments, frames = [Alignment([["A"]], np.array([10]), np.array([40]))] * COUNT, [50] * COUNT
    noise = np.random.default_rng(1).normal(size=(50 * COUNT, 3))
    return Segments(
        features=(noise + 2 * LOUD.repeat(50)[:, None]).astype(np.float32),
        rows=np.arange(50 * COUNT),
        stride=1,
        factors=np.stack([CHILD, ~CHILD], axis=1).astype(np.float32),
        speakers=np.arange(COUNT) % 10,
        phones=np.arange(COUNT) % phones,
        errors=np.stack(errors, axis=1).astype(np.float32),
        windows=Windows.sliding(alignments, frames),
        centred=Windows.centred(alignments, frames),
    )


def trained(settings, segments, tmp_path):
    detector = Detector(settings, 3, segments.phones.max() + 1, segments.errors.shape[1], factors=2)
    history = detector.fit("test", segments, segments, tmp_path / str(len(list(tmp_path.iterdir()))))
    return detector, dict(zip(["train", "dev", *MEASURES], history[-1], strict=False))


@pytest.mark.parametrize("name", sorted(VARIANTS.keys() - {"base-m", "dasim", "asim3n-rare"}))
def test_one_pass_for_all_assessors_gives_the_loss_and_gradients_of_one_pass_each(name):
    segments = segments_with(LOUD, CHILD, LOUD & CHILD, phones=4)
    detector, windows = Detector(small(name, absent_weight=0.05), 3, 4, 3, factors=2), segments.windows[:8]
    frames, factors = segments.inputs(windows)
    phones = torch.from_numpy(segments.phones[:8, None])
    literal = 0
    for tag in range(3):
        logits = detector.network(frames, torch.full((8, 1), tag), factors).total()
        targets = detector.output.targets(phones, torch.from_numpy(segments.errors[:8, tag, None, None]))
        surprise = -(targets * logits.sigmoid().log() + (1 - targets) * (-logits).sigmoid().log())
        literal += (surprise * torch.where(detector.output.present(phones) > 0, 1, 0.05)).sum() / (8 * 3)
    shared, _ = detector.misfit(segments, windows)
    torch.testing.assert_close(shared, literal)
    parameters = list(detector.network.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(loss, parameters) for loss in (shared, literal)))


def test_an_errors_weight_falls_on_both_outputs_of_its_class_and_no_other():
    segments = segments_with(LOUD, phones=4)
    plain, weighted = (Detector(small("asim3n-rare", error_weight=weight), 3, 4, 1, 2) for weight in (1, 3))
    loss, logits = plain.misfit(segments, segments.windows)
    right, wrong = logits.total()[np.flatnonzero(LOUD), 0].view(-1, 2, 4)[range(LOUD.sum()), :, segments.phones[LOUD]].T
    surprise = -((-right).sigmoid().log() + wrong.sigmoid().log()).sum() / COUNT
    torch.testing.assert_close(weighted.misfit(segments, segments.windows)[0], loss + 2 * surprise)


@pytest.mark.parametrize("name", ["asim3n", "base-m"])
def test_it_learns_a_planted_bias_from_partial_ratings(name, tmp_path):
    segments = segments_with(LOUD, np.zeros(COUNT))  # only the first assessor minds
    partial = np.where(GENERATOR.random((COUNT, 2)) < 0.3, np.float32("nan"), segments.errors)
    detector, _ = trained(small(name, epochs=12), replace(segments, errors=partial), tmp_path)
    for probabilities in detector.predict(segments):
        assert np.mean((probabilities[:, :2] > 0.5) == segments.errors) > 0.97


@pytest.mark.parametrize("name", ["asim-e3-age", "iasimsp"])
def test_a_speaker_factor_reaches_the_decision(name, tmp_path):
    segments = segments_with(CHILD, CHILD)
    detector, _ = trained(small(name, epochs=10), segments, tmp_path)
    assert np.mean((detector.predict(segments)[0][:, 0] > 0.5) == CHILD) > 0.97


def test_the_cosine_penalty_makes_the_logits_orthogonal(tmp_path):
    segments = segments_with(LOUD, CHILD, phones=10)
    free, penalised = (trained(small("asim3n-abs", alpha=alpha), segments, tmp_path)[1] for alpha in (0, 1))
    assert abs(penalised["cosine"]) < 0.1 < free["cosine"]


def test_club_stays_finite_for_every_beta_and_lowers_its_bound(tmp_path):
    segments = segments_with(LOUD, CHILD, phones=10)
    ends = [trained(small("iasim", beta=10.0**power), segments, tmp_path)[1] for power in range(-6, 1)]
    assert np.isfinite([list(end.values()) for end in ends]).all()
    assert max(end["dev"] for end in ends) < 2 * ends[0]["dev"]
    assert ends[-1]["club"] < ends[0]["club"] / 10
