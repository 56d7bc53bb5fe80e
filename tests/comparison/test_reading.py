"""The compare page and its words, from a recogniser that hears exactly what it is told to."""

import numpy as np
import pytest

from earmark.comparison import display
from earmark.comparison.alphabet import Alphabet
from earmark.comparison.comparer import Comparer
from earmark.comparison.recogniser import Recogniser

SYMBOLS = "_ abcdefghijklmnopqrstuvwxyz"
HOP = 320


class Scripted(Recogniser):
    def __init__(self, *heard):
        self.alphabet = Alphabet({symbol: column for column, symbol in enumerate(SYMBOLS)}, 0, english=True)
        self._hop_samples, self._heard = HOP, iter(heard)

    def log_probabilities(self, samples):
        columns = [SYMBOLS.index(symbol) for letter in next(self._heard) for symbol in f"{letter}__"]
        return np.log(np.eye(len(SYMBOLS))[columns] * 0.997 + 1e-4)


def compare(text, learner, expert):
    comparer = object.__new__(Comparer)
    comparer.recogniser = Scripted(learner, expert)
    noise = np.random.default_rng(0).normal(0, 0.1, 3 * HOP * max(len(learner), len(expert)))
    return comparer.compare_with_audio(noise, noise, text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("I [laughs] agree", "i agree"),
        ("I agree (door slams) <cough> 【笑】", "i agree"),
        ("I (of course) agree [noise]", "i of course agree"),
        ("Oh [a very long note that leaves no room]", "oh"),
    ],
)
def test_words_in_brackets_count_only_if_they_were_read(text, said):
    result, _ = compare(text, said, said)
    assert result.words == said.split()
    assert not any(word.flagged or word.extra for word in result.reading)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("um we saw two big cats", "+um We saw 2 +big cats"),
        ("we saw two cats today", "We saw 2 cats +today"),
        ("we saw two dogs", "We saw 2 cats"),
        ("we saw two ca ts", "We saw 2 cats"),
        ("we sow like two cats", "We saw +like 2 cats"),
    ],
)
def test_an_added_word_is_extra_and_a_wrong_one_is_not(said, expected):
    result, _ = compare("We saw 2 cats.", said, "we saw two cats")
    assert " ".join("+" * word.extra + word.word for word in result.reading) == expected


def test_the_page_marks_the_sentence_tells_repeats_apart_and_plays_both(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    result, audio = compare("The cat saw the dog", "the cat um saw zhe dog", "the cat saw the dog")
    (flagged,) = (word for word in result.reading if word.flagged)
    assert (flagged.start, flagged.expert_start) == pytest.approx((15 * 0.06, 12 * 0.06), abs=0.05)
    display.show(result)
    display.write_page(tmp_path / "page.html", result, audio)
    terminal, page = capsys.readouterr().out, (tmp_path / "page.html").read_text(encoding="utf-8")
    for output in (terminal, page):
        assert "“the” (2 of 2, after “saw”): unlike the expert at “t”" in output
        assert "“um” (after “cat”): not in the text" in output
        assert "How unlike the expert the learner sounded" in output
    assert terminal.startswith("The cat [+um] saw the dog")
    assert page.index("<b>t</b>he<sub>2</sub>") < page.index("<audio") < page.index("<table")
    assert page.count("data:audio/mpeg") == 2
