"""Which edits to the package change which stages' digests."""

import shutil

import pytest

from earmark.stages import code

FILES = {
    "stages/one.py": 'from earmark import tools\n\ndef run():\n    """Runs."""\n    return tools.double(1)  # twice\n',
    "stages/two.py": "def run():\n    from earmark.tools import Table as Late\n\n    return Late().read()\n",
    "tools.py": "from math import floor\n\nFACTOR = 2\n\ndef double(x):\n    return floor(FACTOR * x)\n\n"
    'class Table:\n    def read(self):\n        return open("words.txt")\n\ndef unused():\n    return 0\n',
    "data/words.txt": "go",
    "prepare.py": "import earmark.tools\n",
}


def digests(package, monkeypatch, entries):
    monkeypatch.setattr(code, "PACKAGE", package)
    try:
        forget()
        return {entry: code.code_digest(str(package / entry) if entry.endswith(".py") else entry) for entry in entries}
    finally:
        forget()


def forget():
    for cached in (code._definition, code._module, code._data_files):
        cached.cache_clear()


def redone_by(edit, package, monkeypatch, entries):
    before, (name, old, new) = digests(package, monkeypatch, entries), edit
    (package / name).write_text((package / name).read_text().replace(old, new))
    return {entry for entry, digest in digests(package, monkeypatch, entries).items() if digest != before[entry]}


@pytest.mark.parametrize(
    ("edit", "redone"),
    [
        (("tools.py", "FACTOR = 2", "FACTOR = 3"), {"one.run", "prepare.py"}),
        (("tools.py", "from math", "from numpy"), {"one.run", "prepare.py"}),
        (("tools.py", "open(", "print("), {"two.run", "prepare.py"}),
        (("data/words.txt", "go", "so"), {"two.run", "prepare.py"}),
        (("tools.py", "return 0", "return 1"), {"prepare.py"}),
        (("stages/one.py", "Runs.", "Runs well."), set()),
        (("stages/one.py", "(1)  # twice", "( 1 )"), set()),
    ],
)
def test_only_what_a_function_leads_to_counts(edit, redone, tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert redone_by(edit, tmp_path, monkeypatch, ["one.run", "two.run", "prepare.py"]) == redone


def test_a_change_to_the_asim_leaves_the_features_the_alignments_and_the_scorer(tmp_path, monkeypatch):
    package = shutil.copytree(code.PACKAGE, tmp_path / "earmark", ignore=shutil.ignore_patterns("data", "__pycache__"))
    entries = ["features.extract", "align.train", "gop.compute", "train_scorer.train", "train_asim.train"]
    assert redone_by(("asim/network.py", "tanh", "sin"), package, monkeypatch, entries) == {"train_asim.train"}
