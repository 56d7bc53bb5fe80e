"""The one training loop: AdamW, early stopping on dev, and a checkpoint every epoch.

Each epoch is seeded by its number, so a run that resumes from a checkpoint ends exactly where an unbroken one would.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from earmark.console import log, progress
from earmark.errors import DivergedError, InputError
from earmark.io.arrays import prefixed, under
from earmark.training.hardware import autocast, device, explaining_a_full_gpu
from earmark.training.settings import Schedule
from earmark.training.tensors import read_tensors, write_tensors

History = list[tuple[float, ...]]  # for each epoch: the train loss, the dev loss, and anything else measured on dev

_WARM_UP = 0.05  # of the whole schedule
_MAX_GRADIENT_NORM = 5.0


@explaining_a_full_gpu()
def train[Batch](
    name: str,
    model: nn.Module,
    schedule: Schedule,
    batches: Callable[[np.random.Generator], Sequence[Batch] | DataLoader[Batch]],
    loss: Callable[[Batch], Tensor | Iterator[Tensor]],
    dev_loss: Callable[[], float | np.ndarray],
    checkpoint: Path,
    seed: int = 0,
) -> History:
    """Leave `model` with the weights of its best epoch.

    Networks that learn in turn give a `loss` that yields: each value makes one update, and the last is reported.
    `dev_loss` may give further measures after the loss, for the history.
    """
    model.to(device())
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=schedule.weight_decay, fused=True)
    history, best = _resume(checkpoint, model, optimiser)
    while len(history) < schedule.epochs and _epochs_since_best(history) < (schedule.patience or math.inf):
        epoch, started = len(history), time.monotonic()
        generator = np.random.default_rng([seed, epoch])
        torch.manual_seed(int(generator.integers(1 << 62)))
        epoch_batches, total = batches(generator), 0.0
        model.train()
        for step, batch in enumerate(progress(epoch_batches, f"{name} epoch {epoch + 1}/{schedule.epochs}")):
            done = (epoch + (step + 0.5) / len(epoch_batches)) / schedule.epochs
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * _rate(done, schedule)
            total += update(optimiser, loss, batch)

        model.eval()
        with torch.no_grad():
            history.append((total / len(epoch_batches), *np.atleast_1d(dev_loss()).tolist()))
        if not all(map(math.isfinite, history[-1])):
            raise DivergedError(f"{name} diverged in epoch {epoch + 1}: its loss is not finite. Lower learning_rate.")
        if _epochs_since_best(history) == 0 or not schedule.patience:
            best = {key: tensor.clone() for key, tensor in model.state_dict().items()}
        _save(checkpoint, model, optimiser, history, best)
        losses = "train {:.4f}, dev {:.4f}".format(*history[-1])
        log(f"{name} epoch {epoch + 1}: {losses}, {time.monotonic() - started:.0f} s")
    model.load_state_dict(best)
    model.eval()
    return history


def update[Batch](
    optimiser: torch.optim.Optimizer, loss: Callable[[Batch], Tensor | Iterator[Tensor]], batch: Batch
) -> float:
    with autocast():
        losses = loss(batch)
    turns = iter([losses]) if isinstance(losses, Tensor) else losses
    while (value := autocast()(next)(turns, None)) is not None:
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], _MAX_GRADIENT_NORM, foreach=True)
        optimiser.step()
        last = value.item()
    return last


def shuffled_batches(items: np.ndarray, size: int, generator: np.random.Generator) -> list[np.ndarray]:
    return np.array_split(generator.permutation(items), max(len(items) // size, 1))


def quick_dropout(values: Tensor, rate: float) -> Tensor:
    """The masks are overlapping windows on one short random row. A draw for every value costs more than a layer."""
    columns = values.shape[-1]
    kept = (torch.rand(values.numel() // columns + columns - 1) >= rate) / (1 - rate)
    return values * kept.to(values).unfold(0, columns, 1).unflatten(0, values.shape[:-1])


def _rate(done: float, schedule: Schedule) -> float:
    return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)) if schedule.decay else 1.0


def _epochs_since_best(history: History) -> int:
    return len(history) - 1 - int(np.argmin([epoch[1] for epoch in history])) if history else 0


def _save(
    path: Path,
    model: nn.Module,
    optimiser: torch.optim.Optimizer,
    history: History,
    best: dict[str, Tensor],
) -> None:
    tensors = {"history": torch.tensor(history, dtype=torch.float64)}
    tensors |= prefixed("model", model.state_dict()) | prefixed("best", best)
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= prefixed(f"optimiser.{index}", state)
    write_tensors(path, tensors)


def _resume(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> tuple[History, dict[str, Tensor]]:
    if not path.exists():
        return [], {}
    try:
        tensors = read_tensors(path)
    except InputError:
        log(f"{path} is damaged, so training starts again.")
        return [], {}
    model.load_state_dict(under("model", tensors))
    saved = optimiser.state_dict()
    states = {index: under(f"optimiser.{index}", tensors) for index in saved["param_groups"][0]["params"]}
    optimiser.load_state_dict(saved | {"state": {index: state for index, state in states.items() if state}})
    log(f"Resuming after epoch {len(tensors['history'])}.")
    return list(map(tuple, tensors["history"].tolist())), under("best", tensors)
