#!/usr/bin/env python3
"""A model on a finished recipe's learners: agreement with the assessors, and errors planted in the text."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
from common import FOLDER, NEIGHBOURS, figure, model_option, print_table, rate_row, run_list

from earmark.corpus.phones import PhoneSet, base_phone
from earmark.corpus.utterance import BEST_PHONE_SCORE, SENTENCE_ASPECTS, WORD_ASPECTS, Split, Utterance
from earmark.evaluation.labelled import Labelled, read_labelled
from earmark.evaluation.metrics import regression
from earmark.evaluation.predictions import from_assessments
from earmark.evaluation.scoreboard import Scoreboard
from earmark.evaluation.settings import LabelSettings
from earmark.scoring.request import Request
from earmark.scoring.results import FLAGGED, Assessment

ADULT_AGE = 16

Words = list[tuple[str, list[str]]]
Trial = tuple[str, Words, tuple[int, int]]  # its kind, the text as changed, and the word and phone that changed


def well_said_by_good_speakers(marks: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """The unanimously correct phones of the speakers whose mean phone score is at or above the median."""
    means = np.bincount(speakers, marks) / np.bincount(speakers)
    return (means >= np.median(means))[speakers] & (marks == BEST_PHONE_SCORE)


def trials(utterance: Utterance, sound: np.ndarray, other: Utterance, rng: random.Random) -> Iterator[Trial]:
    """`sound` marks the well-said phones of a good speaker."""
    words, foreign = (list(zip(u.words, u.phones or [], strict=True)) for u in (utterance, other))
    yield "canonical", words, (0, 0)
    yield "text", [(text, []) for text, _ in words], (0, 0)
    if rng.random() < 0.2 and other.words != utterance.words:
        yield "wrong", foreign, (0, 0)
    places = [(w, p) for w, (_, phones) in enumerate(words) for p in range(len(phones))]
    places = [place for place, is_sound in zip(places, sound, strict=True) if is_sound]
    if swappable := [(w, p) for w, p in places if base_phone(words[w][1][p]) in NEIGHBOURS]:
        w, p = rng.choice(swappable)
        (text, phones), base = words[w], base_phone(words[w][1][p])
        swapped = phones[p].replace(base, rng.choice(NEIGHBOURS[base]))
        yield "swap", [*words[:w], (text, [*phones[:p], swapped, *phones[p + 1 :]]), *words[w + 1 :]], (w, p)
    if sound.all():
        w = rng.randrange(len(words))
        text, phones = words[w]
        ending = "T" if phones[-1] in ("K", "P", "F", "S", "SH", "CH") else "S" if phones[-1] == "T" else "Z"
        if phones[-1] != ending:
            yield "ending", [*words[:w], (text, [*phones, ending]), *words[w + 1 :]], (w, len(phones))
        yield "skip", [*words[:w], rng.choice(foreign), *words[w:]], (w, 0)
        if len(words) > 2:
            yield "extra", [*words[:w], *words[w + 1 :]], (w, 0)


def outcomes(
    kind: str, result: Assessment, place: tuple[int, int], marks: list[list[Any]]
) -> Iterator[tuple[str, bool]]:
    word = result.expected_words[min(place[0], len(result.expected_words) - 1)]
    if kind == "canonical":
        yield "Genuine readings refused", result.message is not None
    if kind in ("canonical", "text"):
        given = "canonical phones" if kind == "canonical" else "text alone"
        for each, own in zip(result.expected_words, marks, strict=True):
            if min(own) == BEST_PHONE_SCORE:
                yield (
                    f"A word whose every phone all five experts accept: flagged, from {given}",
                    each.verdict in FLAGGED,
                )
            elif min(own) <= 1:
                yield f"A word with a phone whose mean is 1 or less: flagged, from {given}", each.verdict in FLAGGED
    elif kind == "swap":
        yield "A well-said phone swapped for a near neighbour: flagged", word.phones[place[1]].verdict in FLAGGED
    elif kind == "ending":
        yield "An ending that was not said: flagged", word.phones[place[1]].verdict in FLAGGED
    elif kind == "skip":
        yield "A word that was not said: omitted", word.verdict == "omitted"
    elif kind == "extra":
        yield "A word that is not in the text: inserted", len(result.words) > len(result.expected_words)
    elif kind == "wrong":
        yield "Another sentence's text: refused", result.message is not None


def agreement(results: dict[str, list[Assessment]], work: Path, labelled: dict[Split, Labelled], split: Split) -> None:
    """The thresholds of F1 and κ come from dev."""
    part, phones = labelled[split], PhoneSet.read(work / "data/valid/phones.txt")
    predicted, dev = (
        from_assessments(results["canonical"], part, phones),
        from_assessments(results["dev"], labelled["dev"], phones),
    )
    board = Scoreboard(labelled, [split]).model("model", {"dev": dev, split: predicted})
    board.add_means("reference", part.assessors, "each")

    def measured(reference: str, level: str, metric: str) -> str:
        return figure(board.estimates["model", reference, split, level, metric])

    rows = [[f"Phone {metric.upper()}", measured("mean", "phone", metric), ""] for metric in ("pcc", "mse", "f1")]
    rows.append(["Mean segment κ", measured("each", "segment", "kappa"), ""])
    from_text: dict[str, Sequence[object]] = {
        "word": [word for result in results["text"] for word in result.expected_words],
        "sentence": [result.scores for result in results["text"]],
    }
    for level, aspects in (("word", WORD_ASPECTS), ("sentence", SENTENCE_ASPECTS)):
        for column, aspect in enumerate(aspects):
            scores = np.array([getattr(item, aspect) for item in from_text[level]])
            text_alone = regression(getattr(part.panel, level)[:, column, 0], scores, part.speakers(level))["pcc"]
            metric = "pcc" if aspect == "total" else f"pcc-{aspect}"
            rows.append([f"{level.capitalize()} {aspect} PCC", measured("mean", level, metric), figure(text_alone)])
    print_table(["Measure", "Canonical phones", "Text alone"], rows)
    by_group(predicted["phone_score"], part)


def by_group(scores: np.ndarray, part: Labelled) -> None:
    def group_of(utterance: Utterance) -> str:
        age = "Children" if float(utterance.metadata["age"]) < ADULT_AGE else "Adults"
        return f"{age}, {utterance.metadata['gender']}"

    groups = np.repeat([group_of(u) for u in part.utterances], [len(aligned.symbols) for aligned in part.alignments])
    rows = []
    for group in np.unique(groups):
        names, speakers = np.unique(part.speakers("phone")[groups == group], return_inverse=True)
        marks, own = part.panel.phone[groups == group, 0], scores[groups == group]
        metrics = regression(marks, own, speakers)
        rows.append(
            [group, str(len(names)), *map(figure, metrics.values()), f"{marks.mean():.2f}", f"{own.mean():.2f}"]
        )
    print_table(["Group", "Speakers", "Phone PCC", "Phone MSE", "Panel's mean", "Model's mean"], rows)


def request_of(utterance: Utterance, words: Sequence[tuple[str, list[str]]]) -> Request:
    texts, phones = zip(*words, strict=True)
    return Request(utterance.audio, " ".join(texts), " | ".join(map(" ".join, phones)) if all(phones) else None)


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@model_option
def main(work: Path, split: Split, model: Path | None) -> None:
    labelled, rng = read_labelled(work / "data/valid", work / "exp/gop", LabelSettings()), random.Random(0)
    part = labelled[split]
    bounds = np.cumsum([len(alignment.symbols) for alignment in part.alignments])[:-1]
    sounds = np.split(well_said_by_good_speakers(part.panel.phone[:, 0], part.speakers("phone")), bounds)
    planned = [
        (utterance, trial)
        for utterance, sound in zip(part.utterances, sounds, strict=True)
        for trial in trials(utterance, sound, rng.choice(part.utterances), rng)
    ]
    answers = run_list("score", [request_of(utterance, words) for utterance, (_, words, _) in planned], model)

    results, rates = defaultdict(list), defaultdict(list)
    for (utterance, (kind, _, place)), result in zip(planned, answers, strict=True):
        results[kind].append(result)
        if kind == "canonical" and utterance.consensus and utterance.consensus.sentence.get("total"):
            refused = (utterance.speaker, result.message is not None)
            rates["Genuine readings refused, but for those that the experts gave 0"].append(refused)
        marks = (utterance.consensus and utterance.consensus.phones) or []
        for label, happened in outcomes(kind, result, place, marks):
            rates[label].append((utterance.speaker, happened))
    canonical = [request_of(u, list(zip(u.words, u.phones or [], strict=True))) for u in labelled["dev"].utterances]
    results["dev"] = run_list("score", canonical, model)
    agreement(results, work, labelled, split)
    print_table(["Trial", "Cases", "Rate"], [rate_row(label, rates[label]) for label in sorted(rates)])


if __name__ == "__main__":
    main()
