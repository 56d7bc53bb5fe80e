"""Teaching a model to mark as a new assessor does, from a table of recordings that they rated."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import pandas as pd

from earmark.corpus.lexicon import fold
from earmark.corpus.mark_sheets import read_sheet
from earmark.corpus.marks import COLUMNS, Marks
from earmark.corpus.scales import Scale, is_mark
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
_SCALE_OPTIONS = {"phone": "--phone-scale", "word": "--scale or --word-scale", "sentence": "--scale"}


def with_assessor(model: Model, name: str, recordings: Sequence[RatedRecording]) -> Model:
    """Each recording holds that assessor's marks alone. Every other answer of the model stays the same."""
    sentences = one_view_each(recordings)
    config = msgspec.structs.replace(model.config, assessors=[*model.config.assessors, name])
    members = [arrays_of(with_new_assessor(network, sentences)) for network in scorer_networks(model)]
    return model.with_scorers(config, members)


def adapt_to_assessor(scorer: Scorer, name: str, table: Path, scales: Mapping[str, Scale]) -> Model:
    model = scorer.model
    if not name.strip() or name in model.config.assessors:
        raise InputError(f"Give the new assessor a name that is not one of {', '.join(model.config.assessors)}.")
    everyone = read_sheet(table, list(scales.values()))
    if missing := [column for column in ("audio", "text") if column not in everyone]:
        raise InputError(f"{table} has no column named {' or '.join(missing)}. It needs both audio and text.")
    marks = Marks({table: everyone}, scales, _SCALE_OPTIONS, assume_own=True)
    frame = _rows_of(name, everyone, table)
    if len(frame) > MAX_RECORDINGS:
        raise InputError(f"{table} has over {MAX_RECORDINGS} rows. Keep a sample; a few dozen are enough.")

    def recording_of(row: tuple[int, dict[str, str], Request]) -> RatedRecording:
        (line, cells, request), rating = row, Rating()
        try:
            words = words_to_read(request.text or "", request.phones, scorer.lexicon, model.phones)
            said = [list(word.variants[0]) for word in words]
            utterance = Utterance(
                request.name, "", "learner", [w.text for w in words], phones=said, ratings={name: rating}
            )
            marks.add(table, cells, rating, utterance)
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

    rows = zip(frame.index, frame.to_dict("records"), requests_of(frame, table), strict=True)
    return with_assessor(model, name, list(map_on_cores(recording_of, rows)))


def _rows_of(name: str, frame: pd.DataFrame, table: Path) -> pd.DataFrame:
    """Those with that assessor's marks. A table of one assessor's may call them anything."""
    frame = frame[frame.filter(COLUMNS).apply(is_mark).any(axis="columns")]
    if frame.empty:
        raise InputError(f"{table} has no ratings. Fill at least one of the columns {', '.join(COLUMNS)}.")
    if "assessor" not in frame or (names := frame["assessor"].map(fold)).nunique() == 1:
        return frame
    if not (own := names == fold(name)).any():
        raise InputError(f"{table} has no marks by {name}. Name one of {', '.join(frame['assessor'].unique()[:20])}.")
    return frame[own]
