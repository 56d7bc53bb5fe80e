import hashlib
import json
import runpy
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from earmark.corpus.utterance import Rejection
from earmark.corpus.validation import faults


@pytest.fixture(scope="module")
def recipe(root):
    return runpy.run_path(str(root / "egs/speechocean762/prepare.py"))


@pytest.mark.parametrize(
    ("marked", "scores", "insertions"),
    [
        ("K {AO0} (L)", [2, 1, 0], []),
        ("B EH0 [L] R", [2, 2, 2], [2]),
        ("(DH EH0) R [ L UH0 ]", [0, 0, 2], [3]),
    ],
)
def test_marks(recipe, marked, scores, insertions):
    assert recipe["parse_marks"](marked) == (scores, insertions)


def write_release(folder):
    """Two utterances in the official layout, with an older release's phones as one string."""
    sentence = {"accuracy": 8, "fluency": 9, "prosodic": 7, "total": 6}
    word = {"accuracy": 10, "stress": 5, "total": 9}
    official = sentence | {"words": [word | {"phones": "G OW1", "phones-accuracy": [2.0, 1.5]}]}
    marks = {key: [value, value - 1] for key, value in word.items()} | {
        "ref-phones": "G OW1",
        "phones": ["G OW1", "G {OW1}"],
    }
    detailed = {key: [value, value - 1] for key, value in sentence.items()} | {"words": [marks]}
    files = {
        "resource/scores.json": json.dumps({"u-train": official, "u-test": official}),
        "resource/scores-detail.json": json.dumps({"u-train": detailed, "u-test": {"words": [{}]}}),
    }
    for split in ("train", "test"):
        files |= {f"{split}/text": f"u-{split}\tGO", f"{split}/utt2spk": f"u-{split} {split}"}
        files |= {f"{split}/wav.scp": f"u-{split}\tWAVE/{split}.WAV", f"{split}/spk2age": f"{split} 7"}
        files |= {f"{split}/spk2gender": f"{split} f"}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read_with_mispronunciation(recipe, folder, **error):
    write_release(folder)
    scores = json.loads((path := folder / "resource/scores.json").read_text())
    scores["u-train"]["words"][0]["mispronunciations"] = [{"canonical-phone": "OW", "index": 1} | error]
    path.write_text(json.dumps(scores))
    return next(recipe["read"](folder))


@pytest.mark.parametrize(
    ("pronounced", "heard"),
    [("AO", "AO"), ("AO1", "AO"), ("UW*", "UW"), ("OW*", None), ("<unk>", None), ("<DEL>", ""), ("AR", None)],
)
def test_what_the_experts_heard_is_read_where_a_copy_has_it(recipe, tmp_path, pronounced, heard):
    utterance = read_with_mispronunciation(recipe, tmp_path, **{"pronounced-phone": pronounced})
    assert utterance.consensus.heard == [[None, heard]]


@pytest.mark.parametrize("index", [-1, 0, 2])
def test_a_mispronunciation_of_a_phone_that_is_not_there_is_named_and_left_out(recipe, tmp_path, capfd, index):
    utterance = read_with_mispronunciation(recipe, tmp_path, index=index, **{"pronounced-phone": "AO"})
    assert utterance.consensus.heard == [[None, None]]
    assert f"has no OW at {index}" in capfd.readouterr().err


def test_the_official_archive_is_fetched_and_read(recipe, tmp_path):
    write_release(tmp_path / "release")
    with tarfile.open(archive := tmp_path / "corpus.tar.gz", "w:gz") as tar:
        tar.add(tmp_path / "release", "speechocean762")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (target := tmp_path / "fetched").mkdir()
        settings = {"url": f"http://127.0.0.1:{server.server_port}/corpus.tar.gz", "bytes": archive.stat().st_size}
        for _ in range(2):  # the second is a rerun after a kill at the last moment
            recipe["fetch"](target, settings | {"sha256": hashlib.sha256(archive.read_bytes()).hexdigest()})
        server.shutdown()

    good, bad = recipe["read"](target)
    assert good.audio.endswith("speechocean762/WAVE/train.WAV")
    assert (good.phones, good.metadata) == ([["G", "OW1"]], {"age": "7", "gender": "f"})
    assert (good.ratings["a2"].phones, good.ratings["a2"].sentence["prosody"]) == ([[2, 1]], 6)
    assert isinstance(bad, Rejection)
    assert bad.id == "u-test"


def test_the_real_corpus_has_its_published_counts(recipe, corpus):
    utterances = list(recipe["read"](corpus("speechocean762")))
    assert not [fault for utterance in utterances for fault in faults(utterance)]
    test = [utterance for utterance in utterances if utterance.split == "test"]
    marks = [mark for utterance in test for word in utterance.ratings["a2"].phones for mark in word]
    assert (len(test), sum(len(utterance.words) for utterance in test), len(marks)) == (2500, 15_967, 47_369)
    assert sum(mark < 2 for mark in marks) / len(marks) == pytest.approx(0.128, abs=0.001)
