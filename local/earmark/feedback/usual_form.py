"""Which of a word's accepted pronunciations to show a learner.

A poor reading fits a weak form, or another accent's, as well as any. So the variant that was chosen is shown only where
it is another way to read the word, as "read" has two.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from earmark.corpus.accents import has_weak_form
from earmark.corpus.lexicon import Pronunciation, fold
from earmark.corpus.phones import split_stress
from earmark.corpus.stress import main_stresses, syllables_of

_USUALLY_WEAK = ("a", "the")
_COME_AND_GO = ("R", "Y", "HH")  # between accents: "car", "new", "which"
_OPEN_VOWELS = ("AA", "AO", "AE")  # which accents trade: "hot", "caught", "dance"


def usual_form(word: str, variants: Sequence[Pronunciation], said: Pronunciation) -> Pronunciation:
    """The likeliest variant that `said` is a weak, slurred or regional form of. It may be `said` itself."""
    strong = list(filter(main_stresses, variants))
    if not strong or fold(word) in _USUALLY_WEAK:
        return said
    if said not in strong or (has_weak_form(word) and len(syllables_of(said)) <= len(syllables_of(strong[0]))):
        return strong[0]
    outline = _outline(said)
    likelier = takewhile(lambda variant: variant != said, strong)
    return next((full for full in likelier if outline in _slurred(_outline(full))), said)


def _outline(pronunciation: Pronunciation) -> tuple[str, ...]:
    """What all accents keep: most consonants, and the stressed vowels."""
    levelled = re.sub(r"IY(?=\d R\b)", "IH", " ".join(pronunciation)).split()  # "hear" is listed with either
    kept = (pair for pair in map(split_stress, levelled) if pair[1] != 0 and pair[0] not in _COME_AND_GO)
    return tuple(f"{'A' if phone in _OPEN_VOWELS else phone}{stress or ''}" for phone, stress in kept)


def _slurred(outline: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Itself, and without any one T or D, as in "twenny"."""
    stops = (place for place, phone in enumerate(outline) if phone in ("T", "D"))
    return [outline, *(outline[:place] + outline[place + 1 :] for place in stops)]
