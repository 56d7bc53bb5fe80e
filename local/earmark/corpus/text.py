"""From text as people type it to words with their accepted pronunciations."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, zip_longest

from earmark.corpus import numerals
from earmark.corpus.lexicon import Lexicon, Pronunciation, fold
from earmark.corpus.phones import without_stress
from earmark.errors import InputError

MAX_TEXT_CHARACTERS = 50_000  # about an hour of reading
MAX_WORD_CHARACTERS = 100
MAX_VARIANTS = 16

SYMBOLS = {"&": ["and"], "%": ["percent"], "+": ["plus"], "=": ["equals"], "@": ["at"], "×": ["times", "by"]}
SYMBOLS |= {"°": ["degrees", "degree"], "°c": ["degrees celsius"], "°f": ["degrees fahrenheit"], "#": ["number", ""]}
SYMBOLS |= {sign: [units, unit] for sign, (unit, units, *_) in numerals.CURRENCIES.items()} | {"¢": ["cents", "cent"]}
_MAGNITUDES = ("thousand", "million", "billion", "trillion")
_PLAIN_LETTERS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i", "⁄": "/"}
)
_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u2060\ufeff]")
_BETWEEN_WORDS = re.compile(
    r"""[\s\u200b—―…;!?()\[\]{}"“”«»、。，；：！？|]+ | --+ | \.\.+
    | (?<!\d)[,:/–] | [,:/–](?!\d)      # these join digits, and part anything else
    | (?<=[a-z]{2})\.(?=[A-Z])          # a full stop with its space left out""",
    re.VERBOSE,
)
_PIECES = re.compile(rf"°[cf]\b|[a-z]+(?:'[a-z]+)*|[0-9]+:[0-5][0-9]|(?<![a-z0-9])\.[0-9]+|(?!\.){numerals.NUMBER}|.")
_CLITICS = {"'ll": ("AH0", "L"), "'ve": ("AH0", "V"), "'re": ("ER0",), "'d": ("D",)}
_VOICELESS = {"P", "T", "K", "F", "TH", "S", "SH", "CH"}
_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}


@dataclass(frozen=True)
class Word:
    text: str  # as the user wrote it, without the punctuation around it
    variants: tuple[Pronunciation, ...]  # the likeliest first
    guessed: bool = False  # from spelling, wholly or in part


def pronounce(text: str, lexicon: Lexicon) -> list[Word]:
    """One `Word` for each written word. What the lexicon lacks is worked out by the rules of English."""
    reader = _Reader(lexicon, capitals_matter=not text.isupper())
    words = [reader.word(written) for written in written_words(text, lexicon)]
    for index, (word, following) in enumerate(pairwise(words)):
        if reader.is_english and word.text[0] in numerals.CURRENCIES and following.text.lower() in _MAGNITUDES:
            words[index : index + 2] = reader.large_sum(word, following)
    return words


