"""Praat TextGrids."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from praatio.textgrid import IntervalTier, Textgrid

from earmark.io.files import atomic

Interval = tuple[float, float, str]  # seconds, seconds, label


def write_textgrid(path: Path, seconds: float, tiers: Mapping[str, Sequence[Interval]]) -> None:
    grid = Textgrid(0, seconds)
    for name, intervals in tiers.items():
        # The last frame can end a few milliseconds after the last sample.
        grid.addTier(IntervalTier(name, [(a, min(b, seconds), label) for a, b, label in intervals], 0, seconds))
    with atomic(path) as partial:
        grid.save(str(partial), format="long_textgrid", includeBlankSpaces=True)
