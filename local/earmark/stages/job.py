"""What every stage function is given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from earmark.stages.settings import Settings


@dataclass(frozen=True)
class Job:
    settings: Settings
    number: int = 1  # counted from 1, as in JOB=1:N
    count: int = 1

    def share[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        return islice(items, self.number - 1, None, self.count)
