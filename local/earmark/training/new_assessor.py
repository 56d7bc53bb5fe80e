"""Teaching a model to mark as a new assessor does, from a table of recordings that they rated."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from earmark.corpus.marks import COLUMNS, Marks, has_marks
from earmark.corpus.tables import read_table
from earmark.corpus.utterance import Rating, Utterance
from earmark.corpus.validation import faults
from earmark.errors import InputError
from earmark.parallel import map_on_cores
from earmark.scoring.model import Model
from earmark.scoring.prompt import words_to_read
from earmark.scoring.request import Request, requests_of
from earmark.scoring.scorer import Scorer
from earmark.training.assessor_adaptation import with_new_assessor
from earmark.training.bundle import scorer_networks
from earmark.training.examples import RatedRecording
from earmark.training.fitting import one_view_each
from earmark.training.tensors import arrays_of

MAX_RECORDINGS = 2000  # they are fitted in one batch


def with_assessor(model: Model, name: str, recordings: Sequence[RatedRecording]) -> Model:
    """Each recording holds that assessor's marks alone. Every other answer of the model stays the same."""
    sentences = one_view_each(recordings)
    config = msgspec.structs.replace(model.config, assessors=[*model.config.assessors, name])
    members = [arrays_of(with_new_assessor(network, sentences)) for network in scorer_networks(model)]
    return model.with_scorers(config, members)


def adapt_to_assessor(scorer: Scorer, name: str, table: Path) -> Model:
    model = scorer.model
    if not name.strip() or name in model.config.assessors:
        raise InputError(f"Give the new assessor a name that is not one of {', '.join(model.config.assessors)}.")
    frame = read_table(table, ("audio", "text"))
    frame.columns = frame.columns.str.replace(" ", "_")
    if len(frame) > MAX_RECORDINGS:
        raise InputError(f"{table} has over {MAX_RECORDINGS} rows. Keep a sample; a few dozen are enough.")
    if not has_marks(frame):
        raise InputError(f"{table} has no ratings. Fill at least one of the columns {', '.join(COLUMNS)}.")
    marks = Marks(frame, table)

    def recording_of(row: tuple[int, Request]) -> RatedRecording:
        (line, request), rating = row, Rating()
        try:
            words = words_to_read(request.text, request.phones, scorer.lexicon, model.phones)
            said = [list(word.variants[0]) for word in words]
            utterance = Utterance(
                request.name, "", "learner", [w.text for w in words], phones=said, ratings={name: rating}
            )
            marks.add(line, rating, utterance)
            if rating.phones and not request.phones:
                raise InputError("phone_scores need the phones that were rated. Add a phones column.")
            if fault := next(faults(utterance), None):
                raise InputError(f"{fault}.")
            variants, acoustic = [word.variants for word in words], scorer.encode(request.audio)
            if recording := RatedRecording.of(
                utterance, variants, acoustic, [name], model.phones, model.config.penalties, model.config.features
            ):
                return recording
            raise InputError("no word of the text was heard in the recording. Correct the row, or remove it.")
        except InputError as error:
            raise InputError(f"{table}, line {line}: {error}") from error

    rows = zip(frame.index, requests_of(frame, table), strict=True)
    return with_assessor(model, name, list(map_on_cores(recording_of, rows)))
