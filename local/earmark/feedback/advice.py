"""One sentence for the learner about a word. It names one fault, the worst, and claims no more than was heard."""

import re
from itertools import accumulate

from earmark.corpus.phones import VOWELS
from earmark.feedback.marks import mark_of, usual_sounds, worst_of
from earmark.feedback.sounds import SPELT_O, Sound, sound
from earmark.scoring.results import FLAGGED, Candidate, PhoneResult, WordResult

SURE = 0.8  # the least probability at which a substitute is named; just below it, a third of them are wrong
_VOWEL_LIKE = (*VOWELS, "L", "R", "W", "Y")
_SEVERAL, _MOST = 2, 0.5  # with more than both flagged, the sounds may not have been matched to the right letters
_LONE_O = re.compile("o(?![aoruw])", re.IGNORECASE)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def advice(word: WordResult) -> str | None:
    """None for a word that was said well, or that is not in the text."""
    if word.verdict == "omitted":
        return f"“{word.word}” was not heard; say every word, and give each its time."
    if mark_of(word) == "misplaced":
        return _on_stress(word)
    if not (phone := worst_of(usual_sounds(word))):
        return None
    known = _sound(phone)
    if known and phone.phone in SPELT_O and phone.letters and _LONE_O.match(word.word, phone.letters[0]):
        known = known._replace(examples=SPELT_O[phone.phone])
    cure = f"; for {known.as_in(2, word.word)}, {known.tip}" if known else ""
    if word.guessed:
        return f"If “{word.word}” is said {_said(word)}, as its spelling suggests, {_fault(word, phone, 'it')}{cure}."
    if _is_garbled(word):
        return f"Much of “{word.word}” was not clear, so say it slowly as {_said(word)}{cure}."
    fault = _fault(word, phone, f"“{word.word}”")
    return f"{fault[0].upper()}{fault[1:]}{cure}."


def substitute(phone: PhoneResult) -> Candidate | None:
    """What was said in place of a mispronounced sound, if the model is sure enough to tell a learner so.

    A vowel for a consonant, or the reverse, is a neighbouring sound that took this one's place in the alignment.
    """
    if phone.verdict != "mispronounced" or not phone.candidates:
        return None
    other = phone.candidates[0]
    pair = {phone.phone, other.phone}
    is_plausible = pair.isdisjoint(VOWELS) or pair.issubset(_VOWEL_LIKE)
    return other if other.phone == phone.heard != phone.phone and other.probability >= SURE and is_plausible else None


def _is_garbled(word: WordResult) -> bool:
    return sum(phone.verdict in FLAGGED for phone in word.phones) > max(_SEVERAL, _MOST * len(word.phones))


def _fault(word: WordResult, phone: PhoneResult, name: str) -> str:
    subject = _subject(word, phone, name)
    if phone.verdict == "omitted":
        return f"{subject} was not heard"
    if other := substitute(phone):
        known = _sound(other)
        return f"{subject} sounded like {known.as_in(1, word.word) if known else _symbol(other)}"
    return f"{subject} {'could be clearer' if phone.verdict == 'accented' else 'was not clear'}"


def _subject(word: WordResult, phone: PhoneResult, name: str) -> str:
    """The letters, and which of them if they recur. Letters that spell several sounds cannot point to one."""
    if not phone.letters or sum(other.letters == phone.letters for other in usual_sounds(word)) > 1:
        return f"the {_symbol(phone)} in {name}"
    start, end = phone.letters
    if end - start == len(word.word):
        return name
    letters, spelling = word.word[start:end].lower(), word.word.lower()
    earlier, times = spelling[:start].count(letters), spelling.count(letters)
    which = f"{_ORDINALS[earlier]} " if 1 < times <= len(_ORDINALS) and earlier < times else ""
    return f"the {which}“{word.word[start:end]}” in {name}"


def _on_stress(word: WordResult) -> str:
    wanted = next((place for place, each in enumerate(word.syllables) if each.expected_stress == 1), 0)
    heard = next((place for place, each in enumerate(word.syllables) if each.heard_stress == 1), wanted)
    fault = f"fell on {_syllable(word, heard)}" if heard != wanted else "was not clear"
    target = f"make {_syllable(word, wanted)} longer, louder and higher than the rest"
    return f"The stress in “{word.word}” {fault}; {target}: {_said(word)}."


def _syllable(word: WordResult, place: int) -> str:
    """By its number, and by its letters where it has some of its own."""
    bounds = list(accumulate((len(syllable.phones) for syllable in word.syllables), initial=0))
    own = word.phones[bounds[place] : bounds[place + 1]]
    spans = [phone.letters for phone in own if phone.letters]
    has_own = spans and sum(phone.phone in VOWELS and phone.letters in spans for phone in word.phones) == 1
    number = f"the {_ORDINALS[place]} syllable" if place < len(_ORDINALS) else f"syllable {place + 1}"
    return f"{number} (“{word.word[spans[0][0] : spans[-1][1]]}”)" if has_own else number


def _sound(phone: PhoneResult | Candidate) -> Sound | None:
    """A phone with no IPA is another language's, even if it is spelt as one of ARPAbet is."""
    return sound(phone.phone, phone.ipa) if phone.ipa else None


def _symbol(phone: PhoneResult | Candidate) -> str:
    return f"/{phone.ipa}/" if phone.ipa else f"sound {phone.phone}"


def _said(word: WordResult) -> str:
    return f"/{word.ipa}/" if word.ipa else " ".join(phone.phone for phone in word.phones)
