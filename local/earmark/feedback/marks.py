"""A word as a learner is shown it: in its usual form, with its faulty letters and sounds marked."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from msgspec.structs import replace

from earmark.corpus.ipa import from_ipa, phone_ipa
from earmark.corpus.phones import VOWELS, base_phone, without_stress
from earmark.feedback.letters import letter_spans
from earmark.scoring.results import FLAGGED, PhoneResult, Verdict, WordResult

FAULTS: tuple[Verdict, ...] = ("mispronounced", "omitted", "accented")
_NO_FAULT = PhoneResult(phone="", verdict="correct")


def mark_of(word: WordResult) -> str:
    """Its verdict, or "misplaced" if its worst fault is its stress."""
    return "misplaced" if word.stress_verdict == "misplaced" and word.verdict not in FLAGGED else word.verdict or ""


def marked_letters(word: WordResult) -> list[tuple[str, Verdict]]:
    """The word in runs of letters, each with the worst verdict of the sounds that it spells."""
    sounds = usual_sounds(word)
    verdicts: list[Verdict] = ["correct"] * len(word.word)
    for fault in reversed(FAULTS):
        for start, end in (phone.letters for phone in sounds if phone.verdict == fault and phone.letters):
            verdicts[start:end] = [fault] * (end - start)
    runs = groupby(zip(word.word, verdicts, strict=True), lambda pair: pair[1])
    return [("".join(letter for letter, _ in run), verdict) for verdict, run in runs]


def usual_sounds(word: WordResult) -> list[PhoneResult]:
    """The phones of the word's usual form, each judged as its counterpart was in the variant that was said."""
    usual = (word.ipa or "").replace("ˈ", "").replace("ˌ", "")
    if not all(phone.letters for phone in word.phones) or usual in ("", "".join(p.ipa or "" for p in word.phones)):
        return word.phones
    symbols = from_ipa(word.ipa or "")[0]
    judged = (worst_of(said) or _NO_FAULT for said in _counterparts(without_stress(symbols), word.phones))
    return [
        replace(phone, phone=base_phone(symbol), ipa=phone_ipa(symbol), letters=letters)
        for phone, symbol, letters in zip(judged, symbols, letter_spans(word.word, symbols), strict=True)
    ]


def worst_of(phones: Sequence[PhoneResult]) -> PhoneResult | None:
    """A flagged sound before an accented one, and then the poorest match. None if all are correct."""
    faulty = (phone for phone in phones if phone.verdict in FAULTS)
    return min(faulty, key=lambda phone: (phone.verdict not in FLAGGED, phone.match or 0), default=None)


def _counterparts(usual: Sequence[str], said: Sequence[PhoneResult]) -> list[list[PhoneResult]]:
    """Each sound that was said goes to one of the usual form's. Any vowel stands for any other."""

    def shape(phones: Iterable[str]) -> list[str]:
        return ["vowel" if phone in VOWELS else phone for phone in phones]

    matcher = SequenceMatcher(None, shape(usual), shape(phone.phone for phone in said), autojunk=False)
    counterparts: list[list[PhoneResult]] = [[] for _ in usual]
    for _, first, end, first_said, end_said in matcher.get_opcodes():
        for place, phone in enumerate(said[first_said:end_said], first):
            counterparts[max(min(place, end - 1), 0)].append(phone)
    return counterparts