def written_words(text: str, lexicon: Lexicon) -> list[str]:
    """The words as typed, without the punctuation around them."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"The text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Split it.")
    if not (words := list(_split(text, lexicon))):
        raise InputError("The text has no words. Give the words that the speaker was asked to read.")
    return words


def _split(text: str, lexicon: Lexicon) -> Iterator[str]:
    for token in _BETWEEN_WORDS.split(_INVISIBLE.sub("", text)):
        if token.startswith(("<", "'", "’")) and lexicon.variants(token):  # <unk>, 'em
            yield token
            continue
        spoken = [index for index, character in enumerate(token) if is_spoken(character)]
        if not spoken:
            continue
        start, end = spoken[0], spoken[-1] + 1
        if token[start].isdigit() and token[:start].endswith(("-", "−", ".", "#")):
            start -= 1
        if end - start > MAX_WORD_CHARACTERS:
            raise InputError(f"{token[:20]!r}... is longer than {MAX_WORD_CHARACTERS} characters. Put spaces in it.")
        yield token[start:end]


def is_spoken(character: str) -> bool:
    category = unicodedata.category(character)
    is_emoji_part = character in "\ufe0e\ufe0f\u20e3"
    return (category[0] in "LMN" and not is_emoji_part) or category == "Sc" or character in SYMBOLS.keys() - {"#"}


class _Reader:
    """Pronounces single words. The rules pass `Word`s around, for their variants and whether those are guesses."""

    def __init__(self, lexicon: Lexicon, capitals_matter: bool) -> None:
        self.lexicon = lexicon
        self.capitals_matter = capitals_matter
        self.is_english = lexicon.is_english
        self.has_stress = set(without_stress(list(lexicon.phones))) != lexicon.phones

    def word(self, written: str) -> Word:
        found = self._listed(fold(written))
        if not self.is_english:
            if not found:
                raise InputError(f"{written!r} is not in the lexicon, and only English can be guessed. Add it there.")
            return replace(found, text=written)
        if not found:
            found = self._read(_in_plain_letters(written), written.isupper())
        elif self._may_be_initials(written):
            found = _either([found, self._spelt(written.lower())])
        return self._finished(written, found)

    def large_sum(self, amount: Word, magnitude: Word) -> list[Word]:
        """In "$5 million" the dollars come last."""
        figures = numerals.readings(amount.text[1:])
        if not figures:
            return [amount, magnitude]
        units = _joined([magnitude, self._phrases(SYMBOLS[amount.text[0]])])
        return [self._finished(amount.text, self._phrases(figures)), self._finished(magnitude.text, units)]

    def _finished(self, written: str, word: Word) -> Word:
        variants = word.variants if self.has_stress else tuple(dict.fromkeys(map(without_stress, word.variants)))
        return Word(written, variants, word.guessed)

    def _listed(self, spelling: str) -> Word | None:
        dotted = f"{spelling}."  # an abbreviation lost its last stop with the rest of the punctuation
        for candidate in (dotted, spelling) if "." in spelling else (spelling, dotted):
            if variants := self.lexicon.variants(candidate):
                return Word(spelling, tuple(variants))
        return None

    def _may_be_initials(self, written: str) -> bool:
        """Whether this is like WHO or IT, and the user's lexicon has not settled how it is said."""
        is_short_and_capital = self.capitals_matter and bool(re.fullmatch("[A-Z]{2,3}", written))
        return is_short_and_capital and self.lexicon.variants(written) == Lexicon.english().variants(written)

    def _read(self, spelling: str, in_capitals: bool = False) -> Word:
        if found := self._listed(spelling):
            return found
        if phrases := numerals.readings(spelling) or SYMBOLS.get(spelling):
            return self._phrases(phrases)
        if re.fullmatch(r"([a-z]\.)+[a-z]", spelling):
            return self._spelt(spelling.replace(".", ""))
        stem, apostrophe, ending = spelling.rpartition("'")
        if any(map(str.isalnum, stem)) and apostrophe + ending in ("'s", *_CLITICS):
            return _with_ending(self._read(stem, in_capitals), apostrophe + ending)
        if re.fullmatch("[a-z]+(?:'[a-z]+)*", spelling):
            return self._inflected(spelling) or self._guessed(spelling.replace("'", ""), in_capitals)
        return _joined(self._pieces(spelling, in_capitals))

    def _pieces(self, spelling: str, in_capitals: bool) -> Iterator[Word]:
        """The parts of a compound such as "well-read", "21st-century", "5pm" or "R&D"."""
        for piece in spelling.split("-") if "-" in spelling else _PIECES.findall(spelling):
            if piece == "a" and "-" not in spelling:
                yield self._spelt(piece)
            elif piece == ".":
                yield self._phrases(["", "dot", "point"])
            elif piece in SYMBOLS or any(map(is_spoken, piece)):
                yield self._read(piece, in_capitals)

    def _phrases(self, phrases: list[str]) -> Word:
        return _either(_joined(map(self._read, phrase.split())) for phrase in phrases[:MAX_VARIANTS])

    def _spelt(self, letters: str) -> Word:
        return _joined(Word(letter, tuple(Lexicon.english().variants(f"{letter}."))) for letter in letters)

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
            if match and (stem := next(filter(None, (self._listed(match.expand(stem)) for stem in stems)), None)):
                return _with_ending(stem, ending)
        return None

    def _guessed(self, letters: str, in_capitals: bool) -> Word:
        from earmark.corpus.g2p import guess  # most texts never need it, or numpy

        said = Word(letters, (guess(letters),))
        if not re.search("[aeiouy]", letters) or (in_capitals and len(letters) <= 3):
            said = _either([self._spelt(letters), said])
        elif in_capitals and len(letters) <= 6:
            said = _either([said, self._spelt(letters)])
        return replace(said, guessed=True)


def _in_plain_letters(written: str) -> str:
    parted = re.sub("(?<=[a-z]{2})(?=[A-Z])", "-", written)  # OpenSLR
    spelling = fold(re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", "-and-", parted)).translate(_PLAIN_LETTERS)
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", spelling) if not unicodedata.combining(letter))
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


def _joined(parts: Iterable[Word]) -> Word:
    """One part after another, keeping the combinations that stray least from each part's preferred variant."""
    ranked: list[tuple[int, Pronunciation]] = [(0, ())]
    guessed = False
    for part in parts:
        longer = ((cost + rank, head + tail) for cost, head in ranked for rank, tail in enumerate(part.variants))
        ranked = sorted(longer)[:MAX_VARIANTS]
        guessed |= part.guessed
    return Word("", tuple(dict.fromkeys(phones for _, phones in ranked)), guessed)


def _either(readings: Iterable[Word]) -> Word:
    """Alternatives, taken in turn so that the limit drops a reading's rarer variants before any whole reading."""
    words: Sequence[Word] = list(readings)
    in_turn = chain.from_iterable(zip_longest(*(word.variants for word in words)))
    variants = tuple(dict.fromkeys(phones for phones in in_turn if phones is not None))
    return Word("", variants[:MAX_VARIANTS], any(word.guessed for word in words))
