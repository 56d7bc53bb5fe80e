import pytest
from click.testing import CliRunner

from earmark.cli.main import earmark
from earmark.errors import InputError
from earmark.io.files import PAGE, TEXTGRID, guard_outputs
from earmark.io.textgrid import write_textgrid
from earmark.report.pages import render

TIER = [(0.1, 0.5, "hi")]


def test_only_earlier_outputs_of_the_same_kind_are_replaced(tmp_path):
    (page := tmp_path / "a.html").write_text(render("base.html"))
    write_textgrid(grid := tmp_path / "a.TextGrid", 1, {"words": TIER, "phones": TIER})
    (empty := tmp_path / "empty").touch()
    guard_outputs(
        [(page, PAGE), (grid, TEXTGRID), (empty, PAGE), (tmp_path / "new/a.html", PAGE), (None, PAGE)], [None]
    )

    (homepage := tmp_path / "index.html").write_text("<!doctype html><title>My class</title>")
    write_textgrid(notes := tmp_path / "b.TextGrid", 1, {"words": TIER, "phones": TIER, "my notes": TIER})
    for output in [(page, TEXTGRID), (grid, PAGE), (homepage, PAGE), (notes, TEXTGRID), (tmp_path, PAGE)]:
        with pytest.raises(InputError, match="is not earmark's own"):
            guard_outputs([output])


def test_an_input_is_known_under_another_name(tmp_path):
    (source := tmp_path / "source").touch()
    (link := tmp_path / "link").hardlink_to(source)
    with pytest.raises(InputError, match="link is an input"):
        guard_outputs([(link, PAGE)], [str(source)])


def test_two_outputs_do_not_share_a_name(tmp_path):
    with pytest.raises(InputError, match="two outputs"):
        guard_outputs([(tmp_path / "out", PAGE), (tmp_path / "x/../out", TEXTGRID)])


@pytest.mark.parametrize(
    "command",
    [
        "compare --html a.wav b.wav hello",
        "score a.wav hello --html a.wav",
        "score --html b.wav a.wav hello",
        "align a.wav hello --textgrid a.wav",
        "score --list list.csv --html list.csv",
        "align --list list.csv --textgrid .",
    ],
)
def test_slips_cost_no_file(command, tmp_path, monkeypatch):
    files = {"a.wav": "RIFF", "b.wav": "RIFF", "a.TextGrid": "my notes", "list.csv": "audio,text\na.wav,hello\n"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="was not written over"):
        CliRunner().invoke(earmark, command, catch_exceptions=False)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_an_output_that_cannot_be_written_is_refused_and_leaves_nothing(tmp_path):
    (file := tmp_path / "file").touch()
    for path in (file / "a.html", file / "deeper/a.html", tmp_path / f"{'a' * 250}.html"):
        with pytest.raises(InputError, match="cannot be written"):
            guard_outputs([(path, PAGE)])
    guard_outputs([(tmp_path / "new/a.html", PAGE)])
    assert list(tmp_path.iterdir()) == [file]
