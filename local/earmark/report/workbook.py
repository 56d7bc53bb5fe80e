"""A class's gradebook, as an xlsx workbook."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from earmark.corpus.utterance import BEST_SCORE
from earmark.feedback.averages import Averages
from earmark.feedback.gradebook import SOUNDS_TO_PRACTISE, Gradebook, Pupil
from earmark.feedback.meanings import SCALE, SENTENCE_SCORES
from earmark.feedback.tallies import Tally
from earmark.report import class_words as words
from earmark.report.sheets import Cell, Column, Sheet, workbook
from earmark.scoring.results import Assessment

_PUPIL, _PACE = Column("Pupil", width=22), Column(words.PACE, "count", 14)
_SCORES = [
    Column(meaning.heading, "share" if meaning.best == 1 else "score", 13 if meaning.best == 1 else 10)
    for meaning in SENTENCE_SCORES.values()
]
_SOUND = [Column("Sound", width=28), Column("Slips", "count", 9), Column("Tries", "count", 9)]
_SOUND += [Column("It often", width=24), Column("Slipped in", width=36), Column("How to make it", width=52)]
_TOTAL_COLOURS = {  # fixed, so that the weakest of a good class is not shown in red
    "type": "3_color_scale",
    **{"min_type": "num", "min_value": 4, "min_color": "#f4b8ad"},
    **{"mid_type": "num", "mid_value": 7, "mid_color": "#fdf3d0"},
    **{"max_type": "num", "max_value": 9, "max_color": "#c4e5d0"},
}


def write_workbook(path: Path, book: Gradebook) -> None:
    with workbook(path) as file:
        _pupils(Sheet(file, "Pupils"), book)
        _recordings(Sheet(file, "Recordings"), book)
        _sounds(Sheet(file, "Sounds to practise"), book)
        _class(Sheet(file, "Class"), book)
        if book.by_date:
            _progress(sheet := Sheet(file, "Progress"), book, _SCORES[0], lambda averages: averages.total)
            _colour_totals(sheet, 1, len(book.by_date))
            _progress(Sheet(file, "Progress in pace"), book, _PACE, lambda averages: averages.pace)


def _pupils(sheet: Sheet, book: Gradebook) -> None:
    def row(pupil: Pupil) -> list[Cell]:
        sounds = [tally.label for tally in pupil.to_practise] or [pupil.why_no_sound]
        sounds += [""] * (SOUNDS_TO_PRACTISE - len(sounds))
        own = pupil.averages
        return [pupil.name, own.scored, own.unscored, *own.scores.values(), own.pace, pupil.change, *sounds]

    columns = [_PUPIL, Column("Recordings scored", "count", 10), Column("Not scored", "count", 7), *_SCORES, _PACE]
    columns += [Column(words.CHANGE, "change", 10)]
    columns += [Column(f"Sound to practise {number + 1}", width=26) for number in range(SOUNDS_TO_PRACTISE)]
    _marked_table(sheet, book, columns, list(map(row, book.pupils)))


def _recordings(sheet: Sheet, book: Gradebook) -> None:
    def row(result: Assessment) -> list[Cell]:
        own = Averages.of([result])
        missed = [
            ", ".join(word.word for word in result.words if word.verdict == verdict)
            for verdict in ("mispronounced", "omitted")
        ]
        about: list[Cell] = [result.speaker, _as_date(result.date), result.id, words.status_of(result.status)]
        text = f"(free speech) {result.text}" if result.transcribed else result.text
        return [*about, *own.scores.values(), own.pace, text, *missed, result.message]

    columns = [_PUPIL, Column("Date", "date"), Column("Recording", width=24), Column("Status", width=18), *_SCORES]
    columns += [_PACE, Column("Text", width=60), Column("Words with a wrong sound", width=30)]
    columns += [Column("Words not heard", width=24), Column("Note", width=60)]
    _marked_table(sheet, book, columns, list(map(row, book.results)))


def _marked_table(sheet: Sheet, book: Gradebook, columns: Sequence[Column], rows: Sequence[list[Cell]]) -> None:
    """One assessor's marks say so on every row, so that they still do when a row is copied elsewhere."""
    if book.assessor is not None:
        columns = [*columns, Column("Marked by", width=22)]
        rows = [[*row, f"One assessor: {book.assessor}"] for row in rows]
    sheet.lone_table(columns, rows)
    _colour_totals(sheet, place := columns.index(_SCORES[0]), place)


