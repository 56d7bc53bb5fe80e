import os
import shutil
import subprocess
from pathlib import Path

import pytest

from earmark.corpus.synthesis import Voice

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def corpus():
    """Finds a real corpus in ../shared/corpora, or skips the test."""

    def find(name):
        path = ROOT.parent / "shared/corpora" / name
        if not path.exists():
            pytest.skip(f"{name} is not in ../shared/corpora")
        return path

    return find


@pytest.fixture(scope="session")
def say():
    """Synthetic speech of a text. A word in capitals is phones, joined by dashes: "S-IH1-NG-K"."""
    from earmark.corpus.lexicon import Lexicon

    voice = Voice("en_US-ljspeech-medium")

    def speak(text, **manner):
        words = [
            word.split("-") if word.isupper() and word != "I" else Lexicon.english().variants(word)[0]
            for word in text.split()
        ]
        return voice.say(words, **manner)

    return speak


@pytest.fixture(scope="session")
def driver():
    """Playwright, of which a thread can have only one."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(driver):
    """Starts headless Chromium, and gives a page. Its `requested` lists every address."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")

    def page(**context):
        opened = driver.chromium.launch(executable_path=chromium).new_page(**context)
        opened.requested, opened.errors = [], []
        opened.on("request", lambda request: opened.requested.append(request.url))
        opened.on("pageerror", lambda error: opened.errors.append(error))
        return opened

    return page


@pytest.fixture(scope="session")
def slurm(tmp_path_factory):
    """The environment of a one-node Slurm on loopback."""
    if not shutil.which("sbatch"):
        pytest.skip("slurm-wlm is not installed")
    folder, port = tmp_path_factory.mktemp("slurm"), str(10_000 + 2 * (os.getpid() % 10_000))
    with subprocess.Popen([ROOT / "utils/start_slurm.sh", "--port", port, folder], stdout=subprocess.PIPE) as cluster:
        try:
            assert cluster.stdout.readline() == b"ready\n"
            yield os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
        finally:
            cluster.terminate()
