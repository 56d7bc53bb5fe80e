#!/usr/bin/env python3
"""A model on native speakers, from text alone: false alarms, minimal pairs, other conditions and spliced errors.

WORK is that of egs/english, whose test speakers are used. CORPORA holds cmu_arctic, timit_sample, commonvoice and
rooms, none of which any model has heard.
"""

import random
import re
import runpy
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from common import FOLDER, ROOT, arctic_sentences, model_option, print_table, run_list, timit_halves
from minimal_pairs import MinimalPairs
from splices import splice_rows

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.text import written_words
from earmark.corpus.utterance import Utterance
from earmark.io.audio import read_audio, write_audio
from earmark.scoring.model import DEFAULT_MODEL, read_config
from earmark.scoring.request import Request
from earmark.scoring.results import FLAGGED, Assessment, WordResult
from earmark.scoring.verdicts import STRICTNESSES, Findings, Thresholds
from earmark.training.conditions import by_telephone, convolved, with_noise

Sentences = list[tuple[Path, str]]
NORTH_AMERICAN = re.compile(r"^(us|canada)$|United States English|Canadian English")
BRITISH_OR_AUSTRALIAN = re.compile(r"^(england|scotland|wales|australia)$|(England|Scottish|Australian) English")
PAIRS_A_SENTENCE, AUDIOBOOK_SENTENCES, WORDS_ALONE = 3, 60, 300


class Outcome(NamedTuple):
    genuine: list[Assessment]
    swapped: list[tuple[WordResult, float]]  # the changed word, and how far the sentence's total fell

    @property
    def words(self) -> list[WordResult]:
        return [word for result in self.genuine for word in result.expected_words]

    @property
    def mean_total(self) -> float:
        return float(np.mean(list(map(total_of, self.genuine))))


def total_of(result: Assessment) -> float:
    return (result.scores and result.scores.total) or 0.0


def outcome_of(sentences: Sentences, pairs: MinimalPairs, model: Path | None) -> Outcome:
    rng, requests, changed = random.Random(0), [], list[int | None]()
    for path, text in sentences:
        requests.append(Request(path, text))
        changed.append(None)
        words = written_words(text, Lexicon.english())
        others = {n: near for n, word in enumerate(words) if (near := pairs.of(word, 2 if len(words) == 1 else 3))}
        for index in rng.sample(sorted(others), min(PAIRS_A_SENTENCE, len(others))):
            requests.append(Request(path, " ".join([*words[:index], rng.choice(others[index]), *words[index + 1 :]])))
            changed.append(index)
    outcome = Outcome([], [])
    for place, result in zip(changed, run_list("score", requests, model), strict=True):
        if place is None:
            outcome.genuine.append(result)
        else:
            outcome.swapped.append((result.expected_words[place], total_of(outcome.genuine[-1]) - total_of(result)))
    return outcome


def groups(work: Path, corpora: Path) -> dict[str, Sentences]:
    test = [utterance for utterance in read_utterances(work / "data/valid") if utterance.split == "test"]
    crowd = runpy.run_path(str(ROOT / "egs/commonvoice/prepare.py"))["read"](corpora / "commonvoice")
    at_home = [u for u in crowd if isinstance(u, Utterance) and u.votes and u.votes[0] > max(u.votes[1], 1)]
    timit = timit_halves(corpora / "timit_sample")["held-out"]

    def of(utterances: Sequence[Utterance], most: int = 10**6) -> Sentences:
        sample = random.Random(0).sample(utterances, min(most, len(utterances)))
        return [(Path(utterance.audio), " ".join(utterance.words)) for utterance in sample]

    def with_accent(utterances: Sequence[Utterance], accent: re.Pattern[str]) -> Sentences:
        return of([u for u in utterances if accent.search(u.metadata.get("accent", ""))])

    return {
        "Studio": arctic_sentences(corpora / "cmu_arctic")
        + [(path, path.with_suffix(".txt").read_text().split(maxsplit=2)[2].strip()) for path in timit],
        "Audiobooks": of([u for u in test if u.corpus == "librispeech"], AUDIOBOOK_SENTENCES),
        "At home, North American": with_accent(test, NORTH_AMERICAN),
        "At home, North American, rare words": with_accent(at_home, NORTH_AMERICAN),
        "At home, British and Australian": with_accent(test + at_home, BRITISH_OR_AUSTRALIAN),
        "Words alone": of([u for u in test if u.corpus == "commands"], WORDS_ALONE),
    }


