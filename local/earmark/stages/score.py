"""Stage 8: results.tsv, the verdicts on the thesis's claims, and the summary that a run ends with."""

from itertools import groupby
from pathlib import Path

import numpy as np

from earmark.asim.claims import judge_claims
from earmark.asim.scoreboard import AsimScoreboard, without_factors
from earmark.asim.variants import SCORER
from earmark.console import progress
from earmark.corpus.leaks import Familiar
from earmark.corpus.ratings import assessors_of
from earmark.corpus.rejections import REJECTED, read_rejections
from earmark.corpus.tables import write_table
from earmark.corpus.utterance import Split
from earmark.cuts import store
from earmark.cuts.aligned import phone_scores_of
from earmark.evaluation.confidence import UNTOUCHED, held_out_notes, refit_notes, sample_size_note
from earmark.evaluation.labelled import Labelled, read_labelled, reported_splits
from earmark.evaluation.results import Results
from earmark.io.files import read_text, write_text
from earmark.report.summary import summary
from earmark.stages.job import Job
from earmark.stages.train import FAILED, outcomes

RESULTS, CLAIMS, NOTES = "results.tsv", "claims.tsv", "notes.txt"
_GOP_MODELS = {"gop": "fbank", "gop-encoder": "encoder"}
_SYNTHETIC = "The speech is synthetic and the assessors are simulated, so these figures say nothing of real learners."


def score(job: Job, data: Path, gop: Path, models: Path, out: Path) -> None:
    labelled = read_labelled(data, gop, job.settings.labels)
    board = AsimScoreboard(labelled, reported_splits(job.settings.labels))
    split, shown = board.splits[-1], labelled[board.splits[-1]]
    finished, failed = outcomes(job.settings, models)
    names = sorted({run.model for run in finished})

    results = board.dummies()
    for name, folder in _GOP_MODELS.items():
        results |= board.gop(name, {split: _gop_scores(gop / folder, split, part) for split, part in labelled.items()})
    for name, seeds in groupby(progress(sorted(finished, key=lambda run: run.model), "scoring"), lambda run: run.model):
        results |= Results.over_seeds(name, {run.seed: board.measure(run, models / run.folder) for run in seeds})
    for run, plain in without_factors(finished):
        results |= board.mcnemar(run.model, *(board.read(models / one.folder) for one in (run, plain)))
        results.add_gains([run.model], plain.model, "kappa", "no-factors")
    if SCORER in names and (untouched := models / SCORER / UNTOUCHED).exists():
        results |= board.scores(UNTOUCHED, board.read(untouched))
        results.add_gains([SCORER], UNTOUCHED, "pcc", "untouched")
    results |= board.labels()
    results.add_gains([run.model for run in finished], "gop", "kappa")
    results.add_means("reference", shown.assessors, "each")

    synthetic = any(utterance.synthetic for utterance in shown.utterances)
    frame, claims = results.frame().assign(speech="synthetic" if synthetic else "real"), judge_claims(results, split)
    notes = [_SYNTHETIC] * synthetic + [f"Failed: {read_text(models / run.folder / FAILED)}" for run in failed]
    speakers = len({utterance.speaker for utterance in shown.utterances if utterance.ratings})
    notes += [
        *held_out_notes(labelled, Familiar.read(data)),
        *sample_size_note(speakers),
        *refit_notes(results, speakers),
    ]
    if frame.empty and not shown.withheld:
        notes.append("There are no ratings to evaluate against.")
    unscored = sorted(set(assessors_of(shown.utterances)) - set(frame.query("model == 'gop'").reference))
    if unscored and not np.isnan(shown.phone_errors).all():
        notes.append(f"No κ with {', '.join(unscored)}: that needs their phone ratings in both train and dev.")
    notes += [
        f"Scored on {split}: {len(shown.cuts):,} utterances, {len(shown.phones):,} phones and {len(shown.windows):,} "
        f"segments. {len(shown.windows.uncovered(len(shown.phones))):,} phones fit in no segment.",
        f"{len(read_rejections(data))} utterances were rejected before training ({data.name}/{REJECTED}).",
    ]
    write_table(out / RESULTS, frame)
    write_table(out / CLAIMS, claims)
    write_text(out / NOTES, "\n".join(notes))
    write_text(out / "summary.md", summary(frame[frame.split == split], [*names, UNTOUCHED], shown.assessors, notes))


def _gop_scores(folder: Path, split: Split, labelled: Labelled) -> np.ndarray:
    """Without canonical phones, two networks may choose different variants. Such phones are unrated, and get NaN."""
    scores = (phone_scores_of(cut) for cut in store.read_cuts(folder, split))
    pairs = zip(scores, labelled.utterances, labelled.alignments, strict=True)
    return np.concatenate([gop if u.phones else np.full(len(aligned.symbols), np.nan) for gop, u, aligned in pairs])
