from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from earmark.corpus import tables
from earmark.corpus.tables import read_table, to_dates, to_numbers, write_table
from earmark.errors import InputError

EXPECTED = {"audio": ["007", "NA"], "text": ['Well, say "hi"', ""]}


def read(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, ["audio", "text"])


def column(*cells):
    return pd.Series(cells, index=range(2, len(cells) + 2), name="x", dtype=str)


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ('audio,text\n007,"Well, say ""hi"""\nNA,\n', [2, 3]),
        ('\ufeffAudio; TEXT \r\n007;Well, say "hi"\r\nNA', [2, 3]),
        ('Clips, week 1\n\naudio\ttext\n\t\n 007 \tWell, say "hi"\n\nNA\t\n', [5, 7]),
        ('sep=,\r,"audio", "text",\r,007, "Well, say ""hi""",\r,NA,,\r', [3, 4]),
    ],
)
def test_spellings_of_one_table_agree(tmp_path, content, lines):
    table = read(tmp_path, content)
    assert table.to_dict("list") == EXPECTED
    assert list(table.index) == lines


def test_workbook_is_read_from_the_sheet_that_has_the_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Clips")
    for row in [[], ["Title"], ["Audio", "Text", "n"], ["007", 'Well, say "hi"', 2], [], ["NA", None, 1.5]]:
        sheet.append(row)
    book.save(path := tmp_path / "table.xlsx")
    table = read_table(path, ["audio", "text"])
    assert table.to_dict("list") == EXPECTED | {"n": ["2", "1.5"]}
    assert list(table.index) == [4, 6]
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="several sheets"):
        read_table(path, ["audio", "text"])


def test_stray_quotes_in_tsv_are_text(tmp_path):
    table = read(tmp_path, 'audio\ttext\na\t"Stop\nb\tnow"\nc\t"Hi," she said\nd\t"a ""b"""\n')
    assert list(table["text"]) == ['"Stop', 'now"', '"Hi," she said', 'a "b"']


@pytest.mark.parametrize("cell", ["one\ntwo", "I think so.\nWell, maybe not.", "It cost\n1,250 yen", "a,b\nc\n\nd,e"])
def test_cell_of_several_lines_is_read_and_keeps_later_line_numbers(tmp_path, cell):
    table = read(tmp_path, f'audio,text\na,"{cell}"\nb,three\n')
    assert table["text"].to_dict() == {2: cell, 3 + cell.count("\n"): "three"}


def test_spaces_after_every_comma_and_a_repeated_header_are_harmless(tmp_path):
    table = read(tmp_path, 'audio,text,id\na, Well, x\naudio,text,id\nb,"Well, no", y\n')
    assert table.to_numpy().tolist() == [["a", "Well", "x"], ["b", "Well, no", "y"]]


def test_a_padded_cell_is_not_half_a_sentence(tmp_path):
    table = read(tmp_path, "audio,text,who\na,Hello, Ann \nb,Hello, Bo\nc,Hello,Bo\n")
    assert list(table["who"]) == ["Ann", "Bo", "Bo"]


