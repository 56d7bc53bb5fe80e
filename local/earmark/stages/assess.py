"""Stage 11: every recording's scores and times, as `earmark score` would give them, but from the stored features."""

from itertools import chain, islice
from pathlib import Path

import msgspec
import pandas as pd
from lhotse import MonoCut

from earmark.asim.variants import SCORER
from earmark.console import log, progress
from earmark.corpus.tables import table_text
from earmark.corpus.utterance import SPLITS, Utterance
from earmark.cuts import store
from earmark.cuts.aligned import Language, utterance_of
from earmark.errors import InputError
from earmark.io.audio import read_audio
from earmark.io.files import read_text, writing
from earmark.io.kaldi import key_of
from earmark.parallel import map_on_cores
from earmark.report.assessment import as_json, remarks, write_grid
from earmark.scoring.model import Model
from earmark.scoring.results import Assessment, SentenceScores
from earmark.stages.job import Job
from earmark.stages.stored_scoring import assess_utterance
from earmark.stages.train import FAILED

_SENTENCE = ["id", "speaker", "split", "text", "status", *SentenceScores.__struct_fields__]
_WORD = ["id", "word", "start", "end", "verdict", "accuracy", "stress", "total", "why"]
_RECORDINGS_AT_ONCE = 200


def assess_all(job: Job, data: Path, features: Path, models: Path, out: Path) -> None:
    if SCORER not in job.settings.train.models:
        log(f"[train] models has no {SCORER}, so there is nothing to score the recordings with.")
        return
    if (models / SCORER / FAILED).exists():
        raise InputError(read_text(models / SCORER / FAILED))
    model, language = Model.load(models / SCORER), Language(data)

    def assessed(cut: MonoCut) -> tuple[Utterance, Assessment]:
        utterance = utterance_of(cut)
        samples = read_audio(audio) if (audio := Path(utterance.audio)).is_file() else None  # for pitch and stress
        acoustic = model.acoustic_output(cut.duration, store.load_all(cut), samples)
        return utterance, assess_utterance(model, language, utterance, acoustic, force=False)

    cuts = chain.from_iterable(store.iter_cuts(features, split) for split in SPLITS)
    results = iter(progress(map_on_cores(assessed, cuts), "scoring"))
    with (
        writing(out / "assessments.jsonl") as lines,
        writing(out / "sentences.tsv") as sentences,
        writing(out / "words.tsv") as words,
    ):
        while batch := list(islice(results, _RECORDINGS_AT_ONCE)):
            sentences.write(table_text(_sentence_table(batch), "\t", header=not lines.tell()))
            words.write(table_text(_word_table([result for _, result in batch]), "\t", header=not lines.tell()))
            for _, result in batch:
                lines.write(as_json(result, times_only=False) + "\n")
                if result.status == "ok":
                    write_grid(out / "textgrids" / f"{key_of(result.id)}.TextGrid", result)
    log(f"Every recording's scores and times are in {out}.")


def _sentence_table(batch: list[tuple[Utterance, Assessment]]) -> pd.DataFrame:
    rows = [
        {"id": u.id, "speaker": u.speaker, "split": u.split, "text": result.text, "status": result.status}
        | (msgspec.structs.asdict(result.scores) if result.scores else {})
        for u, result in batch
    ]
    return pd.DataFrame(rows, columns=_SENTENCE)


def _word_table(results: list[Assessment]) -> pd.DataFrame:
    rows = [msgspec.structs.asdict(word) | {"id": r.id, "why": remarks(word)} for r in results for word in r.words]
    return pd.DataFrame(rows, columns=_WORD)
