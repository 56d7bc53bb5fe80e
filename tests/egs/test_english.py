"""The recipe of several corpora, in miniature: synthetic speech in each official release's layout."""

import hashlib
import json
import runpy
import shutil
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import earmark
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.supervisions import read_utterances
from earmark.io.audio import write_audio

SENTENCES = [  # between them they have every phone
    "that quick beige fox jumped in the air",
    "over each thin dog look out",
    "i shout for he's foiled you again creating chaos",
]
SPEAKERS = range(6)
CONFIG = """
[encoder]
name = "openai/whisper-tiny"
layers = [1, 2]
components = 32
half_rate_from = 2
skip_silence = true
[adapt]
synthetic_sentences = 2
rank = 2
from_layer = 2
epochs_per_round = [40, 2]
batch_seconds = 5
learning_rate = 3e-3
[align]
rounds = 4
[posteriors.encoder]
hidden = [64]
folds = 2
kept = 1
epochs_per_round = [3]
[scorer]
members = 1
width = 16
drills = 1
plantings = 1
epochs = 1
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_learners(folder, record):
    official, detailed, sentence = {}, {}, {"accuracy": 8, "fluency": 9, "prosodic": 7, "total": 8}
    for split, speakers in (("train", SPEAKERS[:4]), ("test", SPEAKERS[4:5])):
        rows = [(f"{speaker}{number}", speaker, text) for speaker in speakers for number, text in enumerate(SENTENCES)]
        for name, _, text in rows:
            record(folder / f"WAVE/{name}.wav", text)
            phones, word = (
                [Lexicon.english().variants(w)[0] for w in text.split()],
                {"accuracy": 9, "stress": 10, "total": 9},
            )
            official[name] = sentence | {
                "words": [word | {"phones": p, "phones-accuracy": [2] * len(p)} for p in phones]
            }
            marks = [{key: [mark] for key, mark in word.items()} | {"phones": [" ".join(p)]} for p in phones]
            detailed[name] = {key: [mark] for key, mark in sentence.items()} | {"words": marks}
        for table, line in {"text": "{0} {2}", "utt2spk": "{0} {1}", "wav.scp": "{0} WAVE/{0}.wav"}.items():
            write(folder / split / table, "\n".join(line.format(*row) for row in rows))
        for table in ("spk2age", "spk2gender"):
            write(folder / split / table, "")
    write(folder / "resource/scores.json", json.dumps(official))
    write(folder / "resource/scores-detail.json", json.dumps(detailed))


@pytest.fixture(scope="module")
def releases(tmp_path_factory, say):
    """A folder for each archive. Every corpus numbers its speakers from 0."""
    folder, takes = tmp_path_factory.mktemp("releases"), iter(range(999))

    def record(path, text):
        write_audio(path, say(text, pitch=0.9 + next(takes) / 300))

    write_learners(folder / "learners/speechocean762", record)
    for speaker in SPEAKERS:
        chapter = folder / f"{'train-clean-5' if speaker < 4 else 'test-clean'}/LibriSpeech/part/{speaker}/1"
        write(
            chapter / f"{speaker}-1.trans.txt",
            "\n".join(f"{speaker}-1-{n} {t.upper()}" for n, t in enumerate(SENTENCES)),
        )
        for number, text in enumerate(SENTENCES):
            record(chapter / f"{speaker}-1-{number}.flac", text)
    for speaker in SPEAKERS[:4]:
        record(folder / f"v0.01/go/{speaker}_nohash_0.wav", "go")
        record(folder / f"release/an4/wav/clstk/{speaker}/an1-{speaker}-b.wav", "enter two")
    write(
        folder / "release/an4/etc/an4_train.transcription",
        "".join(f"<s> ENTER(2) TWO </s> (an1-{n}-b)\n" for n in range(3)),
    )
    write(folder / "release/an4/etc/an4_test.transcription", "ENTER TWO (an1-3-b)\n")
    for release in list(folder.iterdir()):
        shutil.make_archive(release, "gztar", release)
    return folder


@pytest.fixture(scope="module")
def work(root, releases, tmp_path_factory):
    work = tmp_path_factory.mktemp("english")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=releases)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host, learners = f"http://127.0.0.1:{server.server_port}", (releases / "learners.tar.gz").read_bytes()
        mirrors = [f'"{name}" = "{host}/{name.partition("/")[2]}.tar.gz"' for name in prepare(root)["ARCHIVES"]]
        checks = [f"bytes = {len(learners)}", f'sha256 = "{hashlib.sha256(learners).hexdigest()}"']
        lines = [
            CONFIG,
            "[corpus.urls]",
            *mirrors,
            "[corpus.speechocean762]",
            f'url = "{host}/learners.tar.gz"',
            *checks,
        ]
        write(work / "mini.conf", "\n".join(lines))
        command = [root / "egs/english/run.sh", "--work-dir", work, "--config", work / "mini.conf", "--nj", "1"]
        done = subprocess.run(command, capture_output=True, text=True)
        server.shutdown()
    assert done.returncode == 0, done.stderr
    return work


def prepare(root):
    return runpy.run_path(str(root / "egs/english/prepare.py"))


def test_corpora_keep_their_own_speakers_and_only_the_declared_are_native(work):
    utterances = read_utterances(work / "data/valid")
    assert {(u.corpus, u.native) for u in utterances} == {
        ("speechocean762", False),
        *((name, True) for name in ("librispeech", "an4", "commands")),
    }
    assert len({u.speaker for u in utterances}) == 5 + 6 + 4 + 4


def test_the_model_learns_from_no_test_speaker_and_scores(work, say):
    scorer = earmark.Scorer.load(work / "exp/model")
    tested = {u.speaker for u in read_utterances(work / "data/valid") if u.split == "test"}
    copies = read_utterances(work / "data/perturbed")
    assert tested.isdisjoint([*scorer.model.config.speakers, *(u.speaker for u in copies)])
    assert any(u.has_splices for u in copies)
    assert scorer.model.native and len(scorer.model.acoustic) == 1
    result = scorer.score(say(SENTENCES[1]), SENTENCES[1], force=True)
    assert result.scores.completeness == 1


def test_common_voice_is_native_only_where_it_says_so(root, tmp_path):
    rows = ["a/1.mp3,go on,fifties,male,england", "a/2.mp3,go on,,,", "a/3.mp3,go on,fifties,male,indian"]
    write(tmp_path / "cv-valid-dev.csv", "\n".join(["filename,text,age,gender,accent", *rows]))
    assert [clip.native for clip in prepare(root)["common_voice"](tmp_path)] == [True, False, False]
