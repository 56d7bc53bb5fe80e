"""Spreading independent work over the cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 8  # each holds one item's working memory


def map_on_cores(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """In order, reading only a little ahead. Cores that each take an item do more than cores that share each one."""
    cores, items = torch.get_num_threads(), iter(items)
    workers = min(cores, _MAX_WORKERS)
    first = list(islice(items, 2 * workers))
    if workers == 1 or len(first) < 2 * workers:
        yield from map(function, chain(first, items))
        return
    pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(cores // workers,))
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(first, items):
            pending.append(pool.submit(function, item))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)
