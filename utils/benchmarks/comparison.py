#!/usr/bin/env python3
"""The crowd-votes paper's four scorers: against WORK's word scores, and between CMU ARCTIC's two native speakers.

A word's score is the mean over its characters. The learners' expert is synthesised.
"""

import random
from itertools import groupby
from pathlib import Path

import click
import numpy as np
from common import FOLDER, arctic_sentences, figure, print_table

from earmark.comparison.comparer import Comparer
from earmark.comparison.contrast import Expert, contrast
from earmark.comparison.results import Comparison
from earmark.corpus.utterance import WORD_ASPECTS
from earmark.evaluation.labelled import read_labelled
from earmark.evaluation.metrics import regression
from earmark.evaluation.predictions import read_predictions
from earmark.evaluation.settings import LabelSettings
from earmark.io.audio import read_audio

SCORERS = ("probability", "hellinger", "jensen_shannon", "cross_entropy")
SIGNS = np.array([1, -1, -1, -1])  # so that higher is better


def by_word(result: Comparison) -> np.ndarray:
    """(words, SCORERS)."""
    words = groupby(result.characters, lambda character: character.word)
    return np.array([np.mean([[getattr(c, name) for name in SCORERS] for c in own], axis=0) for _, own in words])


def learners(comparer: Comparer, work: Path, count: int) -> None:
    test = read_labelled(work / "data/valid", work / "exp/gop", LabelSettings())["test"]
    chosen = sorted(random.Random(0).sample(range(len(test.utterances)), count))
    utterances = [test.utterances[number] for number in chosen]
    found = np.vstack([by_word(comparer.compare(u.audio, None, " ".join(u.words))) for u in utterances]) * SIGNS
    words = np.isin(np.repeat(np.arange(len(test.cuts)), [len(u.words) for u in test.utterances]), chosen)
    speakers = np.unique(test.speakers("word")[words], return_inverse=True)[1]
    accuracy = WORD_ASPECTS.index("accuracy")
    ours = read_predictions(work / "exp/models/scorer", "test")["word_score"][words, accuracy]
    rows = [
        [name, figure(regression(test.panel.word[words, accuracy, 0], scores, speakers)["pcc"])]
        for name, scores in zip([*SCORERS, "earmark's scorer"], [*found.T, ours], strict=True)
    ]
    print_table([f"{words.sum():,} words, {speakers.max() + 1} speakers", "PCC with word accuracy"], rows)


def natives(comparer: Comparer, arctic: Path, count: int) -> None:
    """A wrong word is planted by giving the learner the text and the expert of a sentence with one word changed."""
    sentences, recogniser, rng = arctic_sentences(arctic), comparer.recogniser, random.Random(0)
    pairs = list(zip(sentences[: len(sentences) // 2], sentences[len(sentences) // 2 :], strict=True))[:count]
    vocabulary = sorted({word for _, text in sentences for word in recogniser.alphabet.spell(text) if len(word) > 3})
    alike, planted, worst, clarity = [], [], [], []
    for (learner, text), (expert, _) in pairs:
        result = comparer.compare(learner, expert, text)
        alike.append(by_word(result))
        clarity.append(result.experts[0].clarity)
        words = list(result.words)
        place = rng.choice([k for k, word in enumerate(words) if len(word) > 3])
        words[place] = rng.choice(
            [word for word in vocabulary if len(word) == len(words[place]) and word not in words] or vocabulary
        )
        voice = Expert("", comparer.synthesised(words))
        scores = by_word(
            contrast("", words, recogniser.recognise(read_audio(learner), words), [voice], recogniser.alphabet)
        )
        planted.append(scores[place])
        worst.append((scores * SIGNS).argmin(axis=0) == place)
    columns = zip(SCORERS, np.vstack(alike).mean(axis=0), np.mean(planted, axis=0), np.sum(worst, axis=0), strict=True)
    print_table(
        ["Scorer", "A word, one native against the other", "A planted wrong word", "It is the sentence's worst"],
        [[name, f"{same:.3f}", f"{wrong:.3f}", f"{found} of {len(pairs)}"] for name, same, wrong, found in columns],
    )
    print(f"The native expert's clarity was {np.mean(clarity):.2f} on average, and {min(clarity):.2f} at the least.\n")


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.argument("arctic", type=FOLDER)
@click.option("--utterances", default=150, help="Of WORK's test set.")
@click.option("--sentences", default=25, help="Of ARCTIC.")
def main(work: Path, arctic: Path, utterances: int, sentences: int) -> None:
    comparer = Comparer()
    natives(comparer, arctic, sentences)
    learners(comparer, work, utterances)


if __name__ == "__main__":
    main()
