"""Aligning, and following a reader through skips and restarts, on scores made up to say exactly what was spoken."""

from functools import cache

import numpy as np
import pytest

from earmark.alignment.aligner import Aligner
from earmark.alignment.decoding import Insertion, decode
from earmark.alignment.graph import SILENCE_COST
from earmark.alignment.search import Search
from earmark.alignment.settings import DecodingPenalties
from earmark.corpus.phones import PhoneSet
from earmark.errors import InputError

PHONES = PhoneSet("abcdefghijkl")


def spoken(sounds):
    """Nine frames a letter. A space is silence, and a capital is a sound said badly."""
    numbers = [PHONES.numbers(sound.lower())[0] if sound != " " else 0 for sound in sounds]
    states = np.repeat([3 * number + k for number in numbers for k in range(3)], 3)
    badly = np.repeat([sound.isupper() for sound in sounds], 9)
    scores = np.full((len(states), 3 * len(PHONES)), -10.0, np.float32)
    scores[badly, -1] = 0
    scores[range(len(states)), states] = -3 * badly
    return scores


def words(text):
    return [[list(variant) for variant in word.split("/")] for word in text.split()]


def marked(text, sounds):
    """The sounds that were scored, with + for each that was inserted. Nothing may be stretched or left over."""
    text, scores = words(text), spoken(sounds)
    decoded = decode(text, PHONES, scores, DecodingPenalties())
    alignment = decoded.aligner([text[index] for index in decoded.words], PHONES)(scores)
    marks = np.full(len(scores), " ")
    for insertion in decoded.insertions:
        marks[insertion.start : insertion.end] = "+"
    for symbol, start, end in zip(alignment.symbols, alignment.starts, alignment.ends, strict=True):
        marks[start:end] = symbol
    return "".join(marks[4::9])


def passage(count):
    generator = np.random.default_rng(0)
    return ["".join(generator.choice(PHONES.names[1:], 4, replace=False)) for _ in range(count)]


def test_variants_pauses_and_doubled_phones():
    alignment, _ = Aligner(words("ab/ac cd e"), PHONES)(spoken("  accd    e "))
    assert alignment.pronunciations == [["a", "c"], ["c", "d"], ["e"]]
    assert alignment.starts.tolist() == [18, 27, 36, 45, 90]
    assert alignment.word_frames().tolist() == [[18, 36], [36, 54], [90, 99]]
    assert alignment.phone_of_frame(108)[[0, 18, 53, 54, 98, 99]].tolist() == [-1, 0, 3, -1, 4, -1]


def test_too_few_frames():
    with pytest.raises(InputError, match="cannot be fitted"):
        Aligner(words("abcd"), PHONES)(spoken("a"))


@pytest.mark.parametrize(
    ("sounds", "attempted", "insertions"),
    [
        (" abc def ghi ", [0, 1, 2], []),
        (" abc ghi ", [0, 2], []),
        (" abc     ", [0], []),
        (" ghi ", [2], []),
        ("      ", [], []),
        (" abc kl def ghi ", [0, 1, 2], [Insertion(1, 45, 63)]),
        (" abc jkl ghi ", [0, 1, 2], []),  # a poor attempt, not an omission and an insertion
        (" abc def def ghi ", [0, 1, 2], [Insertion(1, 45, 72)]),
        (" abc def ghi abc def ", [0, 1, 2], [Insertion(3, 117, 180)]),
    ],
)
def test_following_a_reader(sounds, attempted, insertions):
    decoded = decode(words("abc def ghi"), PHONES, spoken(sounds), DecodingPenalties())
    assert (decoded.words, decoded.insertions) == (attempted, insertions)


