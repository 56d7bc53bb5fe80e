import pytest

from earmark.scoring.request import read_requests


def requests(tmp_path, header, *rows):
    (table := tmp_path / "class.csv").write_text("\n".join([f"audio,text,{header}", *(f"a.wav,Hi,{r}" for r in rows)]))
    notes = []
    return read_requests(table, notes), notes


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Pupil Name", "Ann Lee"),
        ("Student ID,Student name", "7,Ann Lee"),
        ("Last name,First name", "Lee,Ann"),
        ("Name,Surname", "Ann,Lee"),
        ("Name,Surname", "Ann Lee,Lee"),
        ("Full name,Surname", "Ann Lee,Lee"),
    ],
)
def test_a_pupil_is_known_by_their_whole_name(tmp_path, header, row):
    assert requests(tmp_path, header, row)[0][0].speaker == "Ann Lee"


def test_ambiguous_dates_stay_as_typed_with_a_note(tmp_path):
    read, (note,) = requests(tmp_path, "Date recorded", "n/a", "01/02/2024")
    assert [request.date for request in read] == [None, "01/02/2024"]
    assert "line 3: date recorded '01/02/2024' is ambiguous" in note
    read, notes = requests(tmp_path, "Date", "13/02/2024", "01/02/2024")
    assert ([request.date for request in read], notes) == (["2024-02-13", "2024-02-01"], [])
