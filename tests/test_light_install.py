"""The commands of a plain install, with the extras' libraries out of reach."""

import subprocess
import sys

import pytest
import soundfile

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["torch", "lhotse", "kaldiio", "sklearn", "threadpoolctl", "transformers"]))
sys.modules.update(dict.fromkeys(["ctranslate2", "tokenizers"]))
from earmark.cli.main import main
main()
"""


def earmark(*arguments):
    return subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS, *arguments], capture_output=True, text=True)


def test_the_encoder_is_prepared_and_a_clip_scored(say, tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    soundfile.write(clip := tmp_path / "clip.wav", say("I think so"), 16000)
    done = earmark("score", clip, "I think so", "--json")
    assert '"status": "ok"' in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        (["add-assessor", "ann", "marks.csv", "new"], "train"),
        (["stage", "features.extract"], "train"),
        (["compare", "learner.wav", "expert.wav", "Hello"], "encoders"),
        (["score", "clip.wav", "--fast"], "transcribe"),
    ],
)
def test_a_command_that_needs_an_extra_says_so(arguments, extra):
    done = earmark(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"pip install 'earmark[{extra}]'" in done.stderr
