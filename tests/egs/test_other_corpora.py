"""The demo's synthetic speech in other guises: as L2-ARCTIC, as another language, and rated only in part."""

import json
import runpy
import subprocess

import numpy as np
import pandas as pd
import pytest
import soundfile
from praatio.textgrid import IntervalTier, Textgrid

from earmark import Scorer
from earmark.corpus.phones import base_phone
from earmark.corpus.utterance import Rejection
from earmark.corpus.validation import faults
from earmark.errors import InputError

SCORER_ONLY = '[train]\nmodels = ["scorer"]\n'


@pytest.fixture(scope="module")
def demo(root, tmp_path_factory):
    """Each label has an utterance, and the phones that were really `said`."""
    reader, folder = runpy.run_path(root / "egs/demo/prepare.py"), tmp_path_factory.mktemp("demo")
    reader["fetch"](folder, sizes := {"speakers": 6, "utterances_per_speaker": 8})
    return folder, list(reader["plan"](reader["Settings"](**sizes)))


@pytest.fixture(scope="module")
def read_l2_arctic(root):
    return runpy.run_path(root / "egs/l2_arctic/prepare.py")["read"]


@pytest.fixture
def new_recipe(recipe_in, tmp_path):
    subprocess.run(["earmark", "new-recipe", tmp_path / "my recipe"], check=True)
    return recipe_in(tmp_path / "my recipe", (tmp_path / "my recipe/conf/default.conf").read_text())


def annotate(path, words):
    """`words` are (word, labels), and each label gets a second."""
    grid, ends = Textgrid(), np.cumsum([len(labels) for _, labels in words]).tolist()
    grid.addTier(
        IntervalTier("words", [(end - len(own), end, word) for (word, own), end in zip(words, ends, strict=True)])
    )
    grid.addTier(IntervalTier("phones", [(k, k + 1, x) for k, x in enumerate(x for _, own in words for x in own)]))
    path.parent.mkdir(parents=True, exist_ok=True)
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def test_real_l2_arctic_annotations(read_l2_arctic, corpus):
    folder = corpus("l2arctic")
    utterances = {utterance.speaker: utterance for utterance in read_l2_arctic(folder)}
    assert {(u.split, u.metadata["l1"]) for u in utterances.values()} == {
        ("test", l1) for l1 in ("Arabic", "Hindi", "Vietnamese")
    }
    for speaker, utterance in utterances.items():
        tier = (
            next(folder.glob(f"{speaker}/annotation/*"))
            .read_text()
            .split('"phones"')[1]
            .split("name =")[0]
            .replace(" ", "")
        )
        rating = utterance.ratings["annotator"]
        assert not list(faults(utterance))
        assert sum(score < 2 for word in rating.phones for score in word) == tier.count(',s"') + tier.count(',d"')
        assert (sum(said == "" for word in rating.heard for said in word), len(rating.insertions)) == (
            tier.count(',d"'),
            tier.count(',a"'),
        )
    strange = utterances["ZHAA"]
    assert (strange.words[3], strange.phones[3]) == ("strange", ["S", "T", "R", "EY1", "N", "JH"])
    assert strange.ratings["annotator"].heard[3] == [None, "", None, None, None, "CH"]


def test_untidy_l2_arctic_labels(read_l2_arctic, tmp_path):
    labels = ["ER)", " ah0, ao , s", "R,R*,s", "sil,AX,a", "T,err,s", "AX", "sp"]
    annotate(tmp_path / "ABA/annotation/a.TextGrid", [("word", labels)])
    (tmp_path / "ABA/annotation/b.TextGrid").write_text('File type = "ooTextFile"\nxmin = ')
    utterance, broken = read_l2_arctic(tmp_path)
    rating = utterance.ratings["annotator"]
    assert (utterance.phones, rating.phones) == ([["ER", "AH0", "R", "T", "AH0"]], [[2, 0, 1, 0, 2]])
    assert (rating.heard, rating.insertions) == ([[None, "AO", None, None, None]], [(0, 3)])
    assert isinstance(broken, Rejection)