def workbook(tmp_path, merges=(), cells=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for merge in merges:
        sheet.merge_cells(merge)
    for place in cells:
        sheet[place] = "stray"
    book.save(tmp_path / "table.xlsx")
    return read_table(tmp_path / "table.xlsx", ["audio", "text"])


def test_a_merged_cell_stands_for_all_that_it_covers(tmp_path):
    rows = [["Title"], ["audio", "text", "n"], ["a", "hi", 1], ["b"], ["c", None, 2], ["d", "x"], ["A caption"]]
    table = workbook(tmp_path, ["A1:C1", "B3:B5", "C3:C4", "B6:C6", "A7:C7"], marks=rows)
    expected = [["a", "hi", "1"], ["b", "hi", "1"], ["c", "hi", "2"], ["d", "x", "x"], ["A caption", "", ""]]
    assert table.to_numpy().tolist() == expected


def test_far_cells_and_other_sheets_are_passed_over_aloud(tmp_path, capsys):
    rows = [["audio", "text", "date"], ["a", "hi", datetime(2024, 1, 31)]]
    table = workbook(tmp_path, cells=["XFD1048576"], notes=[["Read me"]], marks=rows)
    assert table.to_numpy().tolist() == [["a", "hi", "2024-01-31"]]
    said = capsys.readouterr().err
    assert "line 1048576" in said
    assert "'notes' is not read" in said


def test_more_of_the_table_under_a_misspelt_header_is_not_dropped(tmp_path):
    with pytest.raises(InputError, match=r"'June' looks like .* no column named text"):
        workbook(tmp_path, May=[["id", "audio", "text"], [1, 2, 3]], June=[["id", "audio", "txet"], [4, 5, 6]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('audio,text\na,"Stop\nb,now\n', "line 2: a quote"),
        ('audio,text\nz,ok\na,"Stop\nb,now"\nc,ok\n', "line 3: a quote"),
        ("audio,text\na,Well, hello\n", "line 2 has more cells"),
        ("audio,text,id\na,Well, hello\n", "line 2: 'Well, hello' is split"),
        ("audio;words\na;b\n", "no column named text"),
        ("audio,text,Text\n", "two columns are named 'text'"),
        ("\n\n", "is empty"),
        ("audio,text\na,é".encode("cp1252"), "not UTF-8"),
        ("audio,text".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_unreadable_files_name_the_cause(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Cannot read"):
        read_table(tmp_path / "absent.csv", ["a"])
    (tmp_path / "text.xlsx").write_text("a,b")
    with pytest.raises(InputError, match="not a readable xlsx"):
        read_table(tmp_path / "text.xlsx", ["a"])
    monkeypatch.setattr(tables, "MAX_TEXT_BYTES", 5)
    with pytest.raises(InputError, match="larger than the limit"):
        read(tmp_path, "audio,text\n")


def test_numbers():
    numbers = to_numbers(column("1,5", "", "−2", "N/A", "1,250", "0.5"), "f")
    assert numbers.dropna().to_dict() == {2: 1.5, 4: -2, 6: 1.25, 7: 0.5}
    assert to_numbers(column("", ""), "f").isna().all()


@pytest.mark.parametrize("cells", [("1", "1,234"), ("1,5", "1.234"), ("1", "good"), ("1", "inf")])
def test_unclear_numbers_are_refused_with_their_line(cells):
    with pytest.raises(InputError, match=f"f, line 3: x '{cells[1]}'"):
        to_numbers(column(*cells), "f")


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-02-01", "2024-03-13 00:00:00"),
        ("01/02/2024", "13/03/2024"),
        ("2/1/24", "3/13/24"),
        ("24/02/01", "24/03/13"),
        ("01-02-24", "13-03-24 00:00"),
        ("01.02.24", "13.03.24"),
        ("01.02.2024", "2024-03-13"),
        ("1 Feb 2024", "March 13, 2024"),
    ],
)
def test_dates(cells):
    dates = to_dates(column(*cells, ""), "f")
    assert list(dates[:2]) == [pd.Timestamp(2024, 2, 1), pd.Timestamp(2024, 3, 13)]
    assert pd.isna(dates[4])


@pytest.mark.parametrize(
    "cells", [("01/02/2024",), ("13/02/2024", "02/13/2024"), ("24/01/15",), ("31/31/24",), ("soon",)]
)
def test_unclear_dates_are_refused(cells):
    with pytest.raises(InputError, match="line 2"):
        to_dates(column(*cells), "f")


def test_written_names_are_not_formulas(tmp_path):
    frame = pd.DataFrame({"name": ["=1+1", "@x", "ok"], "=n": [-1.5, 2, 3]})
    write_table(tmp_path / "t.tsv", frame)
    assert (tmp_path / "t.tsv").read_text() == "name\t'=n\n'=1+1\t-1.5\n'@x\t2.0\nok\t3.0\n"
    assert frame["name"][0] == "=1+1"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("corner", ["Pupil", ""])
def test_a_free_form_table_starts_at_its_first_full_row(tmp_path, suffix, corner):
    rows = [["Orals, June"], ["Room", "4"], [], [corner, "McKay", "Ó Sé", "Li"], ["7", "1,5", "2", "3"], ["8", "", "2"]]
    sheet, path = pd.DataFrame([(row + [""] * 4)[:4] for row in rows]), tmp_path / f"marks{suffix}"
    if suffix == ".csv":
        sheet.to_csv(path, sep=";", header=False, index=False)
    else:
        sheet.to_excel(path, header=False, index=False)
    table = read_table(path, ["item"], free_form=True)
    assert (list(table), list(table.index)) == ([corner or "column 1", "McKay", "Ó Sé", "Li"], [5, 6])
