"""`earmark audit`."""

from pathlib import Path

import click


@click.command()
@click.argument("ratings", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a summary.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the panel's sheet to this file.")
@click.option(
    "--out-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write everything here: the panel's sheet, one for each assessor, fair scores as CSV, and the JSON.",
)
def audit(ratings: Path, as_json: bool, html: Path | None, out_dir: Path | None) -> None:
    """Find which assessors are harsh, on what, and toward whom.

    RATINGS is a recipe's work folder, or a table (CSV, TSV or xlsx) with the columns item, assessor, score (higher is
    better) and optionally speaker. Other columns are factors to test; date and order are tested for drift.
    """
    from earmark.audit import audit as audit_table
    from earmark.audit.design import REQUIRED
    from earmark.corpus.tables import read_table
    from earmark.io.files import write_text
    from earmark.report.audit import panel_sheet, summary, write_audit

    if ratings.is_dir():
        from earmark.audit.folder import audit_work_folder

        result = audit_work_folder(ratings)
    else:
        result = audit_table(read_table(ratings, REQUIRED), str(ratings))
    for note in result.notes + [note for assessor in result.assessors for note in assessor.notes]:
        click.echo(note, err=True)
    if html:
        write_text(html, panel_sheet(result))
    if out_dir:
        write_audit(result, out_dir)
    click.echo(result.to_json() if as_json else summary(result))