def _sounds(sheet: Sheet, book: Gradebook) -> None:
    rows: list[list[Cell]] = [
        [pupil.name, rank, *_about(tally), pupil.lately(tally)]
        for pupil in book.pupils
        for rank, tally in enumerate(pupil.to_practise, 1)
    ]
    sheet.lone_table([_PUPIL, Column("Rank", "count", 8), *_SOUND, Column("Slips on the latest date", width=14)], rows)


def _about(tally: Tally) -> list[Cell]:
    return [tally.label, tally.slips, len(tally.tries), tally.habit, ", ".join(tally.words), tally.tip]


def _class(sheet: Sheet, book: Gradebook) -> None:
    columns = [*_SOUND[:3], Column("Pupils to practise it", width=40), *_SOUND[3:]]
    sheet.set_widths(columns)
    sheet.cells.hide_gridlines(2)

    def section(title: str, *paragraphs: str) -> None:
        sheet.title(title)
        for text in paragraphs:
            sheet.paragraph(text, columns[:-2])

    section("The class", words.headline(book), *words.marking(book), *book.notes, *words.class_means(book))
    section("Common problems: sounds", *[words.NO_COMMON_SOUND] * (not book.common_sounds))
    if book.common_sounds:
        rows = [(_about(tally), words.who(pupils)) for tally, pupils in book.common_sounds]
        sheet.table(columns, [[*about[:3], names, *about[3:]] for about, names in rows])
    section("Common problems: words", *[words.NO_HARD_WORD] * (not book.hard_words))
    if book.hard_words:
        headings = "Word", "Missed by", "Read by", "Pupils who missed it"
        sheet.table(
            [column._replace(heading=heading) for column, heading in zip(columns, headings, strict=False)],
            [
                [f"{word} /{ipa}/" if ipa else word, len(names), readers, ", ".join(names)]
                for word, ipa, names, readers in book.hard_words
            ],
        )
    section("What the figures mean", *(f"{term}: {meaning}." for term, meaning in words.TERMS.items()), SCALE)
    if book.by_date:
        section("Progress", words.PROGRESS)


def _progress(sheet: Sheet, book: Gradebook, measure: Column, value: Callable[[Averages], float | None]) -> None:
    """A row for each pupil, and a column for each date. The class's row is apart, so that sorting leaves it be."""
    dates, heading = list(book.by_date), str(measure.heading).lower()
    columns = [_PUPIL._replace(heading=f"Pupil, and {heading} by date")]
    columns += [Column(_as_date(label) or "", measure.style) for label in dates]

    def row(group: Pupil | Gradebook) -> list[Cell]:
        return [group.name, *(value(group.by_date[label]) if label in group.by_date else None for label in dates)]

    sheet.lone_table(columns, map(row, book.pupils))
    sheet.row += 1
    sheet.rows(columns, [row(book)])
    if len(dates) > 1:
        _chart(sheet, len(dates), f"{book.name}: {heading}", BEST_SCORE if measure in _SCORES else None)


def _chart(sheet: Sheet, dates: int, title: str, best: float | None) -> None:
    """Of the sheet's last row."""
    name, last = sheet.cells.name, sheet.row - 1
    chart = sheet.book.add_chart({"type": "line"})
    line = {"line": {"color": "#1f5f9e"}, "marker": {"type": "circle", "fill": {"color": "#1f5f9e"}}}
    chart.add_series({"categories": [name, 0, 1, 0, dates], "values": [name, last, 1, last, dates]} | line)
    chart.set_title({"name": title, "name_font": {"size": 12}})
    chart.set_x_axis({"num_format": "yyyy-mm-dd", "text_axis": True})
    grid = {"visible": True, "line": {"color": "#e2e0da"}}
    chart.set_y_axis({"min": 0, "max": best, "num_format": "0", "major_gridlines": grid})
    chart.set_legend({"none": True})
    sheet.cells.insert_chart(sheet.row + 1, 1, chart, {"x_scale": 1.3, "description": title})


def _colour_totals(sheet: Sheet, first: int, last: int) -> None:
    sheet.cells.conditional_format(1, first, sheet.row - 1, last, dict(_TOTAL_COLOURS))


def _as_date(label: str | None) -> date | str | None:
    with suppress(ValueError):
        if label and (day := date.fromisoformat(label)).isoformat() == label and day.year > 1900:
            return day
    return label
