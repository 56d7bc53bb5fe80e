#!/usr/bin/env python3
"""The gradebook: whether it names the right sounds, and what it adds to the time of scoring a class.

WORK is a finished run of egs/speechocean762/run.sh. CORPORA holds cmu_arctic, timit_sample and rooms.
"""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import click
import numpy as np
from common import FOLDER, arctic_sentences, cost_of, model_option, print_table, timit_halves, write_list
from natives import changed_by, conditions
from pupils import SENTENCES, spliced_pupils, synthetic_pupils

from earmark.corpus.phones import base_phone
from earmark.corpus.ratings import Scores
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import Utterance
from earmark.feedback.gradebook import Gradebook, Pupil
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment
from earmark.scoring.scorer import Scorer

PARTS = ("planted", "natives", "experts", "time")
PUPILS, RECORDINGS_EACH = 30, 10
ACCENTED_BELOW = 1.5  # the experts' mean mark, out of 2
OFTEN, PLAINLY, FEWEST_TRIES = 0.25, 0.5, 5


def in_portions(results: Sequence[Assessment], size: int) -> list[Pupil]:
    """Each speaker's recordings, `size` at a time, as if each portion were a pupil's."""
    return [
        Gradebook.of(pupil.results[start : start + size]).pupils[0]
        for pupil in Gradebook.of(results).pupils
        for start in range(0, len(pupil.results) - size + 1, size)
    ]


def count(happened: Sequence[bool]) -> str:
    return f"{sum(happened)} of {len(happened)}"


def planted_rows(label: str, results: Sequence[Assessment]) -> list[list[str]]:
    rows, everyone = [], Gradebook.of(results).pupils
    for size in (5, RECORDINGS_EACH):
        pupils = [Gradebook.of(pupil.results[:size]).pupils[0] for pupil in everyone]
        named = {pupil.name: [tally.sound.phone for tally in pupil.to_practise] for pupil in pupils}
        first = count([own[:1] == [sound] for sound, own in named.items()])
        missed = [f"{sound} ({' '.join(own) or 'none named'})" for sound, own in named.items() if own[:1] != [sound]]
        others = sum(other != sound for sound, own in named.items() for other in own)
        rows.append([label, str(size), first, ", ".join(missed), str(others)])
    return rows


def planted(scorer: Scorer, corpora: Path, voices: Sequence[str], folder: Path) -> None:
    classes = {f"Synthetic, {voice}": synthetic_pupils(voice, len(SENTENCES), folder) for voice in voices}
    arctic = arctic_sentences(corpora / "cmu_arctic")
    for speaker in sorted({path.parts[-3] for path, _ in arctic}):
        own = [(path, text) for path, text in arctic if path.parts[-3] == speaker]
        classes[f"Spliced, {speaker}"] = spliced_pupils(own, list(scorer.score_many(own)), RECORDINGS_EACH, folder)
    print_table(
        ["Pupils", "Sentences each", "Named first", "Missed", "Other sounds named"],
        [row for label, requests in classes.items() for row in planted_rows(label, list(scorer.score_many(requests)))],
    )


def natives_row(label: str, results: Sequence[Assessment]) -> list[str]:
    cells = [count([bool(pupil.troubles) for pupil in in_portions(results, size)]) for size in (1, 5, 10, 50)]
    book = Gradebook.of(results)
    return [label, *cells, str(len(book.common_sounds) + len(book.hard_words))]


def natives(scorer: Scorer, corpora: Path, folder: Path) -> None:
    timit = [path for half in timit_halves(corpora / "timit_sample").values() for path in half]
    sentences = arctic_sentences(corpora / "cmu_arctic")
    speakers = [path.parts[-3] for path, _ in sentences] + [path.parent.name for path in timit]
    sentences += [(path, path.with_suffix(".txt").read_text().split(maxsplit=2)[2].strip()) for path in timit]
    rows = []
    for label, condition in {"Studio": None, **conditions(corpora / "rooms")}.items():
        heard = list(changed_by(condition, sentences, folder)) if condition else sentences
        requests = (Request(*each, speaker=speaker) for each, speaker in zip(heard, speakers, strict=True))
        rows.append(natives_row(label, list(scorer.score_many(requests))))
    print_table(["Given a sound to practise", "1 sentence", "5", "10", "50", "Common problems"], rows)


