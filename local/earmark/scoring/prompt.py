"""The words that a speaker was asked to read, in a model's phones."""

from dataclasses import replace

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import PhoneSet
from earmark.corpus.text import in_brackets, pronounce, written_words
from earmark.corpus.word import Word
from earmark.errors import InputError


def words_to_read(text: str, canonical: str | None, lexicon: Lexicon, phones: PhoneSet) -> list[Word]:
    """`canonical` fixes the pronunciation, with " | " between words."""
    words = _as_given(text, canonical, lexicon, phones) if canonical else pronounce(text, lexicon)
    return [_in_phone_set(word, phones) for word in words]


def _as_given(text: str, canonical: str, lexicon: Lexicon, phones: PhoneSet) -> list[Word]:
    pronunciations = [
        tuple(symbol if symbol in phones else symbol.upper() for symbol in word.split())
        for word in canonical.split("|")
    ]
    written = list(zip(written_words(text, lexicon), in_brackets(text, lexicon), strict=True))
    if len(spoken := [(word, False) for word, is_aside in written if not is_aside]) == len(pronunciations):
        written = spoken  # a note such as [noise] needs no phones
    if len(written) != len(pronunciations) or not all(pronunciations):
        raise InputError(
            f"The text has {len(written)} words, but the phones are for {sum(map(bool, pronunciations))}. "
            "Give every word its phones, with ' | ' between words."
        )
    pairs = zip(written, pronunciations, strict=True)
    return [Word(word, (symbols,), optional=is_aside) for (word, is_aside), symbols in pairs]


def _in_phone_set(word: Word, phones: PhoneSet) -> Word:
    usable = tuple(variant for variant in word.variants if all(symbol in phones for symbol in variant))
    if not usable:
        unknown = next(symbol for symbol in word.variants[0] if symbol not in phones)
        raise InputError(
            f"'{word.text}' needs the phone '{unknown}', which the model does not have. "
            f"Give its pronunciation in these: {' '.join(phones.names[1:])}."
        )
    return replace(word, variants=usable)
