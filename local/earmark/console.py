"""Messages and progress bars.

A job's standard error goes to its log. The launcher also lends it the user's terminal, for the bars.
"""

import os
import sys
import time
from collections.abc import Iterable
from functools import cache
from typing import TextIO


def log(message: str) -> None:
    print(time.strftime("%H:%M:%S"), message, file=sys.stderr, flush=True)


def progress[Item](items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    from tqdm import tqdm

    row = int(os.environ.get("EARMARK_CONSOLE_ROW", 0))
    return tqdm(items, label, total, leave=False, file=_terminal(), disable=None, position=row, dynamic_ncols=True)


@cache
def _terminal() -> TextIO:
    descriptor = os.environ.get("EARMARK_CONSOLE_FD")
    return os.fdopen(int(descriptor), "w", closefd=False) if descriptor else sys.stderr