def test_a_generated_l2_arctic_gets_detection_and_diagnosis(demo, recipe_in, tmp_path):
    def label(phone, said):
        return f"{phone},sil,d" if not said else phone if base_phone(said) == base_phone(phone) else f"{phone},{said},s"

    folder, labels = demo
    for made in labels:
        utterance = made.utterance
        speaker = tmp_path / ["ABA", "SKA", "THV", "NJS", "BWC", "HJK"][int(utterance.speaker[1:]) - 1]
        marks = [list(map(label, *word, strict=True)) for word in zip(utterance.phones, made.said, strict=True)]
        annotate(speaker / f"annotation/{utterance.id}.TextGrid", list(zip(utterance.words, marks, strict=True)))
        (speaker / "wav").mkdir(exist_ok=True)
        (speaker / f"wav/{utterance.id}.wav").symlink_to(folder / utterance.audio)
    recipe = recipe_in("egs/l2_arctic", SCORER_ONLY)
    assert "diagnosis-accuracy" in recipe.run("--corpus", tmp_path, "--nj", "1", "--stop-stage", "8").stdout

    test = [made for made in labels if made.utterance.speaker == "s04"]
    scorer, outcomes = Scorer.load(recipe.work / "exp/models/scorer"), []
    for made in test:
        text, phones = " ".join(made.utterance.words), " | ".join(map(" ".join, made.utterance.phones))
        result = scorer.score(folder / made.utterance.audio, text, phones=phones, force=True)
        pairs = zip(
            (p for word in result.expected_words for p in word.phones),
            (x for word in made.said for x in word),
            strict=True,
        )
        outcomes += [
            (p.verdict in ("mispronounced", "omitted"), p.phone, p.heard, x and base_phone(x)) for p, x in pairs
        ]
    caught = [heard == said for flagged, phone, heard, said in outcomes if flagged and said != phone]
    f1 = 2 * len(caught) / sum(flagged + (said != phone) for flagged, phone, _, said in outcomes)
    value = (
        recipe.results()
        .query("model == 'scorer' and split == 'test' and reference == 'annotator'")
        .set_index("metric")
        .value
    )
    assert (value["f1-verdict"], value["diagnosis-accuracy"]) == pytest.approx((f1, np.mean(caught)), abs=0.02)


def test_an_unrated_read_only_corpus_in_another_language_with_awkward_ids(demo, new_recipe, tmp_path):
    def foreign(text):
        return text.lower().translate({ord("a") + k: ord("α") + k for k in range(17)})

    (folder, labels), corpus = demo, tmp_path / "κόρπους 'x'"
    corpus.mkdir()
    utterances = [made.utterance for made in labels]
    ids = [f'=α "{k}" $(touch ran) ../\'' for k in range(len(utterances))]
    texts = [foreign(" ".join(utterance.words)) for utterance in utterances]
    table = {
        "id": ids,
        "audio": [folder / utterance.audio for utterance in utterances],
        "text": texts,
        "speaker": "μία",
    }
    pd.DataFrame(table).to_csv(corpus / "texts.csv", index=False)
    lines = {
        foreign(" ".join([w, *map(base_phone, p)])) for u in utterances for w, p in zip(u.words, u.phones, strict=True)
    }
    (corpus / "lexicon.txt").write_text("\n".join(lines))
    before = {path: path.stat().st_mtime_ns for path in (corpus, *corpus.iterdir())}
    corpus.chmod(0o555)

    assert "Training from nothing" in new_recipe.run("--corpus", corpus, "--nj", "1").stderr
    assert {path: path.stat().st_mtime_ns for path in (corpus, *corpus.iterdir())} == before
    exp = new_recipe.work / "exp"
    results = list(map(json.loads, (exp / "assessments/assessments.jsonl").read_text().splitlines()))
    assert sorted(result["id"] for result in results) == sorted(ids)
    assert (exp / "assessments/sentences.tsv").read_text().splitlines()[1].startswith("\"'=")
    phones = [phone for result in results for word in result["words"] for phone in word["phones"]]
    assert np.mean([phone["verdict"] == "correct" for phone in phones]) > 0.6
    assert {phone["score"] for phone in phones} == {None}

    scorer = Scorer.load(exp / "models/scorer")
    aligned = scorer.align(folder / utterances[0].audio, texts[0], force=True)
    assert 0.05 < aligned.words[0].start < aligned.words[-1].end < soundfile.info(folder / utterances[0].audio).duration
    with pytest.raises(InputError, match="'hello' is not in the lexicon"):
        scorer.score(folder / utterances[0].audio, "hello")


SPARSE_READER = """
import random
import runpy

from earmark.corpus.utterance import Rating


def read(corpus):
    rng = random.Random(0)
    for utterance in runpy.run_path({demo!r})["read"](corpus):
        utterance.ratings = {{name: rating for name, rating in utterance.ratings.items() if rng.random() < 0.6}}
        for rating in utterance.ratings.values():
            rating.words, rating.phones[0][0] = {{}}, None
        if utterance.split == "test" and "a1" in utterance.ratings:
            utterance.ratings["latecomer"] = utterance.ratings["a1"]
        if rng.random() < 0.2:
            utterance.phones, utterance.ratings = None, {{"a1": Rating(sentence={{"total": 7}})}}
        yield utterance
"""


def test_a_reader_of_ones_own_with_ratings_that_overlap_only_in_part(root, demo, new_recipe):
    new_recipe.script.with_name("prepare.py").write_text(SPARSE_READER.format(demo=str(root / "egs/demo/prepare.py")))
    new_recipe.config = '[train]\nmodels = ["scorer", "iasimsp"]\n'
    printed = new_recipe.run("--corpus", demo[0], "--nj", "1", "--stop-stage", "10").stdout
    results = new_recipe.results().query("model == 'scorer' and split == 'test'")
    assert {"a1", "a2", "a3", "MAX", "all"} <= set(results.reference)
    assert set(results.level) == {"segment", "phone", "sentence"}
    assert "No κ with latecomer" in printed
