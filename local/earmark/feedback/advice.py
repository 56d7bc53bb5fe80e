"""One sentence for the learner about a word. It names one fault, the worst, and claims no more than was heard."""

from earmark.feedback.sounds import sound
from earmark.scoring.results import FLAGGED, Candidate, PhoneResult, WordResult

SURE = 0.6  # the least probability at which a substitute is named
_MANY_PHONES, _MOST = 3, 0.5  # with so many wrong, the sounds were probably not lined up with the right letters


def substitute(phone: PhoneResult) -> Candidate | None:
    """What was said in place of a mispronounced sound, if the model is sure enough to tell a learner so."""
    likeliest = phone.candidates[0] if phone.verdict == "mispronounced" and phone.candidates else None
    return likeliest if likeliest and likeliest.phone != phone.phone and likeliest.probability >= SURE else None


def worst_phone(word: WordResult) -> PhoneResult | None:
    """The sound that the advice is about: a flagged one before an accented one, and then the poorest match."""
    faulty = [phone for phone in word.phones if phone.verdict in (*FLAGGED, "accented")]
    return min(faulty, key=lambda phone: (phone.verdict not in FLAGGED, phone.match or 0), default=None)


def advice(word: WordResult) -> str | None:
    """None for a word that was said well, or that is not in the text."""
    if word.verdict == "omitted":
        return f"“{word.word}” was not heard" + (f"; it is said /{word.ipa}/." if word.ipa else ".")
    if not (phone := worst_phone(word)):
        return None
    return f"{_fault(word, phone)}{_cure(word, phone)}."


def _fault(word: WordResult, phone: PhoneResult) -> str:
    letters = word.word[slice(*phone.letters)] if phone.letters else ""
    subject = f"The “{letters}” in “{word.word}”" if letters else f"The {_symbol(phone)} in “{word.word}”"
    if phone.verdict == "omitted":
        return f"{subject} was not heard"
    if other := substitute(phone):
        known = sound(other.phone, other.ipa) if other.ipa else None
        return f"{subject} sounded like {known.as_in(1, word.word) if known else _symbol(other)}"
    return f"{subject} {'could be clearer' if phone.verdict == 'accented' else 'was not clear'}"


def _cure(word: WordResult, phone: PhoneResult) -> str:
    known = sound(phone.phone, phone.ipa) if phone.ipa else None
    return f"; for {known.as_in(2, word.word)}, {known.tip}" if known else ""


def _symbol(phone: PhoneResult | Candidate) -> str:
    return f"/{phone.ipa}/" if phone.ipa else phone.phone
