"""A result's words and sounds in IPA, and the letters that spell each sound."""

from earmark.corpus.ipa import phone_ipa, to_ipa
from earmark.corpus.lexicon import Lexicon, Pronunciation
from earmark.corpus.phones import PhoneSet, without_stress
from earmark.corpus.word import Word
from earmark.feedback.letters import letter_spans
from earmark.feedback.usual_form import usual_form
from earmark.scoring.results import WordResult


def transcribe(result: WordResult, word: Word, said: Pronunciation, phones: PhoneSet) -> None:
    """`said` is the variant that the result's phones are of. Only English has its letters found."""
    if phones.is_english:
        result.ipa = to_ipa(_with_stress(word.text, usual_form(word.text, word.variants, said)))
        said = _with_stress(word.text, said)
        for phone, span in zip(result.phones, letter_spans(word.text, said), strict=True):
            phone.letters = span
    elif phones.is_ipa:
        result.ipa = "".join(said)
    for phone, symbol in zip(result.phones, said, strict=True):
        phone.ipa = ipa_of(symbol, phones)


def ipa_of(symbol: str, phones: PhoneSet) -> str | None:
    """Another language's symbols are never read as ARPAbet, whatever they look like."""
    return phone_ipa(symbol) if phones.is_english else symbol if phones.is_ipa else None


def _with_stress(text: str, said: Pronunciation) -> Pronunciation:
    """Phones with no main stress take the dictionary's if it has them, since that is what tells ə from ʌ."""
    listed = [] if any(symbol.endswith("1") for symbol in said) else Lexicon.english().variants(text)
    return next((variant for variant in listed if without_stress(variant) == said), said)
