"""Miniature runs, through run.sh, in folders with awkward names."""

import os
import signal
import subprocess
import time

import pandas as pd
import pytest

SMALL_MODELS = """
[encoder]
name = "openai/whisper-tiny"
layers = [3]
components = 48
[align]
rounds = 8
[posteriors.fbank]
hidden = [32, 26]
epochs_per_round = [1, 1]
[posteriors.encoder]
hidden = [96]
folds = 2
epochs_per_round = [2, 8]
batch_size = 32
[asim]
lstm_size = 8
ffn_size = 16
[scorer]
members = 2
drills = 2
width = 16
"""


class Recipe:
    def __init__(self, script, folder, config):
        self.script, self.folder, self.config = script, folder, config
        self.work = folder / "my 'work' $(touch ran)"

    def command(self, *options):
        (self.folder / "mini ature.conf").write_text(self.config + SMALL_MODELS)
        return [self.script, "--work-dir", self.work, "--config", "mini ature.conf", "--nj", "2", *options]

    def run(self, *options, succeeds=True, **how):
        done = subprocess.run(self.command(*options), capture_output=True, text=True, cwd=self.folder, **how)
        assert (done.returncode == 0) == succeeds, done.stderr
        assert "Traceback" not in done.stderr
        assert not (self.folder / "ran").exists()
        return done

    def kill_when(self, pattern, *options):
        with subprocess.Popen(self.command(*options), cwd=self.folder, start_new_session=True) as process:
            while not any(self.work.glob(pattern)):
                assert process.poll() is None
                time.sleep(0.01)
            os.killpg(process.pid, signal.SIGKILL)

    def finish_times(self):
        return {path.parent.name: path.stat().st_mtime_ns for path in self.work.rglob("step.json")}

    def redone_since(self, before):
        return {name for name, finished in self.finish_times().items() if finished != before.get(name)}

    def results(self):
        return pd.read_csv(self.work / "exp/results.tsv", sep="\t")


@pytest.fixture(scope="session")
def recipe_in(root, tmp_path_factory):
    """Makes a `Recipe` of a folder's run.sh, with a new work folder."""
    return lambda folder, config: Recipe(root / folder / "run.sh", tmp_path_factory.mktemp("recipe"), config)
