"""Spreading independent work over the cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice

_MAX_WORKERS = 8  # each holds one item's working memory
_MAX_NETWORK_THREADS = 8  # a sentence is too little work for more
_worker = threading.local()


def all_cores() -> int:
    """How many the process may keep busy. OMP_NUM_THREADS limits them, as the job launchers expect."""
    available = os.process_cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(available, int(limit) or available) if limit.isdecimal() else available


def cores() -> int:
    """How many the calling thread may keep busy."""
    return getattr(_worker, "cores", 0) or all_cores()


def network_threads() -> int:
    """How many threads a network may use for the calling thread's recording."""
    return min(cores(), _MAX_NETWORK_THREADS)


def map_on_cores[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """In order, reading only a little ahead. Cores that each take an item do more than cores that share each one."""
    items, workers = iter(items), min(cores(), _MAX_WORKERS)
    first = list(islice(items, 2 * workers))
    if workers == 1 or len(first) < 2 * workers:
        yield from map(function, chain(first, items))
        return
    pool = ThreadPoolExecutor(workers, initializer=setattr, initargs=(_worker, "cores", cores() // workers))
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


class Workers:
    """For jobs that come at any time. Each may use every core, until there are enough to give each core its own."""

    def __init__(self) -> None:
        self._cores, self._count = cores(), min(cores(), _MAX_WORKERS)
        self._pool = ThreadPoolExecutor(self._count)
        self._unfinished: set[object] = set()

    def submit[Item, Result](self, function: Callable[[Item], Result], item: Item) -> Future[Result]:
        def run() -> Result:
            _worker.cores = self._cores // self._count if len(self._unfinished) >= self._count else self._cores
            return function(item)

        self._unfinished.add(run)
        job = self._pool.submit(run)
        job.add_done_callback(lambda _: self._unfinished.discard(run))
        return job