def conditions(rooms: Path) -> dict[str, Callable[[np.ndarray], np.ndarray]]:
    responses, noises = (cycle(map(read_audio, sorted(rooms.glob(f"{kind}-*")))) for kind in ("response", "noise"))
    return {
        "Studio, through a real room": lambda samples: convolved(np.pad(samples, (0, 4000)), next(responses)),
        "Studio, in noise at 10 dB": lambda samples: with_noise(samples, np.resize(next(noises), len(samples)), 10),
        "Studio, by telephone": lambda samples: by_telephone(samples, (300, 3400), "ULAW"),
    }


def changed_by(
    condition: Callable[[np.ndarray], np.ndarray], sentences: Sentences, folder: Path
) -> Iterator[tuple[Path, str]]:
    for number, (path, text) in enumerate(sentences):
        samples = condition(read_audio(path))
        write_audio(folder / f"{number}.wav", 0.9 * samples / abs(samples).max())
        yield folder / f"{number}.wav", text


def share(happened: Sequence[bool]) -> str:
    return f"{np.mean(happened):.1%} of {len(happened):,}"


def flagged_share(words: Sequence[WordResult], thresholds: Thresholds) -> float:
    def is_flagged(word: WordResult) -> bool:
        matches, scores = np.array([(phone.match, phone.score) for phone in word.phones], float).T
        return word.start is None or bool(Findings.of(matches, scores, word.guessed, thresholds).flagged.any())

    return float(np.mean(list(map(is_flagged, words))))


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.argument("corpora", type=FOLDER)
@model_option
def main(work: Path, corpora: Path, model: Path | None) -> None:
    pairs, sentences = MinimalPairs(Lexicon.english()), groups(work, corpora)
    outcomes = {name: outcome_of(own, pairs, model) for name, own in sentences.items()}
    with tempfile.TemporaryDirectory() as folder:
        for name, condition in conditions(corpora / "rooms").items():
            outcomes[name] = outcome_of(list(changed_by(condition, sentences["Studio"], Path(folder))), pairs, model)
        splices = splice_rows(sentences["Studio"], outcomes["Studio"].genuine, Path(folder), model)
    print_table(
        ["Speech", "Words flagged", "Minimal pairs caught", "Mean total", "Refused"],
        [
            [
                name,
                share([word.verdict in FLAGGED for word in outcome.words]),
                share([word.verdict in FLAGGED for word, _ in outcome.swapped]),
                f"{outcome.mean_total:.1f}",
                f"{sum(result.message is not None for result in outcome.genuine)} of {len(outcome.genuine)}",
            ]
            for name, outcome in outcomes.items()
        ],
    )
    falls = [fall >= 2 for _, fall in outcomes["Words alone"].swapped]
    print(f"A wrong word alone totals at least 2 less in {share(falls)}.\n")
    print_table(["Spliced into a studio sentence", "Word flagged"], [[name, share(flags)] for name, flags in splices])
    points = [read_config(model or DEFAULT_MODEL).thresholds.at(strictness) for strictness in STRICTNESSES]
    print_table(
        ["Flagged; caught", *STRICTNESSES],
        [
            [
                name,
                *(
                    f"{flagged_share(own.words, at):.1%}; {flagged_share([w for w, _ in own.swapped], at):.1%}"
                    for at in points
                ),
            ]
            for name, own in outcomes.items()
        ],
    )


if __name__ == "__main__":
    main()
