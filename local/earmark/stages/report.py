"""Stage 10: one page, which works offline, with the run's tables and the thesis's figures."""

from pathlib import Path

from earmark.asim import close_ups, figures
from earmark.console import log, progress
from earmark.corpus.phones import PhoneSet
from earmark.corpus.tables import read_own_table
from earmark.cuts.aligned import PHONES
from earmark.evaluation.confidence import UNTOUCHED
from earmark.evaluation.labelled import read_labelled, reported_splits
from earmark.io.files import read_text
from earmark.report import summary
from earmark.report.sections import PageSection, write_page
from earmark.stages.job import Job
from earmark.stages.posteriors import Networks
from earmark.stages.score import CLAIMS, NOTES, RESULTS
from earmark.stages.train import outcomes

_CLAIMS_LEAD = (
    "Each test is the mean over assessors, on segments unless it says otherwise. "
    "It holds or fails only if its whole interval does."
)


def report(job: Job, data: Path, posteriors: Path, gop: Path, models: Path, scores: Path, out: Path) -> None:
    settings, phones = job.settings, PhoneSet.read(data / PHONES)
    labelled, split = read_labelled(data, gop, settings.labels), reported_splits(settings.labels)[-1]
    finished, _ = outcomes(settings, models)
    first_seeds = [run for run in finished if run.folder == run.model]
    part, names = labelled[split], list(dict.fromkeys(run.model for run in finished))
    every_split = read_own_table(scores / RESULTS, text=["model", "reference"])
    results, assessors = every_split[every_split.split == split], part.assessors
    with_bias = {run.model for run in finished if run.asim and run.asim.has_bias_network}
    fullest_first = sorted(names, key=lambda name: name not in with_bias)
    chosen = close_ups.choose(part, phones, settings.labels)

    def about(model: str) -> PageSection:
        seeds = [run for run in finished if run.model == model]
        tags = summary.wrong_tag_table(results, model, assessors)
        return PageSection(
            model,
            [
                figures.training_curves(seeds, models),
                tags,
                *figures.logits(seeds[0], split, assessors, phones, models, out),
            ],
        )

    sections = [
        PageSection("The thesis's claims", [figures.claims_table(scores / CLAIMS)], _CLAIMS_LEAD),
        PageSection(
            "Accuracy",
            [
                *summary.headline_tables(results, [*names, UNTOUCHED], assessors),
                summary.pooling_table(results, names),
                *figures.f1_by_phone(labelled, split, first_seeds, phones, models, out),
            ],
        ),
        PageSection(
            "Assessors",
            [*summary.label_tables(every_split, split, assessors), *figures.agreement_by_phone(part, phones, out)],
        ),
        PageSection(
            "Speaker factors",
            [*figures.factor_classes(labelled["train"], finished), *summary.factor_tables(results, names, assessors)],
        ),
        PageSection("L_A and L_b", summary.bias_tables(results, names, assessors)),
        PageSection("Speakers in L_A and L_b", summary.speaker_tables(every_split, split, names)),
        PageSection("Each model", map(about, progress(fullest_first, "drawing"))),
        PageSection("Attention", close_ups.attention_pictures(chosen, first_seeds, models)),
        PageSection(
            "GOP", close_ups.gop_pictures(chosen, phones, Networks(posteriors, "fbank", settings).held_out_for)
        ),
    ]
    write_page(out / "index.html", [*read_text(scores / NOTES).splitlines(), summary.FOOTER], sections)
    log(f"The report is {out / 'index.html'}.")
