import numpy as np
import pytest
import torch

from earmark.errors import DivergedError
from earmark.training.loop import shuffled_batches, train
from earmark.training.settings import Schedule

INPUTS = torch.randn(64, 4, generator=torch.Generator().manual_seed(0))


def fit(checkpoint, dev_losses, **schedule):
    """Returns the final weights, the history, and the weights after each epoch."""
    torch.manual_seed(0)
    model, seen = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(4, 1)), []

    def dev_loss():
        seen.append(model[1].weight.clone())
        return next(dev_losses)

    history = train(
        "test",
        model,
        Schedule(**schedule),
        lambda generator: shuffled_batches(np.arange(64), 16, generator),
        lambda batch: (model(INPUTS[batch]) - 1).square().mean(),
        dev_loss,
        checkpoint,
    )
    return model[1].weight, history, seen


def test_early_stopping_keeps_the_best_epoch(tmp_path):
    weights, history, seen = fit(tmp_path / "c", iter([3.0, 1.0, 2.0, 1.5, 0.1]), patience=2)
    assert [dev for _, dev in history] == [3.0, 1.0, 2.0, 1.5]
    assert torch.equal(weights, seen[1])


def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(tmp_path):
    whole, whole_history, _ = fit(tmp_path / "whole", iter([4.0, 3.0, 2.0, 1.0]), epochs=4)
    with pytest.raises(StopIteration):
        fit(tmp_path / "broken", iter([4.0, 3.0]), epochs=4)
    resumed, history, seen = fit(tmp_path / "broken", iter([2.0, 1.0]), epochs=4)
    assert len(seen) == 2
    assert history == whole_history
    assert torch.equal(resumed, whole)


def test_a_truncated_checkpoint_starts_training_again(tmp_path):
    whole, _, _ = fit(checkpoint := tmp_path / "c", iter([2.0, 1.0]), epochs=2)
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    assert torch.equal(fit(checkpoint, iter([2.0, 1.0]), epochs=2)[0], whole)


def test_divergence_is_reported(tmp_path):
    with pytest.raises(DivergedError, match="epoch 2"):
        fit(tmp_path / "c", iter([1.0, float("nan")]))
