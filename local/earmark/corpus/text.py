"""From text as people type it to words with their accepted pronunciations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from earmark.corpus.accents import Accent
from earmark.corpus.context import Piece
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import without_stress
from earmark.corpus.pronouncer import Pronouncer, is_spoken
from earmark.corpus.word import Word, joined
from earmark.errors import InputError

MAX_TEXT_CHARACTERS = 50_000  # about an hour of reading
MAX_WORD_CHARACTERS = 100

_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u2060\ufeff]")
_BETWEEN_WORDS = re.compile(
    r"""( [\s\u200b—―…;!?()\[\]{}"“”«»、。，；：！？|（）【】]+ | --+ | \.\.+
    | (?<!\d)[,:/–] | [,:/–](?!\d)      # these join digits, and part anything else
    | (?<=[a-z]{2})\.(?=[A-Z]) )        # a full stop with its space left out""",
    re.VERBOSE,
)
_OPENING, _CLOSING = "([{<（【", ")]}>）】"


def pronounce(text: str, lexicon: Lexicon, accent: Accent | None = None) -> list[Word]:
    """One `Word` for each written word. What the lexicon lacks is worked out by the rules of English.

    With no `accent`, the variants are the lexicon's alone.
    """
    written = _written(text, lexicon)
    pronouncer = Pronouncer(lexicon, capitals_matter=not text.isupper(), accent=accent)
    said = _by_english_rules(written, pronouncer) if lexicon.is_english else _as_listed(written, pronouncer)
    lacks_stress = set(without_stress(lexicon.phones)) == lexicon.phones
    words = []
    for piece, word, is_aside in zip(written, said, in_brackets(text, lexicon), strict=True):
        variants = dict.fromkeys(map(without_stress, word.variants)) if lacks_stress else word.variants
        words.append(Word(piece.text, tuple(filter(None, variants)), word.guessed, is_aside or () in variants))
    return words


def written_words(text: str, lexicon: Lexicon) -> list[str]:
    """The words as typed, without the punctuation around them."""
    return [word.text for word in _written(text, lexicon)]


def with_gaps(words: Sequence[Word], text: str, lexicon: Lexicon) -> Iterator[Word]:
    """The words, which are those of the text or some of them, each with the punctuation since the one before."""
    pieces = iter(_written(text, lexicon))
    for word in words:
        gap = ""
        for piece in pieces:
            gap += piece.gap
            if piece.text == word.text:
                break
        yield replace(word, gap=gap)


def in_brackets(text: str, lexicon: Lexicon) -> list[bool]:
    """For each written word, whether a pair of brackets holds it. If all are so held, none counts as an aside."""
    words = _written(text, lexicon)
    gaps = [*(word.gap for word in words), text.rpartition(words[-1].text[-1])[2]]
    held, opened = [word.text.startswith("<") for word in words], []
    for index, gap in enumerate(gaps):
        for mark in gap:
            if mark in _OPENING:
                opened.append((_CLOSING[_OPENING.index(mark)], index))
            elif opened and mark == opened[-1][0]:
                first = opened.pop()[1]
                held[first:index] = [True] * (index - first)
    return [False] * len(held) if all(held) else held


def _by_english_rules(written: list[Piece], pronouncer: Pronouncer) -> Iterator[Word]:
    parts = [pronouncer.pieces(word) for word in written]
    pieces = [piece for own in parts for piece in own]
    for first, last in pairwise(accumulate(map(len, parts), initial=0)):
        yield joined(pronouncer.in_context(pieces, index) for index in range(first, last))


def _as_listed(written: list[Piece], pronouncer: Pronouncer) -> Iterator[Word]:
    for word in written:
        if not (found := pronouncer.listed(word.text)):
            raise InputError(f"{word.text!r} is not in the lexicon, and only English can be guessed. Add it there.")
        yield found


def _written(text: str, lexicon: Lexicon) -> list[Piece]:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"The text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Split it.")
    words, gap = [], ""
    for token in _BETWEEN_WORDS.split(_INVISIBLE.sub("", text)):
        start, end = _word_in(token, lexicon)
        if end - start > MAX_WORD_CHARACTERS:
            raise InputError(f"{token[:20]!r}... is longer than {MAX_WORD_CHARACTERS} characters. Put spaces in it.")
        if start < end:
            words.append(Piece(token[start:end], gap + token[:start]))
            gap = ""
        gap += token[end:]
    if not words:
        raise InputError("The text has no words. Give the words that the speaker was asked to read.")
    return words


def _word_in(token: str, lexicon: Lexicon) -> tuple[int, int]:
    """Where the word starts and ends, among the punctuation around it."""
    if token.startswith(("<", "'", "’")) and lexicon.variants(token):  # <unk>, 'em
        return 0, len(token)
    if not (spoken := [index for index, character in enumerate(token) if is_spoken(character)]):
        return 0, 0
    start = spoken[0]
    return start - (token[start].isdigit() and token[:start].endswith(("-", "−", ".", "#"))), spoken[-1] + 1
