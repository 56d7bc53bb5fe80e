"""Pronunciations of English words and their pieces: from the lexicon, by rule, or as a guess."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from earmark.corpus import context, numerals
from earmark.corpus.abbreviations import ITSELF, SYMBOLS
from earmark.corpus.accents import Accent, pronunciations
from earmark.corpus.context import Piece
from earmark.corpus.lexicon import Lexicon, Pronunciation, with_plain_marks
from earmark.corpus.respelling import american_spellings
from earmark.corpus.word import MAX_VARIANTS, Word, either, joined
from earmark.errors import InputError

_PLAIN_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i"}
_PLAIN_LETTERS |= {"⁄": "/"}
_PIECE = re.compile(
    rf"°[cf]\b|(?:[a-z]\.)+[a-z]\b|[a-z]+(?:'[a-z]+)*|(?:{numerals.FIGURE})(?:'s\b)?|[^-'/:,\s]", re.IGNORECASE
)
_CLITICS = {"'ll": ("AH0", "L"), "'ve": ("AH0", "V"), "'re": ("ER0",), "'d": ("D",)}
_VOICELESS = {"P", "T", "K", "F", "TH", "S", "SH", "CH"}
_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}


def is_spoken(character: str) -> bool:
    category = unicodedata.category(character)
    is_emoji_part = character in "\ufe0e\ufe0f\u20e3"
    return (category[0] in "LMN" and not is_emoji_part) or category == "Sc" or character in SYMBOLS.keys() - {"#"}


class Pronouncer:
    """The rules pass `Word`s around, for their variants and whether those are guesses."""

    def __init__(self, lexicon: Lexicon, capitals_matter: bool, accent: Accent | None = None) -> None:
        self._variants = cache(lexicon.variants)  # for one text, in which the same few words recur
        self._is_own, self._accent = lexicon.is_own, accent
        self._capitals_matter = capitals_matter

    def pieces(self, written: Piece) -> list[Piece]:
        """A word itself, or the parts of a compound such as "well-read", "21st-century", "5pm" or "R&D"."""
        return [written] if self.listed(written.text) else list(self._parts(written))

    def in_context(self, pieces: Sequence[Piece], index: int) -> Word:
        """One of the variants is empty, if the piece may go unsaid."""
        links, phrases = context.readings(pieces, index)
        alone = self._alone(written := pieces[index].text)
        if phrases != [ITSELF] and not self._is_own(written):
            if alone.guessed:  # "Thu" and "VIII" are not words to guess
                phrases = [phrases[0], *(phrase for phrase in phrases[1:] if phrase != ITSELF)]
            alone = either(alone if phrase == ITSELF else self._phrases([phrase]) for phrase in phrases)
        return alone if links == [""] else joined([self._phrases(links), alone])

    def listed(self, spelling: str) -> Word | None:
        dotted = f"{spelling}."  # an abbreviation lost its last stop with the rest of the punctuation
        for candidate in (dotted, spelling) if "." in spelling else (spelling, dotted):
            if variants := self._variants(candidate):
                return Word(spelling, tuple(variants), own=self._is_own(candidate))
        return None

    def _parts(self, written: Piece) -> Iterator[Piece]:
        plain, gap, end = _in_plain_letters(written.text), written.gap, 0
        for part in _PIECE.finditer(plain):
            gap, end = gap + plain[end : part.start()], part.end()
            if part[0] in (".", *SYMBOLS) or any(map(is_spoken, part[0])):
                is_letter = part[0].lower() == "a" and "-" not in plain and len(plain) > 1 and "$" not in plain
                yield Piece("a." if is_letter else part[0], gap)
                gap = ""

    def _alone(self, written: str) -> Word:
        if written == ".":
            return self._phrases(["", "dot", "point"])
        found = self._read(written.lower(), written.isupper())
        may_be_initials = self._capitals_matter and re.fullmatch("[A-Z]{1,3}", written) and not self._is_own(written)
        return either([found, self._spelt(written.lower())]) if may_be_initials else found

    def _read(self, spelling: str, in_capitals: bool = False) -> Word:
        found = self._found(spelling, in_capitals)
        is_entry = bool(found.text)  # or its inflection; guesses and the words of a phrase have their accent already
        return self._in_accent(spelling, found) if is_entry else found

    def _in_accent(self, spelling: str, word: Word) -> Word:
        if self._accent is None or word.own:
            return word
        return replace(word, variants=tuple(pronunciations(spelling, word.variants, self._accent)))

    def _found(self, spelling: str, in_capitals: bool) -> Word:
        if found := self.listed(spelling):
            return found
        if phrases := numerals.readings(spelling) or SYMBOLS.get(spelling):
            return self._phrases(phrases)
        if "." in spelling and spelling[0].isalpha():
            return self._spelt(spelling.replace(".", ""))
        stem, apostrophe, ending = spelling.rpartition("'")
        if stem and apostrophe + ending in ("'s", *_CLITICS):
            return _with_ending(self._found(stem, in_capitals), apostrophe + ending)
        found = self._respelt(spelling) or self._inflected(spelling)
        return found or self._guessed(spelling.replace("'", ""), in_capitals)

    def _respelt(self, spelling: str) -> Word | None:
        return next(filter(None, map(self.listed, american_spellings(spelling))), None)

    def _phrases(self, phrases: list[str]) -> Word:
        return either(joined(map(self._read, phrase.split())) for phrase in phrases[:MAX_VARIANTS])

    def _spelt(self, letters: str) -> Word:
        names = (Word(letter, tuple(Lexicon.english().variants(f"{letter}."))) for letter in letters)
        return joined(self._in_accent(name.text, name) for name in names)

    def _inflected(self, spelling: str) -> Word | None:
        for pattern, stems, ending in (
            ("(.{2,})ies", [r"\1y"], "s"),
            ("(.{2,})ied", [r"\1y"], "ed"),
            ("(.{2,}[^s])s", [r"\1"], "s"),
            ("(.{2,}(?:[sxzo]|[cs]h))es", [r"\1"], "s"),
            (r"(.{2,}(.))\2ed", [r"\1\2", r"\1"], "ed"),
            (r"(.{2,}(.))\2ing", [r"\1\2", r"\1"], "ing"),
            ("(.{3,})ed", [r"\1e", r"\1"], "ed"),
            ("(.{3,})ing", [r"\1e", r"\1"], "ing"),
        ):
            match = re.fullmatch(pattern, spelling)
            for stem in map(match.expand, stems) if match else ():
                if found := self.listed(stem) or self._respelt(stem):
                    return _with_ending(found, ending)
        return None

    def _guessed(self, letters: str, in_capitals: bool) -> Word:
        from earmark.corpus.g2p import guess  # most texts never need it, or numpy

        said = self._in_accent(letters, Word("", (guess(letters),)))
        if not re.search("[aeiouy]", letters) or (in_capitals and len(letters) <= 3):
            said = either([self._spelt(letters), said])
        elif in_capitals and len(letters) <= 6:
            said = either([said, self._spelt(letters)])
        return replace(said, guessed=True)


def _in_plain_letters(written: str) -> str:
    parted = re.sub("(?<=[a-z]{2})(?=[A-Z])", "-", written)  # OpenSLR
    spelling = unicodedata.normalize("NFKD", with_plain_marks(re.sub("(?=[¼-¾⅐-⅞])", " ", parted)))
    plain = "".join(_PLAIN_LETTERS.get(sign.lower(), sign) for sign in spelling if not unicodedata.combining(sign))
    unreadable = any(is_spoken(letter) and not letter.isascii() and letter not in SYMBOLS for letter in plain)
    if unreadable or not any(map(is_spoken, plain)):
        raise InputError(
            f"{written!r} is not written in the English alphabet, so its pronunciation is unknown. "
            "Use English text, or add the word to a lexicon of your own."
        )
    return plain


def _with_ending(stem: Word, ending: str) -> Word:
    def sound(last: str) -> Pronunciation:
        if ending in ("s", "'s"):
            return ("IH0", "Z") if last in _SIBILANTS else ("S",) if last in _VOICELESS else ("Z",)
        if ending == "ed":
            return ("IH0", "D") if last in ("T", "D") else ("T",) if last in _VOICELESS else ("D",)
        return ("IH0", "NG") if ending == "ing" else _CLITICS[ending]

    return replace(stem, variants=tuple(phones + sound(phones[-1]) for phones in stem.variants))
