"""The shipped model on real learners. Each floor is a little under what was reached on this sample."""

import json

import numpy as np
import pytest

import earmark

EVERY = 10  # of the test set's 2,500 recordings


@pytest.fixture(scope="module")
def marks_and_results(corpus):
    root = corpus("speechocean762")
    official = json.loads((root / "resource/scores.json").read_text())
    sample = [line.split() for line in (root / "test/wav.scp").read_text().splitlines()][::EVERY]
    marks = [official[name] for name, _ in sample]
    requests = [
        earmark.Request(root / audio, entry["text"], " | ".join(" ".join(word["phones"]) for word in entry["words"]))
        for (_, audio), entry in zip(sample, marks, strict=True)
    ]
    return marks, list(earmark.Scorer.load().score_many(requests, force=True))


def correlation(marks, scores):
    return np.corrcoef(marks, scores)[0, 1]


def test_phone_scores_follow_the_experts(marks_and_results):
    marks, results = marks_and_results
    theirs = [mark for entry in marks for word in entry["words"] for mark in word["phones-accuracy"]]
    ours = [phone.score for result in results for word in result.expected_words for phone in word.phones]
    assert correlation(theirs, ours) > 0.80  # 0.812


def test_word_totals_follow_the_experts(marks_and_results):
    marks, results = marks_and_results
    theirs = [word["total"] for entry in marks for word in entry["words"]]
    ours = [word.total for result in results for word in result.expected_words]
    assert correlation(theirs, ours) > 0.73  # 0.743


def test_fluency_follows_the_experts(marks_and_results):
    marks, results = marks_and_results
    theirs, ours = [entry["fluency"] for entry in marks], [result.scores.fluency for result in results]
    assert correlation(theirs, ours) > 0.845  # 0.856
