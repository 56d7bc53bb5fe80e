"""What the scorer, which heard the audio, adds to an audit."""

from pathlib import Path

import numpy as np
import pandas as pd

from earmark.audit.assessors import SURPRISES, differs
from earmark.audit.design import Design
from earmark.audit.results import Audit, Excerpt, PhoneBias, Surprise, or_none
from earmark.audit.severity import find_disagreements, fit_severity
from earmark.corpus.tables import read_table, to_numbers
from earmark.corpus.utterance import Utterance
from earmark.errors import InputError

NUMBERS = ("start", "end", "expected", "bias")
MIN_PHONE_DISAGREEMENTS = 10


def add_neural_evidence(audit: Audit, design: Design, utterances: list[Utterance], predictions: Path) -> None:
    """Set the neural bias beside the statistical one, and let the scorer choose the most surprising ratings."""
    table = read_table(predictions, ["item", "assessor", "audio", *NUMBERS])
    table = table.assign(**{name: to_numbers(table[name], predictions) for name in NUMBERS})
    # Severity is measured from the panel's mean, so the neural bias must be too.
    shared = table.duplicated("item", keep=False)
    table["bias"] -= table.groupby("item")["bias"].transform("mean").where(shared, 0)
    ratings = design.items.iloc[design.item].assign(
        assessor=np.array(design.names)[design.assessor],
        score=design.score,
        others=design.others_mean(design.score),
        phone=design.factors.get("phone"),
    )
    heard = ratings.merge(table[["item", "assessor", "audio", *NUMBERS]].dropna(), on=["item", "assessor"])
    if heard.empty:
        raise InputError(f"{predictions} matches none of the corpus's ratings. Rerun the stage that trains the scorer.")
    if unheard := len(ratings) - len(heard):
        audit.notes.append(f"Ratings with no prediction from the scorer, left out of the neural figures: {unheard:,}.")

    by_id = {utterance.id: utterance for utterance in utterances}
    for assessor in audit.assessors:
        own = heard[heard["assessor"] == assessor.assessor]
        if len(own):
            assessor.neural_bias = float(own["bias"].mean())
            own = own[differs(design, *own[["score", "others", "expected"]].to_numpy().T)]
            furthest = own.loc[(own["score"] - own["expected"]).abs().nlargest(SURPRISES).index]
            assessor.surprises = [_surprise(rating, by_id) for _, rating in furthest.iterrows()]

    pairs = find_disagreements(design)
    for phone, on_phone in heard.groupby("phone", observed=True):
        disputed = pairs.where((design.factors["phone"] == phone)[pairs.lower])
        counts = np.bincount(design.assessor[np.r_[disputed.lower, disputed.higher]], minlength=len(design.names))
        severity = np.where(counts >= MIN_PHONE_DISAGREEMENTS, fit_severity(design, disputed), np.nan)
        audit.phone_biases += [
            PhoneBias(name, phone, or_none(severity[design.names.index(name)]), float(bias))
            for name, bias in on_phone.groupby("assessor")["bias"].mean().items()
        ]


def _surprise(rating: pd.Series, utterances: dict[str, Utterance]) -> Surprise:
    utterance_id, word, phone = rating["item"].rsplit("/", 2)
    utterance = utterances[utterance_id]
    phones = utterance.phones[int(word)] if utterance.phones else []
    score, expected, start, end = map(float, rating[["score", "expected", "start", "end"]])
    excerpt = Excerpt(rating["audio"], start, end, utterance.words, int(word), phones, int(phone))
    return Surprise(rating["item"], rating["speaker"], score, expected, or_none(rating["others"]), excerpt)
