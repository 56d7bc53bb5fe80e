#!/usr/bin/env python3
"""Is the advice true? On a finished recipe's learners, against the experts' marks and against swaps in the text.

The experts say which sounds were wrong, but not what was said instead. So a sound that they all accepted is swapped in
the text for a neighbour or for any other of its kind, and the advice should name the sound that was taken out.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
from common import FOLDER, NEIGHBOURS, model_option, print_table, rate_row, run_list

from earmark.corpus.phones import CONSONANTS, VOWELS, base_phone, without_stress
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import BEST_PHONE_SCORE, Utterance
from earmark.feedback.advice import substitute
from earmark.feedback.marks import worst_of
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment

SWAPS = 3  # in a sentence, each in a word of its own


class Trial(NamedTuple):
    utterance: Utterance
    request: Request
    swaps: dict[tuple[int, int], str]  # the phone that was said, at each word and place where the text has another


def marks_of(utterance: Utterance) -> list[list[float | None]]:
    return (utterance.consensus and utterance.consensus.phones) or []


def trials(utterance: Utterance, rng: random.Random) -> Iterator[Trial]:
    text, phones = " ".join(utterance.words), [list(word) for word in utterance.phones or []]
    yield Trial(utterance, Request(utterance.audio, text), {})
    well_said = [index for index, marks in enumerate(marks_of(utterance)) if set(marks) == {BEST_PHONE_SCORE}]
    swaps = {}
    for index in rng.sample(well_said, min(SWAPS, len(well_said))):
        place = rng.randrange(len(phones[index]))
        said = swaps[index, place] = base_phone(phones[index][place])
        kind = [phone for phone in (VOWELS if said in VOWELS else CONSONANTS) if phone != said]
        phones[index][place] = rng.choice(rng.choice([NEIGHBOURS[said] or kind, kind]))
    yield Trial(utterance, Request(utterance.audio, text, " | ".join(map(" ".join, phones))), swaps)


def outcomes(trial: Trial, result: Assessment) -> Iterator[tuple[str, bool]]:
    words = result.expected_words
    for (index, place), said in trial.swaps.items():
        if (phone := words[index].phones[place]).verdict == "mispronounced":
            yield "A swapped sound that is flagged: a substitute is named", bool(named := substitute(phone))
            likeliest = next(candidate for candidate in phone.candidates if candidate.phone != phone.phone)
            yield f"The likeliest other sound, {'named' if named else 'not named'}: right", likeliest.phone == said
    if trial.request.phones:
        return
    for word, phones, marks in zip(words, trial.utterance.phones or [], marks_of(trial.utterance), strict=True):
        if (worst := worst_of(word.phones)) and without_stress(phones) == tuple(each.phone for each in word.phones):
            kind = "a named substitute" if substitute(worst) else f"a sound that is {worst.verdict}"
            yield f"Advice about {kind}: an expert marked it down", marks[word.phones.index(worst)] != BEST_PHONE_SCORE


def report(planned: Sequence[Trial], results: Sequence[Assessment]) -> None:
    rates = defaultdict(list)
    for trial, result in zip(planned, results, strict=True):
        for label, happened in outcomes(trial, result):
            rates[label].append((trial.utterance.speaker, happened))
    print_table(["Trial", "Cases", "Rate"], [rate_row(label, rates[label]) for label in sorted(rates)])


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--utterances", default=200, help="Drawn at random.")
@model_option
def main(work: Path, split: str, utterances: int, model: Path | None) -> None:
    rng = random.Random(0)
    drawn = rng.sample([each for each in read_utterances(work / "data/valid") if each.split == split], utterances)
    planned = [trial for utterance in drawn for trial in trials(utterance, rng)]
    report(planned, run_list("score", [trial.request for trial in planned], model))


if __name__ == "__main__":
    main()
