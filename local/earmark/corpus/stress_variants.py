"""Standard places for a word's main stress that CMUdict may not list."""

import re
from collections.abc import Sequence
from functools import lru_cache

from earmark.corpus.accents import Accent
from earmark.corpus.lexicon import fold
from earmark.corpus.stress import SECONDARY, main_stresses, syllables_of

# Each row gives syllables, counted from 0, and the stems that may be stressed on them.
_BRITISH = """
0: adult applique ballet barrage baton beret bidet blase bouquet brasserie brochure buffet cabaret cachet cafe caffeine
0: canape chagrin chalet chateau chauffeur chiffon cliche collage coupe crochet croissant croquet debris debut decor
0: detail duvet fillet frontier garage gateau gourmet harass lingerie massage matinee mirage montage negligee nonchalant
0: parquet pastel pate plateau precis premature premier premiere ricochet risque sachet salon sorbet souffle toupee
0: vaccine valet arbitrarily momentarily necessarily ordinarily primarily temporarily voluntarily militarily
1: address advertisement attache baptise baptize capillary capsize centenary chastise contrary controversy corollary
1: elsewhere enquiry fiance fiancee inquiry laboratory miscellany moustache mustache princess renaissance weekend
1: castrate cremate curator dictate dilate donate fixate frustrate gyrate hydrate locate mandate migrate mutate narrate
1: placate prostrate pulsate rotate spectate stagnate translate truncate vacate vibrate
2: aluminium aluminum artisan margarine mayonnaise oregano partisan
"""
# Both ways are heard on both sides of the Atlantic, or the stress moves with the rhythm of the sentence.
_ANYWHERE = """
0 1: abdomen applicable comparable formidable hospitable kilometer kilometre exquisite contribute distribute
0 1: decade defense dispute finance ally perfume research resource robust romance transfer transport translate
0 1: backyard chinese downhill downstairs downtown firsthand goodbye goodnight hello homemade indoors inside midday
0 1: offline okay online outdoors outside unknown uphill upstairs worldwide worthwhile cannot into
0 1: thirteen fourteen fifteen sixteen eighteen nineteen 13 14 15 16 18 19
0 2: seventeen 17 cigarette gasoline limousine magazine overseas refugee souvenir submarine tangerine trampoline
1 2: caribbean employee
"""
_ENDING = re.compile(r"(?:e?s|e?d|ing|[eo]rs?|ly|ment|th|'s)$")


def other_stresses(word: str, accent: Accent) -> list[int]:
    """British stress is left out for "us". American stress is never ruled out, since much of it is British too."""
    spelling = fold(word).replace("é", "e")
    stem = _ENDING.sub("", spelling)
    tables = (_ANYWHERE,) if accent == "us" else (_ANYWHERE, _BRITISH)
    keys = (spelling, stem, f"{stem}e")
    return sorted({place for table in tables for key in keys for place in _read(table).get(key, ())})


def shifted_stresses(said: Sequence[str]) -> list[int]:
    """Before another word, a long word's final stress may move back to a lesser one: "AFternoon TEA"."""
    earlier = syllables_of(said)[:-1]
    is_final = main_stresses(said) == [len(earlier)]
    return [index for index, shape in enumerate(earlier[:-1]) if shape.stress == SECONDARY and is_final]


@lru_cache
def _read(table: str) -> dict[str, list[int]]:
    rows = (line.split(": ") for line in table.strip().splitlines())
    return {word: list(map(int, places.split())) for places, words in rows for word in words.split()}
