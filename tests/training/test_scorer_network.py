import numpy as np
import pytest
import torch

from earmark.corpus.phones import PhoneSet
from earmark.corpus.ratings import Scores
from earmark.scoring.phone_features import PhoneFeatures, acoustic_size
from earmark.training.assessor_adaptation import with_new_assessor
from earmark.training.ensemble import ScorerExample, new_member, train_member
from earmark.training.error_injection import ANOTHER, UNKNOWN, ErrorInjector
from earmark.training.scorer_network import Batch, ScorerNetwork
from earmark.training.settings import ScorerSettings

PHONES = PhoneSet("abc")
SETTINGS = ScorerSettings(width=16, layers=1, epochs=15, batch_size=8, learning_rate=1e-2)


def sentence(generator, length):
    acoustic = np.zeros((length, acoustic_size(4)), np.float32)
    acoustic[:, 0] = generator.normal(size=length)  # how well each phone was said
    zeros = np.zeros(length, int)
    return PhoneFeatures(
        generator.integers(1, 4, length), zeros, zeros + 2, np.arange(length) // 2, acoustic, acoustic[:, 1:3]
    )


def rated(features, marks):
    """Phone marks only, as a corpus without the other levels has."""
    blank = Scores.of([None] * marks.shape[1], features.word[-1] + 1, len(marks))
    panel = Scores.of([None], features.word[-1] + 1, len(marks))
    return ScorerExample(features, blank._replace(phone=marks.astype(np.float32)), panel)


def test_padding_changes_no_output():
    torch.manual_seed(0)
    generator, network = np.random.default_rng(0), ScorerNetwork(SETTINGS, 4, 2, 2, 2).eval()
    short, long = sentence(generator, 5), sentence(generator, 12)
    for alone, together in zip(network(Batch.of([short])), network(Batch.of([short, long])), strict=True):
        torch.testing.assert_close(alone[0], together[0, : alone.shape[1]], atol=1e-5, rtol=1e-4)


def test_biases_are_centred_and_a_new_assessor_changes_no_one_else(tmp_path):
    generator = np.random.default_rng(0)
    sentences = [sentence(generator, 8) for _ in range(150)]

    def marks(features, dislikes):
        return np.stack(
            [2.0 * ((features.acoustic[:, 0] > -1) & (features.phone != phone)) for phone in dislikes], axis=1
        )

    examples = [rated(features, marks(features, [0, 1])) for features in sentences]
    network = new_member(0, SETTINGS, 4, examples[0])
    train_member(0, network, SETTINGS, SETTINGS, examples, examples[:8], tmp_path / "checkpoint")
    extended = with_new_assessor(network, [rated(features, marks(features, [3])) for features in sentences[:60]])

    held_out = sentence(generator, 200)
    with torch.no_grad():
        before, after = network(Batch.of([held_out])), extended(Batch.of([held_out]))
    assert before.phone_bias.sum(dim=-1).abs().max() < 1e-4
    torch.testing.assert_close(after.phone_scores()[..., :2], before.phone_scores())
    assert np.mean((after.phone_scores()[0].numpy() > 1) == (marks(held_out, [0, 1, 3]) > 1), axis=0) == pytest.approx(
        1, abs=0.12
    )


def test_injection_changes_only_well_said_phones_and_keeps_the_truth():
    generator = np.random.default_rng(0)
    injector = ErrorInjector(PHONES, [sentence(generator, 30)])
    words, said = [list("abc"), list("ca"), list("b")], np.array([1, 2, 3, UNKNOWN, ANOTHER, 2])
    swaps = additions = 0
    for _ in range(200):
        pronunciations, truths = injector.inject(words, said, generator)
        labels = np.array(PHONES.numbers([symbol for word in pronunciations for symbol in word]))
        assert truths[truths != 0].tolist() == said.tolist()
        assert pronunciations[1] == list("ca")
        swaps, additions = swaps + ((labels != truths) & (truths > 0)).sum(), additions + (truths == 0).sum()
    assert swaps > 100
    assert additions > 20
