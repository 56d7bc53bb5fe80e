import numpy as np
import pytest

from earmark.corpus.utterance import Rating, Utterance
from earmark.scoring.results import Assessment, PhoneResult, WordResult
from earmark.scoring.verdicts import Thresholds
from earmark.training.calibration import UNCALIBRATED, calibrated
from earmark.training.settings import ScorerSettings

EVEN = np.linspace(0, 1, 1001)
SETTINGS = ScorerSettings(false_alarm_rate=0.1, native_false_alarm_rate=0.2)


def dev(matches, scores=2.0, mark=None, native=False):
    """A recording of one word of one phone for each match."""
    ratings = {} if mark is None else {"ada": Rating(phones=[[mark]])}
    utterance = Utterance("id", "", "speaker", ["a"], phones=[["AH"]], ratings=ratings, native=native)
    phones = [
        PhoneResult(phone="AH", match=m, score=s) for m, s in zip(*np.broadcast_arrays(matches, scores), strict=True)
    ]
    words = [WordResult(word="a", phones=[phone]) for phone in phones]
    return [(utterance, Assessment(id="", text="", status="ok", words=[word])) for word in words]


def test_the_match_flags_the_share_of_natives_words_that_is_allowed():
    assert calibrated(UNCALIBRATED, dev(EVEN, native=True), SETTINGS).least_match == pytest.approx(0.2)


def test_unrated_speakers_who_are_not_natives_set_no_threshold():
    assert calibrated(UNCALIBRATED, dev(EVEN), SETTINGS) == UNCALIBRATED
    assert calibrated(UNCALIBRATED, dev(EVEN, native=True) + dev(EVEN / 99), SETTINGS).least_match == 0.2


def test_match_and_score_together_flag_the_allowed_share_of_accepted_words():
    scores = np.random.default_rng(0).permutation(0.5 + 1.5 * EVEN)
    found = calibrated(UNCALIBRATED, dev(EVEN, scores, mark=2) + dev(EVEN / 99, 0.1, mark=1), SETTINGS)
    assert np.mean((found.least_match > EVEN) | (scores < found.least_score)) == pytest.approx(0.1, abs=0.003)


def test_a_refit_follows_its_own_panel_but_is_never_harder_on_the_match():
    start = Thresholds(least_match=0.01, least_score=1.2, least_fit=0.4)
    found = calibrated(start, dev(0.9, 0.5 + EVEN, mark=2), SETTINGS)
    assert found == Thresholds(least_match=0.01, least_score=0.6, least_fit=0.4)
