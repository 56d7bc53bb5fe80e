import numpy as np
import pytest
from scipy.stats import betabinom

from earmark.feedback.evidence import is_trouble
from earmark.feedback.gradebook import Gradebook
from earmark.feedback.register import ordered_dates
from earmark.scoring.results import Assessment, Candidate, PhoneResult, Rate, SentenceScores, WordResult

VERDICTS = {".": "correct", "~": "accented", "x": "mispronounced"}


def word(spelling, phone="TH", mark=".", **fields):
    heard = [Candidate(phone="S", ipa="s", probability=0.9)] * (mark == "x")
    sound = PhoneResult(
        phone=phone, letters=(0, 1), verdict=VERDICTS[mark], heard="S" if heard else phone, candidates=heard
    )
    return WordResult(**{"word": spelling, "verdict": VERDICTS[mark], "start": 0, "end": 1, "phones": [sound]} | fields)


def tries(phone, marks, **fields):
    """Each in a word of its own."""
    return [word(f"{phone}{number}", phone, mark, **fields) for number, mark in enumerate(marks)]


def reading(speaker="Ann", words=(), total=8.0, pace=None, **fields):
    scores = SentenceScores(accuracy=total, fluency=None, prosody=None, completeness=1, total=total)
    rate = pace and Rate(words_per_minute=200, words_correct_per_minute=pace, syllables_per_second=4)
    return Assessment(id="a", text="", speaker=speaker, status="ok", scores=scores, words=[*words], rate=rate, **fields)


def named(*results, strictness="normal"):
    return [tally.sound.phone for tally in Gradebook.of(results, strictness).pupils[0].to_practise]


def test_the_rule_is_a_ratio_of_beta_binomials():
    for count in (1, 2, 5, 20, 60):
        slips = np.arange(count + 1)
        expected = betabinom.pmf(slips, count, 2, 2) >= 40 * betabinom.pmf(slips, count, 0.5, 19.5)
        assert [is_trouble([(1, 1)] * k + [(0, 1)] * (count - k), "normal") for k in slips] == expected.tolist()


def test_a_sound_needs_evidence_and_the_worst_comes_first():
    assert named(reading(words=tries("TH", "x") + tries("S", "xxx" + "." * 40))) == []
    faults = tries("Z", "~~~~~..") + tries("V", "xx") + tries("TH", "xxxxxxxx..") + tries("N", "x" * 9 + "." * 21)
    assert named(reading(words=faults)) == ["TH", "V", "N"]
    assert named(borderline := reading(words=tries("TH", "xx.")), strictness="normal") == ["TH"]
    assert named(borderline, strictness="strict") == []


def test_one_word_read_many_times_does_not_condemn_its_sound():
    assert [named(*[reading(words=tries("TH", "x"))] * times) for times in (2, 3)] == [[], ["TH"]]
    assert named(*[reading(words=tries("TH", "x......"))] * 30) == []
    assert named(*[reading(words=tries("TH", "xxxx..."))] * 30) == ["TH"]


def test_skipped_guessed_and_forced_words_are_no_evidence():
    assert named(reading(words=tries("TH", "xxxx", verdict="omitted"))) == []
    assert named(reading(words=tries("TH", "xxxx", guessed=True))) == []
    assert named(reading(words=tries("TH", "xxxx"), message="Not of this text.")) == []


def test_what_a_sound_became_and_whether_it_is_mended():
    before, after = (reading(words=tries("TH", m), date=d) for m, d in (("xxxxx", "2024-01-01"), ("...", "2024-02-01")))
    (pupil,) = Gradebook.of([after, before]).pupils
    (tally,) = pupil.to_practise
    assert (tally.slips, len(tally.tries), tally.habit, pupil.lately(tally)) == (5, 8, "sounded like /s/ (S)", "0 of 3")


def test_another_languages_sound_gets_no_english_advice():
    words = tries("P", "xxx")
    for each in words:
        each.phones[0].letters = None
    (tally,) = Gradebook.of([reading(words=words)]).pupils[0].to_practise
    assert (tally.label, tally.tip) == ("P", "")


def test_one_pupils_trouble_is_not_the_classs():
    results = [
        reading("Ann", tries("TH", "x" * 20) + tries("V", "xxx")),
        reading("Bo", tries("TH", "x....") + tries("V", "xxx")),
        *(reading(name, [word(name, "R", "x"), word("red", "D", "x")]) for name in "CDEFG"),  # too little each
    ]
    book = Gradebook.of(results)
    common = {tally.sound.phone: [pupil.name for pupil in pupils] for tally, pupils in book.common_sounds}
    assert (common.pop("V"), common.pop("R"), "TH" in common) == (["Ann", "Bo"], [], False)
    assert [(each.word, each.missed_by) for each in book.hard_words] == [("red", list("CDEFG"))]


def test_averages_leave_out_what_was_not_scored_and_pool_the_pace():
    (pupil,) = Gradebook.of(
        [
            reading(words=[word("a", end=30)], total=4, pace=60, date="2024-03-01"),  # 30 words
            reading(words=[word("a", end=90)], total=9, pace=100, date="2024-01-01"),  # 150 words
            reading(words=[word("a", end=60)], total=8, pace=300, date="2024-01-01", transcribed=True),
            Assessment(id="b", text="", speaker="Ann", date="2024-04-01", status="no-speech"),
        ]
    ).pupils
    own = pupil.averages
    assert (own.scored, own.unscored, own.total, own.scores["fluency"], own.pace) == (3, 1, 7, None, 90)
    assert pupil.change == 4 - 8.5


def test_names_are_one_whatever_their_case_and_spacing():
    names = ["zoë  li", "Zoe\u0308 Li\u200b", "Zoë\u00a0Li", "Zoe Li", "007", "7", None]
    book = Gradebook.of([reading(name) for name in names])
    assert [len(pupil.results) for pupil in book.pupils] == [3, 1, 1, 1, 1]
    assert book.pupils[0].name.endswith(" Li")
    assert book.notes == ["Recordings with no name are together under (no name): 1 of 7."]


@pytest.mark.parametrize(
    ("typed", "order"),
    [
        (["2024-02-01", "2023-12-31"], [1, 0]),
        (["Week 10", "week 2", "Week1"], [2, 1, 0]),
        (["08/02/2024", "01/02/2024"], [1, 0]),  # whether the day or the month is first
        (["01/03/2024", "08/02/2024"], None),
        (["before", "after"], None),
    ],
)
def test_dates_are_put_in_order_only_where_it_is_certain(typed, order):
    assert ordered_dates(typed) == ([typed[place] for place in order or range(len(typed))], order is not None)
    assert (Gradebook.of([reading(date=date) for date in typed]).pupils[0].change is None) == (order is None)
