"""A corpus's ratings as the table that the audit takes."""

from collections.abc import Iterable, Iterator

import pandas as pd

from earmark.corpus.phones import base_phone
from earmark.corpus.utterance import Rating, Utterance

COLUMNS = ["item", "assessor", "score", "speaker", "phone"]
PREFERRED_ASPECTS = ("total", "accuracy")

Mark = tuple[str, float | None, str]  # (item, score, phone)


def ratings_of(utterances: Iterable[Utterance]) -> pd.DataFrame:
    """One row per mark at the finest level that is rated, with the speaker's metadata as factors.

    Items are UTTERANCE/WORD/PHONE, UTTERANCE/WORD or UTTERANCE, with indices from 0.
    """
    utterances = list(utterances)
    ratings = [(utterance, *rated) for utterance in utterances for rated in utterance.ratings.items()]
    aspects = {
        "words": {a for *_, r in ratings for a in r.words},
        "sentence": {a for *_, r in ratings for a in r.sentence},
    }
    levels = [("phones", "")] + [
        (level, aspect)
        for level, names in aspects.items()
        for aspect in [*PREFERRED_ASPECTS, *sorted(names - set(PREFERRED_ASPECTS))]
    ]
    for level, aspect in levels:
        rows = [
            (item, assessor, score, utterance.speaker, phone, utterance.id)
            for utterance, assessor, rating in ratings
            for item, score, phone in _marks(utterance, rating, level, aspect)
            if score is not None
        ]
        if rows:
            break
    table = pd.DataFrame(rows, columns=[*COLUMNS, "utterance"])
    metadata = pd.DataFrame([u.metadata for u in utterances], index=[u.id for u in utterances]).fillna("")
    metadata = metadata.rename(columns=lambda name: f"speaker {name}" if name in table else name)
    table = table.join(metadata, on="utterance")
    return table.drop(columns="utterance" if table["phone"].ne("").any() else ["utterance", "phone"])


def _marks(utterance: Utterance, rating: Rating, level: str, aspect: str) -> Iterator[Mark]:
    if level == "phones":
        for word, scores in enumerate(rating.phones or []):
            for index, score in enumerate(scores):
                phone = base_phone(utterance.phones[word][index]) if utterance.phones else ""
                yield f"{utterance.id}/{word}/{index}", score, phone
    elif level == "words":
        for word, score in enumerate(rating.words.get(aspect, [])):
            yield f"{utterance.id}/{word}", score, ""
    else:
        yield utterance.id, rating.sentence.get(aspect), ""
