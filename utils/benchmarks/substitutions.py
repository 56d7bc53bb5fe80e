#!/usr/bin/env python3
"""Errors in the audio itself, on synthetic speech: are they flagged, and are their neighbours spared?

Each sentence is a recipe's test transcript, said with one typical substitution. Training does not use this voice.
"""

import random
import tempfile
from collections import defaultdict
from pathlib import Path

import click
import numpy as np
import soundfile
from common import FOLDER, model_option, print_table, run_list

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import VOWELS, without_stress
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.synthesis import Voice
from earmark.io.audio import SAMPLE_RATE
from earmark.scoring.request import Request
from earmark.scoring.results import FLAGGED

SUBSTITUTIONS = {"TH": "S", "DH": "D", "R": "L", "L": "R", "V": "W", "P": "B", "IY1": "IH1", "IH1": "IY1"}


def places_of(phone: str, words: list[list[str]]) -> list[tuple[int, int]]:
    """A consonant must come before a vowel, where the voice sounds it clearly."""
    return [
        (index, place)
        for index, word in enumerate(words)
        for place, symbol in enumerate(word)
        if symbol == phone and set(VOWELS).intersection(without_stress(word[place : place + 2]))
    ]


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--voice", default="en_GB-cori-high")
@click.option("--each", default=8, help="Sentences for each substitution.")
@model_option
def main(work: Path, voice: str, each: int, model: Path | None) -> None:
    lexicon, speaker, rng = Lexicon.english(), Voice(voice), random.Random(0)
    texts = [u.words for u in read_utterances(work / "data/valid") if u.split == "test"]
    sentences = [(t, [list(lexicon.variants(w)[0]) for w in t]) for t in texts if all(map(lexicon.variants, t))]
    requests: list[Request] = []
    planted = []
    with tempfile.TemporaryDirectory() as folder:
        for phone, substitute in SUBSTITUTIONS.items():
            for text, words in rng.sample([pair for pair in sentences if places_of(phone, pair[1])], each):
                index, place = rng.choice(places_of(phone, words))
                said = [list(word) for word in words]
                said[index][place] = substitute
                path = Path(folder) / f"{len(requests)}.wav"
                soundfile.write(path, np.pad(speaker.say(said), 4000), SAMPLE_RATE)
                requests.append(Request(path, " ".join(text)))
                planted.append((f"{phone} said as {substitute}", index))
        results = run_list("score", requests, model)

    flags, others = defaultdict(list), []
    for (label, index), result in zip(planted, results, strict=True):
        verdicts = [word.verdict in FLAGGED for word in result.expected_words]
        flags[label].append(verdicts.pop(index))
        others += verdicts
    flags["No planted error"] = others
    print_table(["Word with", "Flagged"], [[label, f"{sum(found)} of {len(found)}"] for label, found in flags.items()])


if __name__ == "__main__":
    main()
