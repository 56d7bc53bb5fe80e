import re
import runpy
import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from earmark.corpus.utterance import Rejection, Utterance

HEADER = "client_id\tpath\tsentence\tup_votes\tdown_votes\n"


@pytest.fixture(scope="module")
def reader(root):
    return runpy.run_path(root / "egs/commonvoice/prepare.py")


@pytest.mark.parametrize("layout", ["early-tr", "6.1", "19.0"])
def test_every_release_is_read(reader, corpus, layout):
    table = corpus("commonvoice") / f"tsv-layouts/{layout}.tsv"
    clips, lines = list(reader["read_clips"](table)), table.read_text().splitlines()[1:]
    assert len(clips) == len(lines)
    kept = [clip for clip in clips if isinstance(clip, Utterance)]
    assert len(kept) >= len(lines) - 2
    assert all(clip.audio.endswith(".mp3") and clip.votes[0] >= 2 for clip in kept)
    assert not any("_" in clip.metadata.get("gender", "") for clip in kept)


@settings(derandomize=True, max_examples=50, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("ab \"',\\", max_size=6), max_size=5))
def test_no_quote_swallows_a_row(reader, tmp_path, sentences):
    (tmp_path / "validated.tsv").write_text(
        HEADER + "".join(f"s\t{k}.mp3\t{s}\t2\t0\n" for k, s in enumerate(sentences))
    )
    clips = list(reader["read"](tmp_path))
    assert [clip.id for clip in clips] == list(map(str, range(len(sentences))))
    assert not any(isinstance(clip, Rejection) for clip, s in zip(clips, sentences, strict=True) if "a" in s)


def test_the_papers_pairing_on_two_natives(root, corpus, tmp_path):
    """Each sentence also has a down-voted clip, which is of another sentence."""
    arctic, clips, rows = corpus("cmu_arctic"), tmp_path / "cv/en/clips", [HEADER]
    clips.mkdir(parents=True)
    texts = dict(re.findall(r'\( (\S+) "(.*)" \)', (arctic / "cmu_us_bdl_arctic/etc/txt.done.data").read_text()))
    names = sorted(texts, key=lambda name: len(texts[name]))[:5]
    for name, other in zip(names, names[1:] + names[:1], strict=True):
        for speaker, voice, read, down in (("bdl", "bdl", name, 0), ("slt", "slt", name, 0), (name, "slt", other, 1)):
            shutil.copy(arctic / f"cmu_us_{voice}_arctic/wav/{read}.wav", clips / f"{speaker}-{name}.wav")
            rows.append(f"{speaker}\t{speaker}-{name}.wav\t{texts[name]}\t2\t{down}\n")
    (clips.parent / "validated.tsv").write_text("".join(rows) + "bdl\tlost.mp3\t\t2\t0\n")
    (tmp_path / "conf").write_text("[votes]\nleast_speakers = 2\nleast_pairs = 20")
    command = [root / "egs/commonvoice/run.sh", "--corpus", tmp_path / "cv", "--work-dir", tmp_path, "--nj", "1"]

    refused = subprocess.run([*command, "--config", "conf/paper.conf"], capture_output=True, text=True)
    assert refused.returncode
    assert "Of 15 validated clips, 5 have a down-vote" in refused.stderr
    done = subprocess.run([*command, "--config", tmp_path / "conf"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "20 balanced pairs. 1 clips were rejected" in done.stdout
    results = pd.read_csv(tmp_path / "exp/results.tsv", sep="\t")
    value = results.set_index(["model", "metric"]).value
    for model in ("baseline", "hellinger", "jensen-shannon", "cross-entropy", "scorer"):
        assert value[model, "auc"] == 1
        assert min(value[model, "accuracy"], value[model, "accuracy-by-pair"]) >= 0.7
    assert value["recogniser", "wer-others"] < 0.2 < 0.8 < value["recogniser", "wer-downvoted"]
    assert set(results.expert) == {"recorded"}
    assert (tmp_path / "exp/report/index.html").read_text().count("<img") == 2
