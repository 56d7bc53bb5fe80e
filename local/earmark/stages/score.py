"""Stage 8: results.tsv, and the summary that a run ends with."""

from pathlib import Path

import numpy as np

from earmark.corpus.ratings import assessors_of
from earmark.corpus.rejections import REJECTED, read_rejections
from earmark.corpus.tables import write_table
from earmark.corpus.utterance import Split
from earmark.features import store
from earmark.files import read_text, write_text
from earmark.report.summary import summary
from earmark.stages.aligned import phone_scores_of
from earmark.stages.job import Job
from earmark.stages.labelled import Labelled, read_labelled, reported_splits
from earmark.stages.predictions import read_predictions
from earmark.stages.scoreboard import Scoreboard
from earmark.stages.train import FAILED

_GOP_MODELS = {"gop": "fbank", "gop-encoder": "encoder"}
_SYNTHETIC = "The speech is synthetic and the assessors are simulated, so these figures say nothing of real learners."


def score(job: Job, data: Path, gop: Path, models: Path, out: Path) -> None:
    labelled = read_labelled(data, gop, job.settings.labels)
    board = Scoreboard(labelled, reported_splits(job.settings.labels))
    split, shown = board.splits[-1], labelled[board.splits[-1]]
    synthetic = any(utterance.synthetic for utterance in shown.utterances)
    notes = [_SYNTHETIC] if synthetic else []

    board.add_dummies()
    for name, folder in _GOP_MODELS.items():
        board.add_gop(name, {split: _gop_scores(gop / folder, split, part) for split, part in labelled.items()})
    for name in sorted(job.settings.train.models):
        if (models / name / FAILED).exists():
            notes.append(f"Failed: {read_text(models / name / FAILED)}")
        else:
            board.add_model(name, {split: read_predictions(models / name, split) for split in board.splits})
    board.add_assessors()
    board.results.add_means("reference", shown.assessors, "each")
    board.results.add_gains(list(job.settings.train.models), "gop", "kappa")

    frame = board.results.frame().assign(speech="synthetic" if synthetic else "real")
    write_table(out / "results.tsv", frame)
    if unscored := sorted(set(assessors_of(shown.utterances)) - set(frame.query("model == 'gop'").reference)):
        notes.append(f"No κ with {', '.join(unscored)}: that needs their phone ratings in both train and dev.")
    notes += [
        f"Scored on {split}: {len(shown.cuts):,} utterances, {len(shown.phones):,} phones and {len(shown.windows):,} "
        f"segments. {len(shown.windows.uncovered(len(shown.phones))):,} phones fit in no segment.",
        f"{len(read_rejections(data))} utterances were rejected before training ({data.name}/{REJECTED}).",
    ]
    write_text(out / "summary.md", summary(frame[frame.split == split], shown.assessors, notes))


def _gop_scores(folder: Path, split: Split, labelled: Labelled) -> np.ndarray:
    """Without canonical phones, two networks may choose different variants. Such phones are unrated, and get NaN."""
    scores = (phone_scores_of(cut) for cut in store.read_cuts(folder, split))
    pairs = zip(scores, labelled.utterances, labelled.alignments, strict=True)
    return np.concatenate([gop if u.phones else np.full(len(aligned.symbols), np.nan) for gop, u, aligned in pairs])
