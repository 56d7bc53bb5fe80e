"""docs/own-corpus.md, word for word, with earmark installed from its wheel and run outside the checkout."""

import json
import os
import random
import re
import subprocess
import sys
import sysconfig

import pandas as pd
import pytest
import soundfile

from earmark import Scorer

SENTENCES = [  # and for each, a word and how it is mispronounced
    ("I think so", 1, "S-IH1-NG-K"),
    ("the red ship is very old", 4, "B-EH1-L-IY0"),
    ("we like three green birds", 2, "S-L-IY1"),
]


@pytest.fixture(scope="module")
def installed(root, tmp_path_factory):
    """An environment with the wheel alone in it. The dependencies are borrowed from this one, to save minutes."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=root, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", "--no-index", *folder.glob("*.whl")], check=True)
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("EARMARK_")}
    return folder, environment | {"PATH": f"{folder}/bin:/usr/bin:/bin"}


def write_class(folder, say, example):
    rng, rows = random.Random(0), example.splitlines()
    for number, speaker in enumerate(["anna", "bo", "chen", "dara", "eli"]):
        (folder / speaker).mkdir(parents=True)
        for take, (text, weak, wrongly) in enumerate(SENTENCES, 1):
            words, slips = text.split(), (number + take) % 2 == 1
            spoken = [wrongly if slips and place == weak else word for place, word in enumerate(words)]
            soundfile.write(folder / speaker / f"{take}.wav", say(" ".join(spoken), pitch=0.9 + number / 20), 16_000)
            for assessor, best in (("ben", [5]), ("cleo", [3, 4])) if (speaker, take) != ("anna", 1) else ():
                marks = [rng.choice(best) if said == word else 1 for said, word in zip(spoken, words, strict=True)]
                rows.append(f"{speaker}/{take}.wav,{speaker},{text},{assessor},{' '.join(map(str, marks))}")
    (folder / "ratings.csv").write_text("\n".join(rows))


def test_the_walk_through(root, installed, say, tmp_path):
    (folder, environment), page = installed, (root / "docs/own-corpus.md").read_text()
    write_class(tmp_path / "class", say, re.search(r"```csv\n(.*?)```", page, re.S)[1])
    scripts = {path: path.read_bytes() for path in folder.rglob("earmark/**/*") if path.suffix in (".py", ".sh")}

    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.S))
    done = subprocess.run(["bash", "-ec", commands], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Word marks run from 1 (worst) to 5" in done.stderr
    assert "Starting from the default model" in done.stderr
    assert re.search(r"Word PCC is \S+ after the refit, and \S+ untouched: too few speakers to tell", done.stdout)
    assert "The “th” in “think”" in done.stdout
    assert any(path.name == "11_assess.sh" for path in scripts)
    assert all(path.read_bytes() == before for path, before in scripts.items())

    exp = tmp_path / "my-recipe/exp"
    sentences = pd.read_csv(exp / "assessments/sentences.tsv", sep="\t")
    assert len(sentences) == len(list(exp.glob("assessments/textgrids/*"))) == 15
    assert sentences.groupby("speaker").split.nunique().max() == 1
    assert set(sentences.split) == {"train", "dev", "test"}
    results = pd.read_csv(exp / "results.tsv", sep="\t").query(
        "model == 'scorer' and split == 'test' and level == 'word' and metric == 'pcc'"
    )
    assert set(results.reference) == {"ben", "cleo", "mean", "each"}
    assert results.value.min() > 0.3
    severities = {a["assessor"]: a["severity"] for a in json.loads((exp / "audit/audit.json").read_text())["assessors"]}
    assert severities["cleo"] > severities["ben"]
    assert "Word scores against" in (exp / "report/index.html").read_text()

    clip, scorer = (tmp_path / "class/bo/2.wav", SENTENCES[1][0]), Scorer.load(exp / "models/scorer")
    ben, cleo = (scorer.score(*clip, assessor=name) for name in ("ben", "cleo"))
    for mild, harsh in zip(ben.words, cleo.words, strict=True):
        assert mild.total > harsh.total or (mild.verdict == "mispronounced" and mild.total == harsh.total <= 7)
    assert ben.scores.fluency == Scorer.load().score(*clip).scores.fluency  # unrated, so as before
