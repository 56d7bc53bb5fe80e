#!/usr/bin/env python3
"""Word stress in native speech: false alarms, and stress that is moved in the lexicon or in the audio.

WORK and CORPORA are as for natives.py.
"""

import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from common import FOLDER, model_option, print_table, run_list
from natives import Sentences, changed_by, conditions, groups, share

from earmark.corpus.lexicon import Lexicon, Pronunciation
from earmark.corpus.stress import accepted_stresses, syllables_of, with_stress_on
from earmark.corpus.stress_variants import other_stresses
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.text import pronounce
from earmark.corpus.word import Word
from earmark.io.audio import SAMPLE_RATE, read_audio, write_audio
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment, WordResult
from earmark.training.moved_stress import restressed, say_with_stress

UNHEARD_VOICE = "en_GB-cori-high"
CARRIER = "They said {} to me"
SYNTHETIC_WORDS = 40


def moves_in(words: Sequence[Word]) -> dict[int, int]:
    """The other syllable, for each word that has two and only one right stress."""
    moves = {}
    for index, word in enumerate(words):
        accepted = {*accepted_stresses(word.variants[0], word.variants), *other_stresses(word.text, "any")}
        if {len(syllables_of(said)) for said in word.variants} == {2} and len(accepted) == 1 and not word.guessed:
            moves[index] = 1 - accepted.pop()
    return moves


def as_phones(words: Sequence[Pronunciation]) -> str:
    return " | ".join(map(" ".join, words))


def misplaced(words: Sequence[WordResult]) -> str:
    return share([word.stress_verdict == "misplaced" for word in words])


def lexicon_row(sentences: Sentences, familiar: set[str], model: Path | None) -> tuple[list[str], list[Assessment]]:
    texts, requests = [pronounce(text, Lexicon.english()) for _, text in sentences], []
    for (path, text), words in zip(sentences, texts, strict=True):
        said = [word.variants[0] for word in words]
        for index, syllable in moves_in(words).items():
            said[index] = with_stress_on(said[index], syllable)
        requests += [Request(path, text), Request(path, text, as_phones(said))]
    results, found = run_list("score", requests, model), defaultdict[str, list[WordResult]](list)
    for words, genuine, moved in zip(texts, results[::2], results[1::2], strict=True):
        found["longer"] += [word for word in genuine.words if len(word.syllables) > 2]
        for index in moves_in(words) if len(genuine.expected_words) == len(words) else ():
            found["right"].append(genuine.expected_words[index])
            found["moved"].append(moved.expected_words[index])
    found["new"] = [word for word in found["moved"] if word.word.lower() not in familiar]
    return [misplaced(found[kind]) for kind in ("right", "moved", "new", "longer")], results[::2]


def resynthesised(
    sentences: Sentences, aligned: Sequence[Assessment], move: bool
) -> Iterator[tuple[np.ndarray, str, list[int]]]:
    generator = np.random.default_rng(0)
    for (path, text), result in zip(sentences, aligned, strict=True):
        words, moves = result.expected_words, moves_in(pronounce(text, Lexicon.english()))
        whole = [n for n in moves if len(words[n].syllables) == 2 and all(p.start is not None for p in words[n].phones)]
        if stressed := {index: moves[index] if move else 1 - moves[index] for index in whole}:
            yield restressed(read_audio(path), words, stressed, generator), text, whole


def synthetic(vocabulary: Sequence[str], carrier: str, move: bool) -> Iterator[tuple[np.ndarray, str, list[int]]]:
    generator, place = np.random.default_rng(0), carrier.split().index("{}")
    for text in map(carrier.format, vocabulary):
        words = pronounce(text, Lexicon.english())
        stressed = {place: moves_in(words)[place]} if move else {}
        samples = say_with_stress(UNHEARD_VOICE, [word.variants[0] for word in words], stressed, generator)
        yield np.pad(samples, SAMPLE_RATE // 4), text, [place]


def audio_cell(clips: Iterator[tuple[np.ndarray, str, list[int]]], folder: Path, model: Path | None) -> str:
    requests, places = [], []
    for number, (samples, text, own) in enumerate(clips):
        write_audio(folder / f"{number}.wav", 0.9 * samples / abs(samples).max())
        requests.append(Request(folder / f"{number}.wav", text))
        places.append(own)
    pairs = zip(run_list("score", requests, model), places, strict=True)
    return misplaced([result.expected_words[index] for result, own in pairs for index in own])


def vocabulary_of(sentences: Sentences) -> list[str]:
    """As many words with the stress first as with it last."""
    by_stress = defaultdict(set)
    for words in (pronounce(text, Lexicon.english()) for _, text in sentences):
        for index, syllable in moves_in(words).items():
            by_stress[syllable].add(words[index].text.lower())
    return [word for own in by_stress.values() for word in random.Random(0).sample(sorted(own), SYNTHETIC_WORDS // 2)]


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.argument("corpora", type=FOLDER)
@model_option
def main(work: Path, corpora: Path, model: Path | None) -> None:
    trained_on = (utterance for utterance in read_utterances(work / "data/valid") if utterance.split == "train")
    familiar = {word.lower() for utterance in trained_on for word in utterance.words}
    sentences = {name: own for name, own in groups(work, corpora).items() if name != "Words alone"}
    rows = {name: lexicon_row(own, familiar, model) for name, own in sentences.items()}
    studio, vocabulary = sentences["Studio"], vocabulary_of(sentences["Studio"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for name, condition in conditions(corpora / "rooms").items():
            rows[name] = lexicon_row(list(changed_by(condition, studio, folder)), familiar, model)
        header = ["Speech", "Right, flagged", "Moved, caught", "Of words not in train", "Longer words, flagged"]
        print_table(header, [[name, *cells] for name, (cells, _) in rows.items()])
        audio = {
            "A synthetic voice, words alone": lambda move: synthetic(vocabulary, "{}", move),
            "A synthetic voice, in a sentence": lambda move: synthetic(vocabulary, CARRIER, move),
            "Studio, resynthesised": lambda move: resynthesised(studio, rows["Studio"][1], move),
        }
        print_table(
            ["Audio", "Right, flagged", "Moved, caught"],
            [
                [name, *(audio_cell(clips(move), folder, model) for move in (False, True))]
                for name, clips in audio.items()
            ],
        )


if __name__ == "__main__":
    main()
