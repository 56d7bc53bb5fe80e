import base64
import io
import re

import numpy as np
import pandas as pd
import pytest
import soundfile

from earmark.audit import ratings_of
from earmark.audit.folder import CORPUS, PREDICTIONS, audit_work_folder
from earmark.corpus.utterance import Rating, Utterance
from earmark.cuts.manifests import recording_of, write_manifests
from earmark.errors import InputError
from earmark.io.audio import decode
from earmark.report.audit import write_audit


def utterance(name, ratings, audio="u.wav"):
    phones = [["AY1"], ["S", "IY1"]]
    return Utterance(name, audio, f"s{name}", ["I", "see"], phones=phones, ratings=ratings, metadata={"age": "9"})


def test_the_finest_rated_level_is_used():
    words, sentence = {"stress": [10, 10], "total": [7, None]}, {"fluency": 8}
    table = ratings_of([utterance("u", {"a": Rating([[2], [None, 1]], words=words)})])
    assert table.to_numpy().tolist() == [["u/0/0", "a", 2, "su", "AY", "9"], ["u/1/1", "a", 1, "su", "IY", "9"]]
    table = ratings_of([utterance("u", {"a": Rating(words=words, sentence=sentence)})])
    assert table.to_dict("records") == [{"item": "u/0", "assessor": "a", "score": 7, "speaker": "su", "age": "9"}]
    table = ratings_of([utterance("u", {"a": Rating(sentence=sentence)})])
    assert table[["item", "score"]].to_numpy().tolist() == [["u", 8]]
    assert ratings_of([utterance("u", {})]).empty


def test_work_folder_with_a_scorer(tmp_path):
    random = np.random.default_rng(0)
    soundfile.write(audio := tmp_path / "u.wav", 0.3 * np.sin(np.arange(80_000) / 5), 16_000)

    def rating():
        first, *rest = random.integers(1, 3, 3).tolist()
        return Rating([[first], rest])

    corpus = [utterance(f"u{k}", {"ann": rating(), "bob": rating()}, str(audio)) for k in range(40)]
    corpus[7].ratings["ann"].phones[1][0] = 0
    write_manifests(tmp_path / CORPUS, [(u, recording_of(u, decode(audio))) for u in corpus])
    assert audit_work_folder(tmp_path).assessors[0].neural_bias is None

    rated = ratings_of(corpus)
    bias = np.where(rated["assessor"] == "ann", np.where(rated["phone"] == "S", 2.2, 1.0), 1.0)
    predictions = rated[["item", "assessor"]].assign(audio=str(audio), start=2.0, end=2.5, expected=1.8, bias=bias)
    predictions.loc[rated["assessor"] == "bob", "audio"] = "moved.wav"
    (tmp_path / PREDICTIONS).parent.mkdir(parents=True)
    predictions.to_csv(tmp_path / PREDICTIONS, sep="\t", index=False)
    write_audit(result := audit_work_folder(tmp_path), out := tmp_path / "audit", "a work folder")

    assert [a.neural_bias for a in result.assessors] == pytest.approx([0.2, -0.2])
    on_s = next(b for b in result.phone_biases if (b.assessor, b.phone) == ("ann", "S"))
    scores = rated[rated["phone"] == "S"].pivot(index="item", columns="assessor", values="score")
    gap = scores["bob"] - scores["ann"]
    assert on_s.neural == pytest.approx(0.6)
    assert on_s.statistical == pytest.approx(np.log((gap[gap > 0].sum() + 0.5) / (0.5 - gap[gap < 0].sum())) / 2)

    assert result.assessors[0].surprises[0].item == "u7/1/0"
    sheet = (out / "assessors" / "ann.html").read_text()
    assert "I <mark>see</mark>" in sheet and "<mark>S</mark> IY1" in sheet
    clip = base64.b64decode(re.search(r'src="data:audio/mpeg;base64,([^"]+)"', sheet)[1])
    assert soundfile.info(io.BytesIO(clip)).duration == pytest.approx(3.5, abs=0.1)
    assert "moved.wav: no such recording" in (out / "assessors" / "bob.html").read_text()
    assert len(pd.read_csv(out / "fair_items.csv")) == 120


def test_folder_that_is_not_a_work_folder(tmp_path):
    with pytest.raises(InputError, match="has no data/valid"):
        audit_work_folder(tmp_path)
