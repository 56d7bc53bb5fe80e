#!/usr/bin/env python3
"""A model on native speakers, from text alone: false alarms and minimal pairs.

ARCTIC holds CMU ARCTIC's cmu_us_*_arctic folders, and TIMIT one folder of .wav, .txt and .wrd files for each speaker.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from common import FOLDER, arctic_sentences, model_option, print_table, run_list, timit_halves

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import without_stress
from earmark.corpus.text import written_words
from earmark.scoring.request import Request
from earmark.scoring.results import FLAGGED

FUNCTION_WORD = re.compile(
    "and|are|but|can|did|does|for|from|had|has|have|her|him|his|its|not|shall|she|than|that|the|their|them|then|there|"
    "these|they|this|those|was|were|what|when|which|who|will|with|would|you|your",
    re.IGNORECASE,
)


class MinimalPairs:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._words = lexicon, defaultdict(list)
        for word in lexicon.entries:
            if word.isalpha() and len(sounds := self._sounds(word)) == 1:
                for pattern in self._patterns(sounds[0]):
                    self._words[pattern].append(word)

    def of(self, word: str) -> list[str]:
        """Words that differ from this content word in one phone, and are no way of saying it."""
        sounds = self._sounds(word)
        if FUNCTION_WORD.fullmatch(word) or not sounds or len(sounds[0]) < 3:
            return []
        near = {other for pattern in self._patterns(sounds[0]) for other in self._words[pattern]}
        return sorted(other for other in near if self._sounds(other)[0] not in sounds)

    def _sounds(self, word: str) -> list[tuple[str, ...]]:
        return [without_stress(variant) for variant in self._lexicon.variants(word)]

    @staticmethod
    def _patterns(sounds: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        return ((*sounds[:place], "?", *sounds[place + 1 :]) for place in range(len(sounds)))


def verdicts(name: str, sentences: list[tuple[Path, str]], pairs: MinimalPairs, model: Path | None) -> list[str]:
    rng, requests, changed = random.Random(0), [], list[int | None]()
    for path, text in sentences:
        requests.append(Request(path, text))
        changed.append(None)
        words = written_words(text, Lexicon.english())
        for index in (index for index, word in enumerate(words) if pairs.of(word)):
            other = rng.choice(pairs.of(words[index]))
            requests.append(Request(path, " ".join([*words[:index], other, *words[index + 1 :]])))
            changed.append(index)
    results = list(zip(changed, run_list("score", requests, model), strict=True))
    genuine = [result for index, result in results if index is None]
    flagged = [phone.verdict in FLAGGED for r in genuine for word in r.expected_words for phone in word.phones]
    caught = [result.expected_words[index].verdict in FLAGGED for index, result in results if index is not None]
    totals = np.array([result.scores.total for result in genuine if result.scores])
    return [
        name,
        f"{np.mean(flagged):.1%} of {len(flagged):,}",
        f"{totals.mean():.1f}",
        f"{np.mean(totals >= 8):.0%}",
        f"{np.mean(caught):.1%} of {len(caught)}",
        f"{sum(result.message is not None for result in genuine)} of {len(genuine)}",
    ]


@click.command(help=__doc__)
@click.argument("arctic", type=FOLDER)
@click.argument("timit", type=FOLDER)
@click.option("--tuning-only", is_flag=True, help="Only the TIMIT speakers on which settings may be chosen.")
@model_option
def main(arctic: Path, timit: Path, tuning_only: bool, model: Path | None) -> None:
    halves = {name: paths for name, paths in timit_halves(timit).items() if name == "tuning" or not tuning_only}
    corpora = {
        f"TIMIT, {name} speakers": [(p, p.with_suffix(".txt").read_text().split(maxsplit=2)[2].strip()) for p in paths]
        for name, paths in halves.items()
    } | ({} if tuning_only else {"CMU ARCTIC": arctic_sentences(arctic)})
    pairs = MinimalPairs(Lexicon.english())
    print_table(
        ["Speakers", "Phones flagged", "Mean total", "Totals of 8 or more", "Minimal pairs caught", "Refused"],
        [verdicts(name, sentences, pairs, model) for name, sentences in corpora.items()],
    )


if __name__ == "__main__":
    main()
