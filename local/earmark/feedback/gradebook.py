"""A class's results, summed up once for the workbook, the page and the terminal."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from earmark.feedback.averages import Averages
from earmark.feedback.evidence import is_trouble
from earmark.feedback.register import NO_NAME, Dates, ordered_dates, usual_spellings
from earmark.feedback.sounds import Sound
from earmark.feedback.tallies import Tally, judged_words, tally_sounds
from earmark.scoring.results import Assessment

SOUNDS_TO_PRACTISE = 3
_MOST_SOUNDS, _MOST_WORDS = 5, 10  # of the class's
_FEWEST_FOR_A_WORD = 3  # pupils
_TRIES_TO_TELL = 100  # about four sentences. With fewer, most sounds have not come up often enough to be named.


@dataclass(frozen=True)
class Pupil:
    name: str
    results: list[Assessment]
    dates: Dates  # the class's
    strictness: str

    @cached_property
    def averages(self) -> Averages:
        return Averages.of(self.results)

    @cached_property
    def by_date(self) -> dict[str, Averages]:
        """In order, and only those with a scored recording."""
        own = _grouped((result for result in self.results if result.scores), lambda result: result.date or "")
        return {date: Averages.of(own[date]) for date in self.dates.labels if date in own}

    @cached_property
    def tallies(self) -> dict[Sound, Tally]:
        return tally_sounds(self.results)

    @cached_property
    def troubles(self) -> list[Tally]:
        """Every sound with enough evidence against it, the worst first."""
        named = [tally for tally in self.tallies.values() if tally.shows_trouble(self.strictness)]
        return sorted(named, key=lambda tally: (-tally.urgency, tally.sound))

    @property
    def to_practise(self) -> list[Tally]:
        return self.troubles[:SOUNDS_TO_PRACTISE]

    @property
    def why_no_sound(self) -> str:
        if not self.averages.scored:
            return "Nothing was scored"
        tries = sum(len(tally.tries) for tally in self.tallies.values())
        return "Too little speech to tell" if tries < _TRIES_TO_TELL else "No sound stands out"

    @property
    def latest_date(self) -> str | None:
        """None unless there is an earlier one to compare it with."""
        return list(self.by_date)[-1] if self.dates.in_order and len(self.by_date) > 1 else None

    @property
    def change(self) -> float | None:
        """In the total, from the pupil's first date to their latest."""
        totals = [averages.total for averages in self.by_date.values() if averages.total is not None]
        return round(totals[-1] - totals[0], 1) if self.dates.in_order and len(totals) > 1 else None

    def lately(self, tally: Tally) -> str:
        """The slips of the latest date, which show whether a sound has been put right."""
        latest = tally.on(self.latest_date) if self.latest_date else None
        return f"{latest.slips} of {len(latest.tries)}" if latest and latest.tries else ""


class CommonSound(NamedTuple):
    tally: Tally  # the whole class's
    pupils: list[Pupil]  # those with enough evidence of their own


class HardWord(NamedTuple):
    word: str
    ipa: str | None
    missed_by: list[str]
    readers: int


@dataclass(frozen=True)
class Gradebook:
    name: ClassVar[str] = "Whole class"
    results: list[Assessment]
    dates: Dates
    strictness: str
    assessor: str | None  # whose marks they are, if not the panel's
    notes: list[str]  # about the list

    @classmethod
    def of(
        cls,
        results: Sequence[Assessment],
        strictness: str = "normal",
        assessor: str | None = None,
        notes: Sequence[str] = (),
    ) -> Gradebook:
        names = usual_spellings(result.speaker for result in results)
        days = usual_spellings(result.date for result in results)
        tidy = [replace(each, speaker=names[each.speaker] or NO_NAME, date=days[each.date] or None) for each in results]
        dates = ordered_dates(result.date for result in tidy)
        return cls(tidy, dates, strictness, assessor, [*notes, *_remarks(tidy, dates)])

    @cached_property
    def pupils(self) -> list[Pupil]:
        """In the list's order, which is often the register's."""
        own = _grouped(self.results, lambda result: result.speaker or "")
        return [Pupil(name, results, self.dates, self.strictness) for name, results in own.items()]

    @cached_property
    def averages(self) -> Averages:
        return Averages.across([pupil.averages for pupil in self.pupils])

    @cached_property
    def by_date(self) -> dict[str, Averages]:
        read = {date: [p.by_date[date] for p in self.pupils if date in p.by_date] for date in self.dates.labels}
        return {date: Averages.across(pupils) for date, pupils in read.items() if pupils}

    @cached_property
    def common_sounds(self) -> list[CommonSound]:
        """Those that trouble two pupils or more, or the class as a whole even without the pupil who slipped most."""
        common = []
        for key in sorted({key for pupil in self.pupils for key in pupil.tallies}):
            own = [pupil.tallies[key] for pupil in self.pupils if key in pupil.tallies]
            rest = Tally.joined(key, sorted(own, key=lambda each: each.slips)[:-1])
            troubled = [pupil for pupil in self.pupils if any(each.sound == key for each in pupil.troubles)]
            if len(troubled) > 1 or rest.shows_trouble(self.strictness):
                common.append(CommonSound(Tally.joined(key, own), troubled))
        return sorted(common, key=lambda each: (-len(each.pupils), -each.tally.urgency))[:_MOST_SOUNDS]

    @cached_property
    def hard_words(self) -> list[HardWord]:
        """Those that several pupils mispronounced, in at least half of their own tries."""
        flags = defaultdict[str, dict[str, list[bool]]](dict)
        ipa = {}
        for pupil in self.pupils:
            for spelling, word in (pair for result in pupil.results for pair in judged_words(result)):
                flags[spelling].setdefault(pupil.name, []).append(word.verdict == "mispronounced")
                ipa[spelling] = word.ipa
        hard = []
        for spelling, readers in flags.items():
            names = [name for name, own in readers.items() if 2 * sum(own) >= len(own)]
            each_as_a_try = [(name in names, 1) for name in readers]
            if len(names) >= _FEWEST_FOR_A_WORD and is_trouble(each_as_a_try, self.strictness):
                hard.append(HardWord(spelling, ipa[spelling], names, len(readers)))
        return sorted(hard, key=lambda each: (-len(each.missed_by), each.readers, each.word))[:_MOST_WORDS]


def _grouped(results: Iterable[Assessment], key: Callable[[Assessment], str]) -> dict[str, list[Assessment]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(groups)


def _remarks(results: Sequence[Assessment], dates: Dates) -> Iterable[str]:
    """What a reader of the summary could not otherwise know."""
    unnamed, undated = sum(each.speaker == NO_NAME for each in results), sum(not each.date for each in results)
    if unnamed == len(results):
        yield "The list names no pupils, so its recordings are summed up together. Add a column called speaker."
    elif unnamed:
        yield f"Recordings with no name are together under {NO_NAME}: {unnamed} of {len(results)}."
    if 0 < undated < len(results):
        yield f"Recordings with no date are left out of progress: {undated} of {len(results)}."
    if not dates.in_order:
        yield "The order of the dates is not known, so they are in the list's order, and no change is worked out."
    if forced := sum(bool(each.scores and each.message) for each in results):
        yield f"Recordings that were scored by force count in the averages, but not for sounds or words: {forced}."
