"""Teaching a model to mark as a new assessor does, from a table of recordings that they rated."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import pandas as pd

from earmark.corpus.tables import NO_VALUE, read_table, to_numbers
from earmark.corpus.utterance import SENTENCE_ASPECTS, WORD_ASPECTS, Rating, Utterance
from earmark.corpus.validation import faults
from earmark.errors import InputError
from earmark.models.newcomer import with_newcomer
from earmark.parallel import map_on_cores
from earmark.scoring.lessons import Lesson
from earmark.scoring.model import Model
from earmark.scoring.prompt import words_to_read
from earmark.scoring.request import Request, requests_of
from earmark.scoring.scorer import Scorer

MAX_RECORDINGS = 2000  # they are fitted in one batch

_RATING_COLUMNS = ("phone_scores", *(f"word_{aspect}" for aspect in WORD_ASPECTS), *SENTENCE_ASPECTS)


def with_assessor(model: Model, name: str, lessons: Sequence[Lesson]) -> Model:
    """Each lesson holds that assessor's marks alone. Every other answer of the model stays the same."""
    sentences = [lesson.rated()[index % len(lesson.observation.views)] for index, lesson in enumerate(lessons)]
    config = msgspec.structs.replace(model.config, assessors=[*model.config.assessors, name])
    return replace(model, config=config, scorers=[with_newcomer(scorer, sentences) for scorer in model.scorers])


def enrol(scorer: Scorer, name: str, table: Path) -> Model:
    model = scorer.model
    if not name.strip() or name in model.config.assessors:
        raise InputError(f"Give the new assessor a name that is not one of {', '.join(model.config.assessors)}.")
    frame = read_table(table, ("audio", "text"))
    frame.columns = frame.columns.str.replace(" ", "_")
    if len(frame) > MAX_RECORDINGS:
        raise InputError(f"{table} has over {MAX_RECORDINGS} rows. Keep a sample; a few dozen are enough.")
    ratings = [_rating(row, table) for _, row in frame.iterrows()]
    if all(rating == Rating() for rating in ratings):
        raise InputError(f"{table} has no ratings. Fill at least one of the columns {', '.join(_RATING_COLUMNS)}.")

    def lesson_of(row: tuple[int, Request, Rating]) -> Lesson:
        line, request, rating = row
        try:
            if rating.phones and not request.phones:
                raise InputError("phone_scores need the phones that were rated. Add a phones column.")
            words = words_to_read(request.text, request.phones, scorer.lexicon, model.phones)
            said = [list(word.variants[0]) for word in words]
            utterance = Utterance(
                request.name, "", "learner", [w.text for w in words], phones=said, ratings={name: rating}
            )
            if fault := next(faults(utterance), None):
                raise InputError(f"{fault}.")
            variants, heard = [word.variants for word in words], scorer.listen(request.audio)
            if lesson := Lesson.of(utterance, variants, heard, [name], model.phones, model.config.leniency):
                return lesson
            raise InputError("no word of the text was heard in the recording. Correct the row, or remove it.")
        except InputError as error:
            raise InputError(f"{table}, line {line}: {error}") from error

    rows = zip(frame.index, requests_of(frame, table), ratings, strict=True)
    return with_assessor(model, name, list(map_on_cores(lesson_of, rows)))


def _rating(row: pd.Series, table: Path) -> Rating:
    def numbers(column: str, cell: str) -> list[float | None]:
        values = to_numbers(
            pd.Series(cell.split(), index=[row.name] * len(cell.split()), name=column, dtype=str), table
        )
        return [None if pd.isna(value) else float(value) for value in values]

    cells = {column: row[column] for column in _RATING_COLUMNS if row.get(column, "").lower() not in NO_VALUE}
    rating = Rating()
    for column, cell in cells.items():
        if column == "phone_scores":
            rating.phones = [numbers(column, word) for word in cell.split("|")]
        elif column.startswith("word_"):
            rating.words[column.removeprefix("word_")] = numbers(column, cell.replace("|", " "))
        else:
            rating.sentence[column] = float(to_numbers(pd.Series(cell, index=[row.name], name=column), table).iloc[0])
    return rating
