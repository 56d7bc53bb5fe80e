import numpy as np
import pytest
import torch

from earmark.alignment.aligner import Alignment
from earmark.asim.network import Asim
from earmark.asim.outputs import E1, E2, E3
from earmark.asim.variants import sweep
from earmark.config import changed
from earmark.evaluation.windows import Windows
from earmark.stages.settings import Settings


@pytest.mark.parametrize(
    ("name", "layers", "thousands"),
    [
        ("dasim", 6, 24_729),
        *zip(["asim1"] * 3, (3, 6, 8), (17_539, 24_135, 28_531), strict=True),
        *zip(["asim2"] * 3, (3, 6, 8), (17_635, 24_230, 28_628), strict=True),
        *zip(["asim3"] * 3, (3, 6, 8), (11_212, 17_808, 22_205), strict=True),
    ],
)
def test_sizes_match_table_5_5_of_the_thesis(name, layers, thousands):
    settings = changed(
        Settings(), {"asim": {"lstm_layers": layers, "lstm_size": 64, "ffn_layers": layers, "ffn_size": 1024}}
    )
    with torch.device("meta"):
        network = Asim(sweep(name, settings)[name], features=39, outputs=94, references=3)
    assert sum(parameter.numel() for parameter in network.parameters()) == pytest.approx(1000 * thousands, rel=0.01)


def test_a_centred_bias_sums_to_zero_whichever_tags_are_asked_for():
    network = Asim(sweep("asim3n-centred", Settings())["asim3n-centred"], features=5, outputs=6, references=3).eval()
    frames, tags, no_factors = torch.randn(4, 49, 5), torch.arange(3).expand(4, -1), torch.zeros(4, 0)
    bias = network(frames, tags, no_factors).bias
    assert bias.abs().mean() > 0.01
    torch.testing.assert_close(bias.sum(dim=1), torch.zeros(4, 6))
    torch.testing.assert_close(network(frames, tags[:, 2:], no_factors).bias, bias[:, 2:])


def test_output_layers_by_hand():
    phones, real = torch.tensor([[0, 2, 0, 0]]), torch.tensor([[True, True, True, False]])
    errors = torch.tensor([[[0.0, 0.0, 1.0, 1.0]]])
    assert E1(3).targets(phones, errors).tolist() == [[[1]]]
    assert E2(3).targets(phones, errors).tolist() == [[[1, 0, 1]]]
    assert E3(3).targets(phones, errors).tolist() == [[[1, 0, 1, 1, 0, 0]]]

    logits = torch.tensor([[[0.8, 0.9, 0.5, 0.1, 0.9, 0.3]]]).logit()
    assert E2(3).error_probabilities(logits[..., :3], phones, real)[0].item() == pytest.approx(1 - 0.8 * 0.5 * 0.8)
    segment, each = E3(3).error_probabilities(logits, phones, real)
    assert segment.item() == pytest.approx(1 - (0.8 + 0.5 + 0.8) / (0.9 + 0.8 + 0.9))  # Eq. 3.12
    assert each[0, 0, :2].tolist() == pytest.approx([0.1 / 0.9, 0.3 / 0.8])


def random_alignment(generator):
    bounds = np.cumsum(generator.choice([3, 5, 8, 13, 60], generator.integers(2, 14), p=[0.2, 0.3, 0.3, 0.15, 0.05]))
    return Alignment([["A"] * (len(bounds) - 1)], bounds[:-1], bounds[1:]), int(bounds[-1] + generator.integers(8))


def test_windows_equal_their_definition():
    generator = np.random.default_rng(0)
    alignments, frames = zip(*(random_alignment(generator) for _ in range(60)), strict=True)
    wanted, phones_before = [], 0
    for number, (alignment, length) in enumerate(zip(alignments, frames, strict=True)):
        for start in range(0, max(length - 50, 0) + 1, 5):
            inside = np.flatnonzero((alignment.starts >= start + 2) & (alignment.ends <= start + 48))
            if len(inside):
                wanted.append((sum(frames[:number]) + start, (phones_before + inside).tolist()))
        phones_before += len(alignment.starts)
    windows = Windows.sliding(alignments, frames)
    found = [
        (first, slots[real].tolist()) for first, slots, real in zip(windows.first_frame, *windows.phones(), strict=True)
    ]
    assert found == wanted
    assert (windows.frames() < np.cumsum(frames)[windows.utterance, None]).all()
    assert set(windows.uncovered(phones_before)) == set(range(phones_before)) - {p for _, held in wanted for p in held}

    errors = generator.choice([0, 1, np.nan], (phones_before, 1), p=[0.8, 0.15, 0.05])
    np.testing.assert_array_equal(windows.errors(errors)[:, 0], [errors[held].max() for _, held in wanted])
    scores = generator.random((phones_before, 2))
    np.testing.assert_array_equal(windows.worst(scores), [scores[held].max(axis=0) for _, held in wanted])
