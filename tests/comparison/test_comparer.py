import json
import sys

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import earmark
from earmark.cli.main import earmark as command

TEXT = "how do you feel about the letter"
DISTANCES = ("hellinger", "jensen_shannon", "cross_entropy")


@pytest.fixture(scope="module")
def comparer():
    return earmark.Comparer()


def by_word(result, field):
    return np.array(
        [np.mean([getattr(c, field) for c in result.characters if c.word == k]) for k in range(len(result.words))]
    )


def test_two_natives_are_close_and_a_wrong_word_stands_out(comparer, corpus, say):
    bdl, slt = (corpus("cmu_arctic") / f"cmu_us_{name}_arctic/wav/arctic_a0003.wav" for name in ("bdl", "slt"))
    text = "For the twentieth time that evening the two men shook hands."
    alike = comparer.compare(bdl, slt, text)
    assert by_word(alike, "hellinger").max() < 0.1
    assert alike.message is None
    assert np.all(np.diff([character.start for character in alike.characters]) > 0)

    planted = comparer.compare(bdl, None, text.replace("men", "boys"))
    assert planted.experts[0].synthesised
    assert [by_word(planted, field).argmax() for field in DISTANCES] == [8, 8, 8]
    assert {character.word for character in planted.characters if character.flagged} == {8}


def test_a_poor_expert_is_named_and_a_second_expert_takes_over(comparer, say):
    learner, good = say(TEXT, pitch=1.1), say(TEXT)
    poor = good + np.random.default_rng(0).normal(0, 4 * good.std(), len(good))
    alone, together = comparer.compare(learner, poor, TEXT), comparer.compare(learner, [poor, good], TEXT)
    assert "expert 1 is a poor expert recording" in alone.message
    assert by_word(together, "hellinger").mean() < 0.05 < 0.3 < by_word(alone, "hellinger").mean()
    assert not any(character.flagged for character in alone.characters)
    assert [expert.poor for expert in together.experts] == [True, False]


def test_the_command_gives_other_speech_large_distances_and_keeps_text_as_text(say, tmp_path):
    soundfile.write(learner := tmp_path / "learner.wav", say("seven pink sharks swim past my window"), 16_000)
    soundfile.write(expert := tmp_path / "<b>[red].wav", say(TEXT), 16_000)
    arguments = ["compare", str(learner), str(expert), TEXT, "--html", str(tmp_path / "page.html")]
    characters = json.loads(CliRunner().invoke(command, [*arguments, "--json"]).stdout)["characters"]
    assert "".join(character["character"] for character in characters) == TEXT.replace(" ", "")
    assert np.mean([character["hellinger"] for character in characters]) > 0.6
    assert "&lt;b&gt;" in (tmp_path / "page.html").read_text()
    assert "Cross entropy" in CliRunner().invoke(command, arguments).stdout
    assert "Give the text last" in CliRunner().invoke(command, arguments[:3]).stderr


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(earmark.InputError, match=r"pip install 'earmark\[encoders\]'"):
        earmark.Comparer()