@pytest.mark.parametrize(
    ("sounds", "expected"),
    [
        ("ab cd   ab cd ef gh ij", "+++++   ab cd ef gh ij"),  # a false start
        ("ab c   ab cd ef gh ij", "++++   ab cd ef gh ij"),  # broken off within a word
        ("ab cd ef gh ij   ab cd ef gh ij", "++++++++++++++   ab cd ef gh ij"),  # the last among equals
        ("ab cd ef gh ij   ab CD EF gh ij", "ab cd ef gh ij   ++++++++++++++"),  # the better
        ("ab cd EF GH IJ   AB CD ef gh ij", "++++++++++++++   ab cd ef gh ij"),  # not the best of both
        ("AB CD EF GH IJ   ab cd ef gh", "ab cd ef gh ij   +++++++++++"),  # the whole one
        ("ab cd ef   ab cd ef gh ij   ab cd", "++++++++   ab cd ef gh ij   +++++"),
        ("ab cd ef cd ef gh ij", "ab +++++ cd ef gh ij"),  # a phrase again
        ("ab cd cd cd ef gh ij", "ab +++++ cd ef gh ij"),
        ("ab cd ef gh IJ ij", "ab cd ef gh ++ ij"),  # a correction
        ("ab cd ef   ab cd ef", "++++++++   ab cd ef"),  # the rest is not read, either time
        ("ab cd ab cd gh ij", "+++++ ab cd gh ij"),  # a restart and then a skip
    ],
)
def test_one_take_is_scored_and_the_rest_is_inserted(sounds, expected):
    assert marked("ab cd ef gh ij", sounds) == expected


def test_a_refrain_is_not_a_restart():
    decoded = decode(words("abc def ghi " * 4), PHONES, spoken("abc ghi " * 4), DecodingPenalties())
    assert (decoded.words, decoded.insertions) == ([0, 2, 3, 5, 6, 8, 9, 11], [])


@pytest.mark.parametrize(
    "read",
    [
        [*range(10), *range(1500, 1520), *range(1995, 2000)],
        [*range(900, 930)],
        [*range(300), *range(400)],  # starts again, far back
    ],
)
def test_a_long_jump_loses_no_word_that_was_read(read):
    text = passage(2000)
    decoded = decode(words(" ".join(text)), PHONES, spoken(" ".join(text[i] for i in read)), DecodingPenalties())
    assert decoded.words == sorted(set(read))


def test_a_long_passage_is_aligned_between_anchors_as_if_whole():
    text, scores = words("abc def gh ijkl " * 50), spoken("abcdef ghijkl" * 50 + "   ")
    decoded = decode(text, PHONES, scores, DecodingPenalties())
    assert len(decoded.anchors) > 2
    pieces, (whole, _) = decoded.aligner(text, PHONES)(scores), Aligner(text, PHONES)(scores)
    assert np.array_equal([pieces.starts, pieces.ends], [whole.starts, whole.ends])


def test_the_search_equals_a_plain_recursion_over_segments():
    phones, generator = PhoneSet("ab"), np.random.default_rng(0)
    text = words("a ba/b ab")
    skip, restart, further = 6.0, 1.5, 1.0
    penalties = DecodingPenalties(skip_cost=skip, filler_cost=3.0, filler_frame_cost=2.0, shortest_filler_frames=4)

    def best_score(scores):
        scores = np.column_stack([scores, scores[:, 3:].max(axis=1) - 2.0]) - scores.max(axis=1, keepdims=True)

        @cache
        def within(states, frame, gap, may_break):
            """The best from this frame on, which is spent in the first of these states."""
            if frame == len(scores):
                return -np.inf
            options = [within(states, frame + 1, gap, may_break)]
            if len(states) == 1:
                options.append(arriving(gap + may_break, frame + 1))
            else:
                options.append(within(states[1:], frame + 1, gap, may_break))
                if may_break and states[0] % 3 == 2:
                    options += [leaving(to, frame + 1) - restart - further * (gap - to) for to in range(gap + 1)]
            return scores[frame, states[0]] + max(options)

        def arriving(gap, frame):
            def cost(to):
                return 0 if to == gap else (skip if to > gap else restart) + further * (abs(to - gap) - 1)

            return max(leaving(to, frame) - cost(to) for to in range(len(text) + 1))

        @cache
        def leaving(gap, frame):
            if frame == len(scores):
                return -skip * (gap < len(text))
            variants = [tuple(3 * n + k for n in phones.numbers(v) for k in range(3)) for v in [*text, []][gap]]
            return max(
                within((0, 1, 2), frame, gap, False) - SILENCE_COST,
                within((-1,) * 4, frame, gap, False) - 3.0,
                *(within(states, frame, gap, True) for states in variants),
            )

        return arriving(0, 0)

    kinds = set()
    for _ in range(40):
        scores = generator.normal(0, 4, size=(generator.integers(3, 40), 9)).astype(np.float32)
        segments, score = Search(text, phones, scores, penalties)(skip, restart)
        assert score == pytest.approx(best_score(scores), abs=0.02)
        kinds |= {segment.kind for segment in segments}
    assert kinds == {"word", "fragment", "filler"}
