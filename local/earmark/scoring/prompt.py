"""The words that a speaker was asked to read, in a model's phones."""

from dataclasses import replace

from earmark.corpus.accents import ACCENTS, Accent, said_alone, without_linking_r
from earmark.corpus.ipa import from_ipa, is_ipa
from earmark.corpus.lexicon import Lexicon, Pronunciation
from earmark.corpus.phones import VOWELS, PhoneSet, base_phone
from earmark.corpus.stress import with_main_stress
from earmark.corpus.text import in_brackets, pronounce, with_gaps, written_words
from earmark.corpus.word import Word
from earmark.errors import InputError


def words_to_read(
    text: str, canonical: str | None, lexicon: Lexicon, phones: PhoneSet, accent: Accent = "any"
) -> list[Word]:
    """`canonical` fixes the pronunciation, with " | " between words, and `accent` then plays no part."""
    if accent not in ACCENTS:
        raise InputError(f"There is no accent {accent!r}. Use one of {', '.join(ACCENTS)}.")
    words = _as_given(text, canonical, lexicon, phones) if canonical else _in_accent(text, lexicon, accent)
    if canonical:
        words = [replace(w, variants=tuple(with_main_stress(w.text, said) for said in w.variants)) for w in words]
    return [_in_phone_set(word, phones) for word in with_gaps(words, text, lexicon)]


def _in_accent(text: str, lexicon: Lexicon, accent: Accent) -> list[Word]:
    """Each word keeps the variants that suit its place in the text."""
    words = pronounce(text, lexicon, accent)
    for index, word in enumerate(words):
        if not word.variants or lexicon.is_own(word.text):
            words[index] = replace(word, own=True)
            continue
        variants = said_alone(word.text, word.variants) if len(words) == 1 else word.variants
        onsets = (base_phone(variant[0]) for after in words[index + 1 : index + 2] for variant in after.variants)
        if accent == "uk" and not any(onset in VOWELS for onset in onsets):
            variants = without_linking_r(variants)
        words[index] = replace(word, variants=tuple(variants))
    return words


def _as_given(text: str, canonical: str, lexicon: Lexicon, phones: PhoneSet) -> list[Word]:
    written = list(zip(written_words(text, lexicon), in_brackets(text, lexicon), strict=True))
    spoken = [(word, False) for word, is_aside in written if not is_aside]
    typed = canonical.split("|")
    if len(typed) == 1 < len(spoken) and phones.is_english and is_ipa(canonical):
        typed = canonical.strip("/[] ").split()  # as a sentence is usually transcribed
    pronunciations = [_variants_of(word, phones) if word.strip() else () for word in typed]
    if len(spoken) == len(pronunciations):
        written = spoken  # a note such as [noise] needs no phones
    if len(written) != len(pronunciations) or not all(pronunciations):
        raise InputError(
            f"The text has {len(written)} words, but the phones are for {sum(map(bool, pronunciations))}. "
            "Give every word its phones, with ' | ' between words."
        )
    pairs = zip(written, pronunciations, strict=True)
    return [Word(word, variants, optional=is_aside) for (word, is_aside), variants in pairs]


def _variants_of(typed: str, phones: PhoneSet) -> tuple[Pronunciation, ...]:
    """One word's phones: the model's own, in either case, or IPA for a model of English."""
    symbols = tuple(symbol if symbol in phones else symbol.upper() for symbol in typed.split())
    if phones.is_english and is_ipa(typed) and not all(symbol in phones for symbol in symbols):
        return tuple(from_ipa(typed))
    return (symbols,)


def _in_phone_set(word: Word, phones: PhoneSet) -> Word:
    usable = tuple(variant for variant in word.variants if all(symbol in phones for symbol in variant))
    if not usable:
        unknown = next(symbol for symbol in word.variants[0] if symbol not in phones)
        raise InputError(
            f"'{word.text}' needs the phone '{unknown}', which the model does not have. "
            f"Give its pronunciation in these: {' '.join(phones.names[1:])}."
        )
    return replace(word, variants=usable)
