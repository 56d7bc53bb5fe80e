from collections import Counter

import kaldiio
import numpy as np

from earmark.corpus.ratings import Scores
from earmark.corpus.split import balanced_sample
from earmark.corpus.utterance import Rating, Utterance
from earmark.evaluation.references import phone_errors, reference_errors
from earmark.evaluation.settings import LabelSettings
from earmark.io.kaldi import key_of
from earmark.io.kaldi_archive import archive

NAN = np.nan
UTTERANCE = Utterance(
    "u",
    "u.wav",
    "s",
    ["go", "on"],
    phones=[["G", "OW"], ["AA", "N"]],
    ratings={
        "a1": Rating(phones=[[2, 1], [0, None]], insertions=[(0, 0)], sentence={"total": 6}),
        "a2": Rating(phones=[[2, 2], [1, None]], words={"total": [10, None]}, sentence={"total": 9}),
    },
    consensus=Rating(words={"total": [9, 4]}),
)


def test_the_panel_is_official_where_given_and_else_the_mean_of_those_who_rated():
    panel = Scores.of_panel(UTTERANCE, 4)
    np.testing.assert_array_equal(panel.phone[:, 0], [2, 1.5, 0.5, NAN])
    np.testing.assert_array_equal(panel.word[..., 0], [[NAN, NAN, 9], [NAN, NAN, 4]])
    np.testing.assert_array_equal(panel.sentence[0, :, 0], [NAN, NAN, NAN, 7.5])


def test_references_with_a_tie_and_missing_ratings():
    errors = reference_errors(UTTERANCE, ["a1", "a2", "absent"], 4, LabelSettings())
    #          a1 a2 absent MAX AND0 AND1
    wanted = [[0, 0, NAN, 0, 0, 0], [1, 0, NAN, 0, 0, 1], [1, 1, NAN, 1, 1, 1], [NAN] * 6]
    np.testing.assert_array_equal(errors, wanted)


def test_what_counts_as_an_error_is_a_setting():
    errors = phone_errors(UTTERANCE, ["a1"], 4, LabelSettings(error_below=1, insertions_are_errors=True))
    np.testing.assert_array_equal(errors[:, 0], [1, 0, 1, NAN])


def test_dev_speakers_are_balanced_for_sex_and_age():
    groups = [(gender, age) for gender in "fm" for age in ("9", "10", "35") for _ in range(10)]
    people = [Utterance("", "", str(n), [], metadata={"gender": g, "age": age}) for n, (g, age) in enumerate(groups)]
    drawn = balanced_sample(people, 0.2, seed=0)
    assert Counter(groups[int(speaker)] for speaker in drawn) == dict.fromkeys(groups, 2)
    assert drawn == balanced_sample(people[::-1], 0.2, seed=0) != balanced_sample(people, 0.2, seed=1)


def test_kaldi_reads_back_an_archive_whatever_the_ids(tmp_path):
    arrays = {"plain": np.eye(2), "with space/and $(slash)": np.arange(3.0), "录音": np.ones((1, 4))}
    with archive(tmp_path / "a.ark") as add:
        for name, array in arrays.items():
            add(name, array)
    read = kaldiio.load_scp(str(tmp_path / "a.scp"))
    assert len(read) == 3
    for name, array in arrays.items():
        np.testing.assert_array_equal(read[key_of(name)], array)