def request_for(utterance: Utterance) -> Request:
    return Request(utterance.audio, " ".join(utterance.words), id=utterance.id, speaker=utterance.speaker)


def experts_row(label: str, utterances: Sequence[Utterance], results: Sequence[Assessment]) -> list[str]:
    marked = defaultdict(list)
    for utterance in utterances:
        phones = [base_phone(phone) for word in utterance.phones or [] for phone in word]
        for phone, mark in zip(phones, Scores.of_panel(utterance, len(phones)).phone[:, 0], strict=True):
            marked[utterance.speaker, phone].append(mark < ACCENTED_BELOW)
    pupils = Gradebook.of(results).pupils
    shares = [np.mean(marked.get((p.name, tally.sound.phone), 0)) for p in pupils for tally in p.to_practise]
    plain = {key for key, own in marked.items() if len(own) >= FEWEST_TRIES and np.mean(own) >= PLAINLY}
    found = {(pupil.name, tally.sound.phone) for pupil in pupils for tally in pupil.troubles}
    return [
        f"{label}: {len(pupils)} speakers, {len(utterances) // len(pupils)} sentences each",
        count([bool(pupil.troubles) for pupil in pupils]),
        count([bool(share >= OFTEN) for share in shares]),
        count([bool(share == 0) for share in shares]),
        count([key in found for key in plain]),
    ]


def a_class(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Of test speakers, spread over the corpus, whose children come first."""
    test = [utterance for utterance in utterances if utterance.split == "test"]
    speakers = sorted({utterance.speaker for utterance in test})
    chosen = speakers[:: max(1, len(speakers) // PUPILS)][:PUPILS]
    return [u for speaker in chosen for u in [u for u in test if u.speaker == speaker][:RECORDINGS_EACH]]


def experts(scorer: Scorer, utterances: Sequence[Utterance]) -> None:
    groups = {"Dev": [u for u in utterances if u.split == "dev"], "Test": a_class(utterances)}
    print_table(
        ["Learners", "Given a sound", "Sounds that experts often marked", "Never marked", "Plain faults found"],
        [experts_row(label, own, list(scorer.score_many(map(request_for, own)))) for label, own in groups.items()],
    )


def added_time(utterances: Sequence[Utterance], model: Path | None, folder: Path) -> None:
    dated = zip(a_class(utterances), cycle(f"2024-03-{day:02}" for day in range(1, 30, 7)))
    table = write_list(folder / "class.tsv", [replace(request_for(utterance), date=date) for utterance, date in dated])
    command = ["earmark", "score", "--list", table, "--json", *(["--model", model] if model else [])]
    outputs = {"--report": folder / "class.xlsx", "--html": folder / "class.html"}
    plain, both = cost_of(*command), cost_of(*command, *(part for pair in outputs.items() for part in pair))
    print_table(
        [f"{PUPILS} pupils, {RECORDINGS_EACH} recordings each", "--json", "With the workbook and page", "Added"],
        [
            [name, f"{before:.2f}", f"{after:.2f}", f"{after / before - 1:.1%}"]
            for name, before, after in zip(("Seconds", "CPU seconds", "Peak GB"), plain, both, strict=True)
        ],
    )
    print(*(f"{path.name} is {path.stat().st_size / 1e6:.2f} MB." for path in outputs.values()), end="\n\n")


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.argument("corpora", type=FOLDER)
@click.option("--only", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--voice", "voices", multiple=True, default=["en_US-john-medium", "en_GB-cori-high"])
@model_option
def main(work: Path, corpora: Path, only: Sequence[str], voices: Sequence[str], model: Path | None) -> None:
    scorer, utterances = Scorer.load(model), list(read_utterances(work / "data/valid"))
    with tempfile.TemporaryDirectory() as folder:
        if "planted" in only:
            planted(scorer, corpora, voices, Path(folder))
        if "natives" in only:
            natives(scorer, corpora, Path(folder))
        if "experts" in only:
            experts(scorer, utterances)
        if "time" in only:
            added_time(utterances, model, Path(folder))


if __name__ == "__main__":
    main()
