"""Choosing the unrated speech that is most like the rated, by a contrastive loss ratio (Park, Ahmad and Hain 2022).

Two small models learn to pick out a window's coming frames from among its others, one on each kind of speech. An
utterance that the rated speech's model finds easy, beside its own kind's model, is like the rated speech.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from earmark.asim.segments import Segments, in_batches
from earmark.training.loop import shuffled_batches, train
from earmark.training.settings import Schedule

_WIDTH = 32
_AHEAD_FRAMES = 10  # further than PLP's differences see
_SCHEDULE = Schedule(epochs=1, patience=0, batch_size=48, learning_rate=3e-3)
_MOST_DRAWS, _MOST_ROUNDS = 24_000, 10  # of windows, and of passes over a small corpus


class Predictor(nn.Module):
    """Contrastive predictive coding (van den Oord et al. 2018), within a window."""

    def __init__(self, segments: Segments) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.ahead = _AHEAD_FRAMES // segments.stride
        self.scale, self.mean = (nn.Buffer(values) for values in segments.spread_and_mean())
        self.encoder = nn.Sequential(nn.Linear(len(self.mean), _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, _WIDTH))
        self.context, self.guess = nn.Conv1d(_WIDTH, _WIDTH, self.ahead), nn.Linear(_WIDTH, _WIDTH)

    def forward(self, frames: Tensor) -> Tensor:
        """The loss on each of (B, T, features) windows."""
        codes = self.encoder((frames - self.mean) / self.scale)
        guesses = self.guess(self.context(codes[:, : -self.ahead].mT).mT.relu())
        scores = (codes @ guesses.mT).float()
        coming = torch.arange(2 * self.ahead - 1, frames.shape[1], device=frames.device)
        return cross_entropy(scores, coming.expand(len(frames), -1), reduction="none").mean(dim=1)


def most_like_rated(name: str, segments: Segments, unrated: np.ndarray, share: float, checkpoints: Path) -> np.ndarray:
    """That share of the `unrated` utterances, each of which has a window."""
    pool = np.flatnonzero(np.isin(segments.windows.utterance, unrated))
    kinds = {"unrated": pool, "rated": segments.rated_windows()}
    draws = min(_MOST_DRAWS, _MOST_ROUNDS * min(map(len, kinds.values())))  # the same for both, or the larger would win
    scored = segments.windows[pool]

    def losses_after_learning(kind: str) -> np.ndarray:
        model = Predictor(segments)

        def batches(generator: np.random.Generator) -> list[np.ndarray]:
            return shuffled_batches(generator.choice(kinds[kind], draws), _SCHEDULE.batch_size, generator)

        def loss(batch: np.ndarray) -> Tensor:
            return model(segments.inputs(segments.windows[batch])[0]).mean()

        checkpoint = checkpoints / f"{kind}.safetensors"
        train(f"{name}, {kind} speech", model, _SCHEDULE, batches, loss, lambda: loss(pool[:256]).item(), checkpoint)
        with torch.no_grad():
            each = torch.cat([model(segments.inputs(batch)[0]) for batch in in_batches(scored)])
        return np.bincount(scored.utterance, each.cpu().numpy())[unrated]

    ratios = losses_after_learning("unrated") / losses_after_learning("rated")
    return unrated[np.argsort(-ratios)[: int(np.ceil(share * len(unrated)))]]
