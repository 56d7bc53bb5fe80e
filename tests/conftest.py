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

    def speak(text):
        words = [
            word.split("-") if word.isupper() and word != "I" else Lexicon.english().variants(word)[0]
            for word in text.split()
        ]
        return voice.say(words)

    return speak
