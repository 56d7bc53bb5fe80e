"""`earmark audit`."""

from pathlib import Path

import click

from earmark.errors import InputError


@click.command()
@click.argument("ratings", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a summary.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the panel's sheet to this file.")
@click.option(
    "--out-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write everything here: the panel's sheet, one for each assessor, fair scores as CSV, and the JSON.",
)
@click.option("--pass-mark", metavar="MARK", help="List the candidates whose result would change under fair scores.")
@click.option("--scale", metavar="MARKS", help="The marks from worst to best: 1-5, or weak,fair,strong.")
@click.option("--item", metavar="COLUMNS", multiple=True, help="What was rated. Name several if it takes several.")
@click.option("--assessor", metavar="COLUMNS", multiple=True, help="Who rated it; or each assessor's own column.")
@click.option("--score", metavar="COLUMNS", multiple=True, help="The mark; or each criterion's own column.")
@click.option("--speaker", metavar="COLUMN", multiple=True, help="The candidate, who may have several items.")
@click.option("--criterion", metavar="COLUMN", multiple=True, help="Which criterion a row's mark is for.")
def audit(
    ratings: Path,
    as_json: bool,
    html: Path | None,
    out_dir: Path | None,
    pass_mark: str | None,
    scale: str | None,
    **columns: tuple[str, ...],
) -> None:
    """Find which assessors are harsh, on what, and toward whom.

    RATINGS is a recipe's work folder, or a table (CSV, TSV or xlsx) with a row for each rating, or with a column or a
    row for each assessor. Common headers are known, and the options name any others, parted by commas. Other columns
    are factors to test; date and order are tested for drift.
    """
    from earmark.audit import audit as audit_table
    from earmark.audit.folder import audit_work_folder
    from earmark.corpus.tables import read_table
    from earmark.io.files import guard_outputs, write_text
    from earmark.report.audit import OUTPUTS, PANEL_SHEET, panel_sheet, summary, write_audit

    outputs = [(out_dir / name, kind) for name, kind in OUTPUTS.items()] if out_dir else []
    guard_outputs(dict([*outputs, (html, PANEL_SHEET)]).items(), [ratings])
    if not ratings.is_dir():
        table = read_table(ratings, ("item", "assessor", "score"), free_form=True)
        result = audit_table(table, str(ratings), scale=scale, pass_mark=pass_mark, **columns)
    elif scale or any(columns.values()):
        raise InputError(f"{ratings} is a work folder, which has no columns or scale to name. Leave those options out.")
    else:
        result = audit_work_folder(ratings, pass_mark)
    for note in result.notes + [note for assessor in result.assessors for note in assessor.notes]:
        click.echo(note, err=True)
    source = ratings.resolve().name
    if out_dir:
        write_audit(result, out_dir, source)
    if html:
        write_text(html, panel_sheet(result, source))
    click.echo(result.to_json() if as_json else summary(result))
