#!/usr/bin/env python3
"""False starts, repeats and long skips, made by cutting and joining real recordings.

ARCTIC holds CMU ARCTIC's cmu_us_*_arctic folders. Of SPEECHOCEAN, the corpus's own folder, only the test set is used.
"""

import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import soundfile
from common import FOLDER, arctic_sentences, model_option, print_table, run_list

from earmark.io.audio import SAMPLE_RATE, read_audio
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment

TOLERANCE_SECONDS = 0.15
PAUSE_SECONDS = 0.25
WEAK_ACCURACY = 5  # of 10, or less

Sentence = tuple[Path, str]


class Case(NamedTuple):
    kind: str
    samples: np.ndarray
    takes: list[np.ndarray]  # the (words, 2) times that would each be right


def times_of(result: Assessment) -> np.ndarray:
    return np.array([(word.start, word.end) for word in result.expected_words], float)


def cases(samples: np.ndarray, times: np.ndarray, generator: random.Random) -> Iterator[Case]:
    def again(kind: str, stop: float, resume: float, unmoved: Sequence[int]) -> Case:
        """The reader gets to `stop`, and goes back to `resume`. So many words may be scored from before that."""
        pause = np.resize(samples[: SAMPLE_RATE // 20], int(PAUSE_SECONDS * SAMPLE_RATE))
        joined = np.concatenate([samples[: int(stop * SAMPLE_RATE)], pause, samples[int(resume * SAMPLE_RATE) :]])
        moved = [np.arange(len(times))[:, None] >= count for count in unmoved]
        return Case(kind, joined, [times + (stop + PAUSE_SECONDS - resume) * later for later in moved])

    word = generator.randrange(1, len(times) - 2)
    yield again("A second take", len(samples) / SAMPLE_RATE, 0, [0, len(times)])
    yield again("A false start, broken off in a word", times[word].mean(), 0, [0])
    yield again("A word repeated", times[word, 1], times[word, 0], [word, word + 1])
    yield again("Three words repeated", times[word + 1, 1], times[word - 1, 0], [word - 1, word + 2])


def restart_rows(name: str, sentences: Sequence[Sentence], folder: Path, model: Path | None) -> list[list[str]]:
    generator, requests = random.Random(0), []
    made: list[tuple[Case, Assessment]] = []
    for (path, text), plain in zip(sentences, run_list("score", [Request(*s) for s in sentences], model), strict=True):
        if len(times := times_of(plain)) > 3 and not np.isnan(times).any():
            for case in cases(read_audio(path), times, generator):
                soundfile.write(joined := folder / f"{len(made)}.wav", case.samples, SAMPLE_RATE)
                made.append((case, plain))
                requests.append(Request(joined, text))

    outcomes = defaultdict(list)
    for (case, plain), result in zip(made, run_list("score", requests, model), strict=True):
        assert result.scores and plain.scores
        is_one_take = any(abs(times_of(result) - take).max() <= TOLERANCE_SECONDS for take in case.takes)
        is_listed = len(result.words) > len(result.expected_words)
        outcomes[case.kind].append((is_one_take, is_listed, (result.scores.total or 0) - (plain.scores.total or 0)))
    return [
        [name, kind, str(len(rows)), *map(format, np.mean(rows, axis=0), (".0%", ".0%", "+.2f"), strict=True)]
        for kind, rows in outcomes.items()
    ]


def skip_row(name: str, sentences: Sequence[Sentence], folder: Path, model: Path | None) -> list[str]:
    """The text is all of the sentences, and the first and last three are read."""
    read = [*sentences[:3], *sentences[-3:]]
    soundfile.write(path := folder / "skip.wav", np.concatenate([read_audio(path) for path, _ in read]), SAMPLE_RATE)
    (result,) = run_list("score", [Request(path, " ".join(text for _, text in sentences))], model)
    first, last = (sum(len(text.split()) for _, text in part) for part in (read[:3], read[3:]))
    found = ~np.isnan(times_of(result)[:, 0])
    skipped = found[first:-last]
    return [name, str(len(skipped)), f"{found.sum() - skipped.sum()} of {first + last}", str(skipped.sum())]


def genuine_row(name: str, sentences: Sequence[Sentence], model: Path | None) -> list[str]:
    results = run_list("score", [Request(*sentence) for sentence in sentences], model)
    omitted = [word.verdict == "omitted" for result in results for word in result.expected_words]
    inserted = sum(len(result.words) > len(result.expected_words) for result in results)
    return [name, f"{sum(omitted)} of {len(omitted)}", f"{inserted} of {len(results)}"]


@click.command(help=__doc__)
@click.argument("arctic", type=FOLDER)
@click.argument("speechocean", type=FOLDER)
@click.option("--each", default=50, show_default=True, help="Sentences from each group of speakers.")
@model_option
def main(arctic: Path, speechocean: Path, each: int, model: Path | None) -> None:
    scores = json.loads((speechocean / "resource/scores.json").read_text())
    test = [line.split() for line in (speechocean / "test/wav.scp").read_text().splitlines()]
    random.Random(0).shuffle(test)
    learners = [(speechocean / path, scores[key]["text"]) for key, path in test]
    weak = [one for one, (key, _) in zip(learners, test, strict=True) if scores[key]["accuracy"] <= WEAK_ACCURACY]
    natives = list({text: (path, text) for path, text in arctic_sentences(arctic)}.values())
    groups = {"Natives": natives[:50], "Learners": learners[:200]}

    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Speakers", "Restart", "Recordings", "One take scored", "Insertion listed", "Change in total"],
            [row for name, group in groups.items() for row in restart_rows(name, group[:each], Path(folder), model)],
        )
        print_table(
            ["Speakers", "Words skipped", "Words read that were found", "Words skipped that were found"],
            [skip_row(name, group, Path(folder), model) for name, group in groups.items()],
        )
    print_table(
        ["As recorded", "Words omitted", "With an insertion"], [genuine_row("Weak learners", weak[: 2 * each], model)]
    )


if __name__ == "__main__":
    main()
