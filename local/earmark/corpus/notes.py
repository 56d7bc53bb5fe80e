"""Notes in a corpus's transcripts, such as [laughs], which are not speech.

Scoring asks the recording whether words in brackets were read. A recipe settles its words before any audio is heard,
so it goes by transcribers' custom: parentheses may hold speech, and other brackets never do.
"""

import re
from collections.abc import Sequence
from itertools import compress

from msgspec.structs import replace

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.pronouncer import is_spoken
from earmark.corpus.text import written_words
from earmark.corpus.utterance import Rating, Utterance

_EVENTS = (
    "laugh|giggl|chuckl|cough|sneez|sniff|sigh|gasp|yawn|breath|throat|nois|static|beep|music|applause|silence|paus|"
    "hesitat|inaudible|unintelligible|indistinct|unclear|crosstalk"
)
_NOTE = re.compile(
    r"(\[[^][]*\]|<[^<>\s][^<>]*>|\{[^{}]*\}|【[^【】]*】"
    rf"|[(（](?:\w+\s)?(?:{_EVENTS})(?:e|s|es|ed|ing|ter|ion)?(?:\s\w+)?[)）])",
    re.IGNORECASE,
)
_BETWEEN_WORDS = "\x1f"  # a space to the pattern, and in no word


def transcript_words(text: str) -> list[str]:
    """The words as typed, without punctuation. Those of a note are in square brackets, for `without_notes` to find."""
    words: list[str] = []
    for place, part in enumerate(_NOTE.split(text)):
        if any(map(is_spoken, part)):
            own = written_words(part, Lexicon({}))
            words += [part if part.startswith("<") and len(own) == 1 else f"[{w}]" for w in own] if place % 2 else own
    return words or written_words(text, Lexicon({}))


def without_notes(utterance: Utterance, lexicon: Lexicon) -> Utterance:
    """The utterance less its notes. Word marks may have counted them, or not.

    A note stays if the corpus gives it phones, there or in its lexicon, as Kaldi's <unk> has.
    """
    words = utterance.words
    if utterance.phones and len(utterance.phones) == len(words):
        return utterance
    rests = _NOTE.sub(lambda note: _BETWEEN_WORDS * note[0].count(_BETWEEN_WORDS), _BETWEEN_WORDS.join(words))
    pairs = zip(words, rests.split(_BETWEEN_WORDS), strict=False)
    said = [word if word.startswith("<") and lexicon.is_own(word) else rest for word, rest in pairs]
    is_kept = [rest == word or any(map(is_spoken, rest)) for word, rest in zip(words, said, strict=True)]
    if said == words or not any(is_kept):  # as in scoring, a text that is all in brackets was read
        return utterance

    def kept[Item](items: Sequence[Item]) -> list[Item]:
        return list(compress(items, is_kept) if len(items) == len(words) else items)

    def rated(rating: Rating) -> Rating:
        return replace(rating, words={aspect: kept(marks) for aspect, marks in rating.words.items()})

    ratings = {assessor: rated(rating) for assessor, rating in utterance.ratings.items()}
    consensus = utterance.consensus and rated(utterance.consensus)
    return replace(utterance, words=kept(said), ratings=ratings, consensus=consensus)
