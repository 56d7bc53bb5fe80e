#!/usr/bin/env python3
"""What silence costs a native speaker, and whether a sentence's ending is heard, in altered CMU ARCTIC recordings."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from common import FOLDER, arctic_sentences, model_option, print_table, run_list

from earmark.features.pitch import track_pitch
from earmark.io.audio import SAMPLE_RATE, read_audio, write_audio
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment
from earmark.training.psola import resynthesised

EVERY = 2  # of the sentences that are one phrase
ENDINGS = {"Made to rise 5 semitones": 5, "Made level": 0, "Made to fall 4 semitones": -4}
ENDING_FRAMES, LEVEL_FRAMES = 25, 60  # of voice
AS_RECORDED, JOINED = "As recorded", "Two sentences, joined"


def speech_of(path: Path, result: Assessment) -> tuple[np.ndarray, np.ndarray]:
    """The words, and the room's own noise before them."""
    samples, words = read_audio(path), result.expected_words
    start, end = (round((seconds or 0) * SAMPLE_RATE) for seconds in (words[0].start, words[-1].end))
    return samples[start:end], samples[: max(start // 2, SAMPLE_RATE // 20)]


def with_ending(samples: np.ndarray, semitones: float) -> np.ndarray:
    track = track_pitch(samples)
    voiced, frames = np.flatnonzero(track.voiced), np.arange(len(track.semitones))
    wanted = np.median(track.semitones[voiced]) + np.interp(frames, voiced[[-ENDING_FRAMES, -1]], (0, semitones))
    change = np.where(frames >= voiced[-LEVEL_FRAMES], (wanted - track.semitones).clip(-8, 8), 0)
    return resynthesised(samples, track, np.ones(len(frames)), change, np.zeros(len(frames)))


def altered(first: tuple[Path, Assessment], second: tuple[Path, Assessment]) -> Iterator[tuple[str, np.ndarray, str]]:
    (path, result), (speech, noise) = first, speech_of(*first)
    samples, words, both = read_audio(path), result.expected_words, f"{result.text} {second[1].text}"

    def quiet(seconds: float) -> np.ndarray:
        return np.resize(np.concatenate([noise, noise[::-1]]), round(seconds * SAMPLE_RATE))

    yield AS_RECORDED, samples, result.text
    cut = round((words[len(words) // 2].start or 0) * SAMPLE_RATE)
    for seconds in (1.0, 3.0):
        yield f"{seconds:g} s inside a phrase", np.insert(samples, cut, quiet(seconds)), result.text
    yield "3 s before and after", np.concatenate([quiet(3), samples, quiet(3)]), result.text
    for name, seconds in ((JOINED, 0.1), ("1 s at the full stop between two sentences", 1)):
        yield name, np.concatenate([quiet(0.2), speech, quiet(seconds), speech_of(*second)[0], quiet(0.2)]), both
    for name, semitones in ENDINGS.items():
        yield name, with_ending(samples, semitones), result.text


def fluency(results: list[Assessment]) -> np.ndarray:
    return np.array([result.scores and result.scores.fluency for result in results], float)


@click.command(help=__doc__)
@click.argument("arctic", type=FOLDER)
@model_option
def main(arctic: Path, model: Path | None) -> None:
    sentences = [(path, text) for path, text in arctic_sentences(arctic) if re.fullmatch(r"[\w' ]+\.", text)][::EVERY]
    aligned = run_list("align", [Request(*sentence) for sentence in sentences], model)
    pairs = [(path, own) for (path, _), own in zip(sentences, aligned, strict=True)]
    names, requests = list[str](), []
    with tempfile.TemporaryDirectory() as folder:
        for first, second in zip(pairs, [*pairs[1:], pairs[0]], strict=True):
            for name, samples, text in altered(first, second):
                write_audio(path := Path(folder) / f"{len(names)}.wav", 0.9 * samples / abs(samples).max())
                names.append(name)
                requests.append(Request(path, text))
        results = defaultdict(list)
        for name, result in zip(names, run_list("score", requests, model), strict=True):
            results[name].append(result)

    rows = []
    for name in [name for name in results if name not in (AS_RECORDED, JOINED, *ENDINGS)]:
        costs = fluency(results[JOINED if "two" in name else AS_RECORDED]) - fluency(results[name])
        listed = Counter(p.expected for result in results[name] for p in result.pauses if p.end - p.start > 0.8)
        spread = f"{costs.mean():.2f} ({costs.min():.2f} to {costs.max():.2f})"
        rows.append([name, spread, str(listed[False]), str(listed[True])])
    print_table(
        [f"Silence, in {len(pairs)} recordings", "Fluency lost", "Listed, unexpected", "Listed, expected"], rows
    )
    endings = {
        name: Counter(str(own.pitch and own.pitch.ending) for own in results[name]) for name in (AS_RECORDED, *ENDINGS)
    }
    kinds = ("rising", "level", "falling", "None")
    print_table(["Ending", *kinds], [[name, *(str(own[k]) for k in kinds)] for name, own in endings.items()])


if __name__ == "__main__":
    main()
