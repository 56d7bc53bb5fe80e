"""Every try at each sound, over many recordings. A try slips if its verdict is anything but correct."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from earmark.feedback.advice import substitute
from earmark.feedback.evidence import is_trouble
from earmark.feedback.sounds import Sound, sound
from earmark.scoring.results import FLAGGED, Assessment, PhoneResult, WordResult

_EXAMPLE_WORDS = 5
_CREDIT = 4  # good tries that each sound is lent when ranked, so that 2 slips in 2 do not outrank 8 in 10


class Try(NamedTuple):
    word: str
    phone: PhoneResult
    date: str | None

    @property
    def slipped(self) -> bool:
        return self.phone.verdict != "correct"


@dataclass(frozen=True)
class Tally:
    sound: Sound
    tries: list[Try]

    @classmethod
    def joined(cls, sound: Sound, tallies: Iterable[Tally]) -> Tally:
        return cls(sound, [each for tally in tallies for each in tally.tries])

    @property
    def symbols(self) -> str:
        return _symbols(self.sound.phone, self.sound.ipa)

    @property
    def label(self) -> str:
        return self.symbols + (f" as in “{self.sound.examples[0]}”" if self.sound.examples else "")

    @property
    def tip(self) -> str:
        return self.sound.tip and f"{self.sound.tip[0].upper()}{self.sound.tip[1:]}."

    @property
    def slips(self) -> int:
        return sum(each.slipped for each in self.tries)

    @property
    def flags(self) -> int:
        return sum(each.phone.verdict in FLAGGED for each in self.tries)

    @property
    def urgency(self) -> float:
        """The share of tries that slipped, where one that was only accented counts half."""
        return (self.slips + self.flags) / 2 / (len(self.tries) + _CREDIT)

    @property
    def words(self) -> list[str]:
        """Those that it slipped in most."""
        slipped = Counter(each.word for each in self.tries if each.slipped)
        return [word for word, _ in slipped.most_common(_EXAMPLE_WORDS)]

    @property
    def habit(self) -> str:
        """What became of the sound, if it was the same in at least two of the flagged tries, and half of them."""
        outcomes = Counter(filter(None, (_outcome(each.phone) for each in self.tries))).most_common(1)
        return next((outcome for outcome, count in outcomes if count >= max(2, self.flags / 2)), "")

    def on(self, date: str) -> Tally:
        return Tally(self.sound, [each for each in self.tries if each.date == date])

    def shows_trouble(self, strictness: str) -> bool:
        tries = Counter(each.word for each in self.tries)
        slips = Counter(each.word for each in self.tries if each.slipped)
        return is_trouble(((slips[word], count) for word, count in tries.items()), strictness)


def judged_words(result: Assessment) -> Iterator[tuple[str, WordResult]]:
    """The words that are evidence about pronunciation, each with its spelling in lower case.

    A skipped word is not, nor one whose pronunciation was a guess, nor any in a recording that had to be forced.
    """
    for word in () if result.message else result.expected_words:
        if word.verdict != "omitted" and not word.guessed:
            yield word.word.lower(), word


def tally_sounds(results: Iterable[Assessment]) -> dict[Sound, Tally]:
    tries = defaultdict(list)
    for result in results:
        for spelling, word in judged_words(result):
            for phone in word.phones:
                tries[_sound_of(phone)].append(Try(spelling, phone, result.date))
    return {key: Tally(key, own) for key, own in tries.items()}


def _sound_of(phone: PhoneResult) -> Sound:
    """Only English has letters. Another language's P gets no English example or tip."""
    known = sound(phone.phone, phone.ipa) if phone.letters else None
    return known or Sound(phone.phone, phone.ipa or "", (), "")


def _symbols(phone: str, ipa: str | None) -> str:
    return phone if not ipa else f"/{ipa}/" if ipa == phone else f"/{ipa}/ ({phone})"


def _outcome(phone: PhoneResult) -> str:
    if other := substitute(phone):
        return f"sounded like {_symbols(other.phone, other.ipa)}"
    return "was left out" if phone.verdict == "omitted" else ""
