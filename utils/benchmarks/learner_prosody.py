#!/usr/bin/env python3
"""Stress, fluency and words correct a minute against the experts' marks, in a speechocean762 work folder."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from common import FOLDER, figure, model_option, print_table, run_list

from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import BEST_SCORE, Rating, Utterance
from earmark.evaluation.metrics import regression
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment

WRONG_PHONE = 1.0  # a word with a phone whose mean mark is this or less was misread


def pcc(rows: Sequence[tuple[str, float | None, float | None]]) -> str:
    """From (speaker, the experts' value, the model's)."""
    speakers, marks, scores = zip(*rows, strict=True)
    numbers = np.unique(speakers, return_inverse=True)[1]
    return figure(regression(np.array(marks, float), np.array(scores, float), numbers)["pcc"])


def column(utterances: Sequence[Utterance], results: Sequence[Assessment]) -> dict[str, str]:
    words, fluencies, rates = [], [], []
    for utterance, result in zip(utterances, results, strict=True):
        panel, speaker = utterance.consensus or Rating(), utterance.speaker
        words += [(speaker, *pair) for pair in zip(panel.words["stress"], result.expected_words, strict=True)]
        fluencies.append((speaker, panel.sentence["fluency"], result.scores.fluency if result.scores else None))
        if result.rate:
            minutes = sum(word.start is not None for word in result.expected_words) / result.rate.words_per_minute
            correct = sum(np.min(np.array(marks, float)) > WRONG_PHONE for marks in panel.phones or [])
            rates.append((speaker, correct / minutes, result.rate))

    def misplaced(is_right: bool) -> str:
        own = [word for _, mark, word in words if len(word.syllables) > 1 and (mark == BEST_SCORE) == is_right]
        return f"{np.mean([word.stress_verdict == 'misplaced' for word in own]):.1%} of {len(own):,}"

    return {
        "Word stress PCC": pcc([(speaker, mark, word.stress) for speaker, mark, word in words]),
        "Misplaced, where the experts accept the stress": misplaced(True),
        "Misplaced, where they do not": misplaced(False),
        "Fluency PCC": pcc(fluencies),
        "Words correct a minute, PCC": pcc([(s, own, rate.words_correct_per_minute) for s, own, rate in rates]),
        "The same, if every word read were counted": pcc([(s, own, rate.words_per_minute) for s, own, rate in rates]),
    }


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@model_option
def main(work: Path, split: str, model: Path | None) -> None:
    utterances = [u for u in read_utterances(work / "data/valid") if u.split == split and u.ratings]
    requests = [
        Request(u.audio, " ".join(u.words), phones)
        for u in utterances
        for phones in (" | ".join(map(" ".join, u.phones or [])), None)
    ]
    results = run_list("score", requests, model)
    canonical, text = column(utterances, results[::2]), column(utterances, results[1::2])
    print_table(["Measure", "Canonical phones", "Text alone"], [[name, canonical[name], text[name]] for name in text])


if __name__ == "__main__":
    main()
