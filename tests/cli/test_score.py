import json
import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from praatio.textgrid import openTextgrid

from earmark.cli.main import earmark

TEXT = "Those boys, alas, lose his keys"


@pytest.fixture(scope="module")
def clip(say, tmp_path_factory):
    soundfile.write(
        path := tmp_path_factory.mktemp("clips") / "clip 1.flac", np.pad(say(TEXT.replace(",", "")), 4000), 16000
    )
    return path


def run(*arguments):
    return CliRunner().invoke(earmark, list(map(str, arguments)), catch_exceptions=False)


def test_json_textgrid_and_page(clip, tmp_path):
    done = run("score", clip, TEXT, "--json", "--textgrid", tmp_path / "a.TextGrid", "--html", tmp_path / "a.html")
    result = json.loads(done.stdout)
    assert done.exit_code == 0
    assert (result["id"], result["text"], result["status"], result["message"]) == ("clip 1", TEXT, "ok", None)
    assert list(result["scores"]) == ["accuracy", "fluency", "prosody", "completeness", "total"]
    word = result["words"][0]
    assert word.keys() >= {"word", "start", "end", "verdict", "guessed", "accuracy", "stress", "total", "advice"}
    phone = word["phones"][0]
    assert phone.keys() >= {"phone", "start", "end", "score", "match", "gop", "verdict", "heard", "assessors"}
    assert (word["ipa"], phone["ipa"], phone["letters"]) == ("ðoʊz", "ð", [0, 2])
    assert phone["candidates"][0] == {"phone": "DH", "ipa": "ð", "probability": phone["match"]}
    grid = openTextgrid(str(tmp_path / "a.TextGrid"), includeEmptyIntervals=False)
    assert tuple(grid.getTier("words").entries[0]) == (word["start"], word["end"], "Those")
    page = (tmp_path / "a.html").read_text()
    assert "data:audio/mpeg" in page
    assert "http" not in page.replace(page[page.index("data:audio") : page.index("</audio>")], "")


def test_align_gives_times_only(clip):
    word = json.loads(run("align", clip, TEXT, "--json").stdout)["words"][1]
    assert list(word) == ["word", "start", "end", "guessed", "phones"]
    assert [list(phone) for phone in word["phones"]] == [["phone", "start", "end"]] * 3
    assert "boys" in run("align", clip, TEXT).stdout


def test_align_lists_a_take_that_is_not_scored(clip, tmp_path):
    samples = soundfile.read(clip)[0]
    soundfile.write(twice := tmp_path / "twice.wav", np.tile(samples, 2), 16000)
    words = json.loads(run("align", twice, TEXT, "--json").stdout)["words"]
    takes = {(word.get("verdict"), word["start"] > len(samples) / 16000) for word in words}
    assert takes in ({("inserted", False), (None, True)}, {("inserted", True), (None, False)})
    assert sum("verdict" not in word for word in words) == 6


def test_an_accent_sets_the_phones_that_are_expected(clip):
    def first_word(*options):
        result = json.loads(run("align", clip, "Car boys alas lose his keys", "--json", "--force", *options).stdout)
        return [phone["phone"] for phone in next(word for word in result["words"] if word["word"])["phones"]]

    assert (first_word("--accent", "us"), first_word("--accent", "UK")) == (["K", "AA", "R"], ["K", "AA"])


def test_the_quick_aligner_is_near_the_careful_one_and_refuses_another_text(clip):
    def times(*command):
        words = json.loads(run(*command, clip, TEXT, "--json").stdout)["words"]
        return np.array([(word["start"], word["end"]) for word in words if word["word"]])

    assert times("align", "--careful").tolist() == times("score").tolist()
    assert 0 < abs(times("align") - times("score")).mean() < 0.025
    assert json.loads(run("align", clip, "We met in the park at night", "--json").stdout)["status"] == "mismatch"


