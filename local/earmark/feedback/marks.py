"""A word as a learner is shown it: in its usual form, with its faulty letters and sounds marked."""

from itertools import groupby

from msgspec.structs import replace

from earmark.corpus.ipa import from_ipa, phone_ipa
from earmark.corpus.phones import VOWELS, base_phone
from earmark.feedback.letters import letter_spans
from earmark.scoring.results import FLAGGED, PhoneResult, Verdict, WordResult

FAULTS: tuple[Verdict, ...] = ("mispronounced", "omitted", "accented")


def mark_of(word: WordResult) -> str:
    """Its verdict, or "misplaced" if its worst fault is its stress."""
    return "misplaced" if word.stress_verdict == "misplaced" and word.verdict not in FLAGGED else word.verdict or ""


def marked_letters(word: WordResult) -> list[tuple[str, Verdict]]:
    """The word in runs of letters, each with the worst verdict of the sounds that it spells."""
    verdicts: list[Verdict] = ["correct"] * len(word.word)
    for fault in reversed(FAULTS):
        for start, end in (phone.letters for phone in word.phones if phone.verdict == fault and phone.letters):
            verdicts[start:end] = [fault] * (end - start)
    runs = groupby(zip(word.word, verdicts, strict=True), lambda pair: pair[1])
    return [("".join(letter for letter, _ in run), verdict) for verdict, run in runs]


def usual_sounds(word: WordResult) -> list[PhoneResult]:
    """The word's phones. If those are of a weak form, the usual form's instead, each judged as its counterpart was.

    A poor "for" fits its weak form as well as any, and the learner must not be told to aim for that.
    """
    usual = (word.ipa or "").replace("ˈ", "").replace("ˌ", "")
    if not all(phone.letters for phone in word.phones) or usual in ("", "".join(p.ipa or "" for p in word.phones)):
        return word.phones
    symbols, sounds = from_ipa(word.ipa or "")[0], []
    for symbol, letters in zip(symbols, letter_spans(word.word, symbols), strict=True):
        name = base_phone(symbol)
        said = next((phone for phone in word.phones if _is_counterpart(phone, name, letters)), None)
        judged = said or PhoneResult(phone=name, verdict="correct")  # a weak form may leave it out
        sounds.append(replace(judged, phone=name, ipa=phone_ipa(symbol), letters=letters))
    return sounds


def _is_counterpart(said: PhoneResult, phone: str, letters: tuple[int, int]) -> bool:
    start, end = said.letters or (0, 0)
    return start < letters[1] and letters[0] < end and (said.phone == phone or {said.phone, phone} <= set(VOWELS))
