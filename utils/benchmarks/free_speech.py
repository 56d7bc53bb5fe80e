#!/usr/bin/env python3
"""What scoring loses when the words are recognised, on a sample that takes a recording from each speaker in turn.

The same recordings are scored with their texts and without. The sample is seeded, and a larger one holds a smaller.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import click
import numpy as np
from common import FOLDER, figure, model_option, print_table, rate_row
from rapidfuzz.distance import Levenshtein

from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import BEST_PHONE_SCORE, SENTENCE_ASPECTS, Rating, Utterance
from earmark.evaluation.metrics import mean, rate, regression
from earmark.recognition.recogniser import DEFAULT_RECOGNISER, Recogniser
from earmark.scoring.results import FLAGGED, Assessment
from earmark.scoring.scorer import Scorer


class Remembering(Recogniser):
    """Keeps its transcripts in a file, so that another scoring model can be measured quickly."""

    def __init__(self, name: str, path: Path) -> None:
        super().__init__(name)
        self._path, self._known = path, dict(map(json.loads, path.read_text().splitlines() if path.exists() else []))

    def transcribe(self, samples: np.ndarray, spoken: np.ndarray) -> str:
        if (key := f"{self.name} {sha256(samples.tobytes()).hexdigest()[:16]}") not in self._known:
            self._known[key] = super().transcribe(samples, spoken)
            with self._path.open("a") as file:
                file.write(json.dumps([key, self._known[key]]) + "\n")
        return self._known[key]


def sample(utterances: Sequence[Utterance], size: int) -> list[Utterance]:
    by_speaker, rng = defaultdict(list), random.Random(0)
    for utterance in utterances:
        by_speaker[utterance.speaker].append(utterance)
    shuffled = [rng.sample(own, len(own)) for own in rng.sample(list(by_speaker.values()), len(by_speaker))]
    return [utterance for one_each in zip(*shuffled, strict=False) for utterance in one_each][:size]


def spellings(result: Assessment) -> list[str]:
    return [re.sub(r"\W", "", word.word.lower()) for word in result.expected_words]


def fates(marks: Rating, given: Assessment, free: Assessment) -> Iterator[tuple[str, bool]]:
    """A word of the text is paired with the recognised one that overlaps it most in time."""
    heard = list(zip(free.expected_words, spellings(free), strict=True))
    for word, spelling, phones in zip(given.expected_words, spellings(given), marks.phones or [], strict=True):
        worst = min(mark for mark in phones if mark is not None)
        if 1 < worst < BEST_PHONE_SCORE:
            continue
        overlaps = [min(word.end or 0, each.end or 0) - max(word.start or 0, each.start or 0) for each, _ in heard]
        twin, written = heard[int(np.argmax(overlaps))] if max(overlaps, default=0) > 0 else (None, None)
        flagged, kind = bool(twin and twin.verdict in FLAGGED), "Wrong" if worst <= 1 else "Right"
        yield f"{kind} words: flagged, with the text", word.verdict in FLAGGED
        yield f"{kind} words: flagged, with no text", flagged
        yield f"{kind} words: written as meant", written == spelling
        yield f"{kind} words: written as meant, and not flagged", written == spelling and not flagged
        yield f"{kind} words: written as another word", written not in (None, spelling)
        yield f"{kind} words: written as another word, and not flagged", written not in (None, spelling) and not flagged
        yield f"{kind} words: not written", written is None


def sentence_rows(
    marks: Sequence[Rating], given: Sequence[Assessment], free: Sequence[Assessment], speakers: np.ndarray
) -> Iterator[list[str]]:
    """A recording in which no word was made out scores 0, so that both columns cover the whole sample."""
    for aspect in SENTENCE_ASPECTS:
        truth = np.array([each.sentence[aspect] for each in marks])
        both = [np.array([getattr(result.scores, aspect, 0) for result in results]) for results in (given, free)]
        with_text, without = (regression(truth, scores, speakers)["pcc"] for scores in both)
        yield [f"Sentence {aspect} PCC", figure(with_text), figure(without), figure(without - with_text)]
        if aspect == "total":
            read = truth > 0
            with_text, without = (regression(truth[read], scores[read], speakers[read])["pcc"] for scores in both)
            label = f"The same, without the {(~read).sum()} that the experts gave 0"
            yield [label, figure(with_text), figure(without), figure(without - with_text)]
            with_text, without = (mean(scores, speakers) for scores in both)
            yield ["Mean total", *(figure(each, ".2f") for each in (with_text, without, without - with_text))]


def report(utterances: Sequence[Utterance], given: Sequence[Assessment], free: Sequence[Assessment]) -> None:
    marks = [utterance.consensus or Rating() for utterance in utterances]
    speakers = np.unique([utterance.speaker for utterance in utterances], return_inverse=True)[1]
    texts = [(spellings(one), spellings(other)) for one, other in zip(given, free, strict=True)]
    errors, lengths = np.array([(Levenshtein.distance(*pair), len(pair[0])) for pair in texts]).T
    print(
        f"{len(utterances)} recordings of {speakers.max() + 1} speakers. The word error rate is "
        f"{figure(rate(errors, lengths, speakers), '.1%')}. Without --force, {sum(bool(r.message) for r in free)} "
        f"would be refused, and {sum(bool(r.message) for r in given)} with their texts.\n"
    )
    print_table(["Measure", "With the text", "With none", "Change"], list(sentence_rows(marks, given, free, speakers)))
    outcomes = defaultdict(list)
    for utterance, own_marks, with_text, without in zip(utterances, marks, given, free, strict=True):
        for label, happened in fates(own_marks, with_text, without):
            outcomes[label].append((utterance.speaker, happened))
    print_table(["Outcome", "Words", "Rate"], [rate_row(label, outcomes[label]) for label in sorted(outcomes)])


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--clips", default=500, help="How many recordings to score.")
@click.option("--recogniser", default=DEFAULT_RECOGNISER)
@click.option("--transcripts", type=click.Path(path_type=Path), help="A file to keep them in, and to take them from.")
@model_option
def main(work: Path, split: str, clips: int, recogniser: str, transcripts: Path | None, model: Path | None) -> None:
    utterances = sample([u for u in read_utterances(work / "data/valid") if u.split == split], clips)
    scorer = Scorer.load(model)
    scorer.recogniser = Remembering(recogniser, transcripts) if transcripts else Recogniser(recogniser)
    requests = [(u.audio, text) for u in utterances for text in (" ".join(u.words), None)]
    results = list(scorer.score_many(requests, force=True))
    if failed := [result.message for result in results if result.status == "error"]:
        raise click.ClickException(str(failed[0]))
    report(utterances, results[::2], results[1::2])


if __name__ == "__main__":
    main()