def test_a_bad_row_fails_alone_and_users_text_stays_text(clip, tmp_path):
    (table := clip.parent / "list.csv").write_text(
        "Monday's class\n\nID;Audio;Text;Phones\n"
        f"<script>[red];{clip.name};{TEXT};\n"
        f"lost;nowhere.wav;{TEXT};\n"
        f"foreign;{clip.name};你好;\n"
        f"miscounted;{clip.name};{TEXT};DH OW Z\n"
        f"fixed;{clip};{TEXT};DH OW1 S | b oy z | AH L AE S | L UW Z | HH IH Z | K IY Z\n"
    )
    done = run("score", "--list", table, "--json", "--html", tmp_path / "a.html", "--textgrid", tmp_path / "grids")
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.exit_code == 1
    assert [result["status"] for result in results] == ["ok", "error", "error", "error", "ok"]
    assert "nowhere.wav" in done.stderr
    assert [phone["phone"] for phone in results[-1]["words"][0]["phones"]] == ["DH", "OW", "S"]
    assert "&lt;script&gt;[red]" in (tmp_path / "a.html").read_text()
    assert len(list((tmp_path / "grids").iterdir())) == 2
    assert "<script>[red]" in run("score", "--list", table).stdout


def test_a_new_assessor_marks_as_they_did(clip, tmp_path):
    phones, marks = (
        "DH OW Z | B OY Z | AH L AE S | L UW Z | HH IH Z | K IY Z",
        "2 2 0 | 2 2 0 | 2 2 - 2 | 2 2 0 | 2 2 0 | 2 2 0",
    )
    rows = [f"{clip}\t{TEXT}\t{phones}\t{own}\n" for own in (f"{marks}\t2,8\tada", "\t5\tBo")] * 10  # 2.8 of 1 to 5
    (table := tmp_path / "marks.tsv").write_text("audio\ttext\tphones\tPhone scores\ttotal\trater\n" + "".join(rows))
    assert run("add-assessor", "Ada", table, tmp_path / "model").exit_code == 0
    panel, same, ada = (
        json.loads(run("score", clip, TEXT, "--json", *options).stdout)
        for options in ([], ["--model", tmp_path / "model"], ["--model", tmp_path / "model", "--assessor", "Ada"])
    )
    assert same["scores"] == panel["scores"]
    assert ada["scores"]["total"] == pytest.approx(4.5, abs=1)
    phones = [phone for word in ada["words"] for phone in word["phones"]]
    z, others = ([phone["score"] for phone in phones if (phone["phone"] == "Z") == is_z] for is_z in (True, False))
    assert np.mean(z) < 0.7 < 1.6 < np.mean(others)


def test_bad_input_gives_a_message_and_no_traceback(clip):
    done = subprocess.run(["earmark", "score", clip, TEXT, "--model", clip.parent], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "no config.json here" in done.stderr


def test_help_imports_no_torch():
    script = "import sys, earmark.cli.main; assert not {'torch', 'numpy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_piped_audio_and_redirected_output(clip, tmp_path):
    (named := tmp_path / "小明.flac").write_bytes(clip.read_bytes())
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "小明" in subprocess.run(["earmark", "align", named, TEXT], capture_output=True, env=windows).stdout.decode()
    command = ["score", "-", TEXT, "--json", "--html", str(tmp_path / "a.html")]
    assert json.loads(CliRunner().invoke(earmark, command, input=clip.read_bytes()).stdout)["status"] == "ok"
    assert "data:audio" in (tmp_path / "a.html").read_text()


def test_a_class_list_keeps_who_and_when(clip, tmp_path):
    for name in ("ann", "bo"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.flac").write_bytes(clip.read_bytes())
    rows = f"Ann;ann\\1.flac;{TEXT};31/01/2024\nBo;bo/1.flac;{TEXT};\nCy;cy/2.flac;{TEXT};1 Feb 2024\n"
    (table := tmp_path / "class.csv").write_text("Pupil;Recording;Sentence;Date\n" + rows)
    lines = run("align", "--list", table, "--json", "--textgrid", tmp_path / "grids").stdout.splitlines()
    assert [[json.loads(line)[field] for field in ("id", "speaker", "date", "status")] for line in lines] == [
        ["ann/1", "Ann", "2024-01-31", "ok"],
        ["bo/1", "Bo", None, "ok"],
        ["2", "Cy", "2024-02-01", "error"],
    ]
    assert len(list((tmp_path / "grids").iterdir())) == 2


def test_the_audit_is_reached_from_a_plain_import():
    assert subprocess.run([sys.executable, "-c", "import earmark; earmark.audit.audit"]).returncode == 0
