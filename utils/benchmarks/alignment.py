#!/usr/bin/env python3
"""`earmark align` beside pocketsphinx's phone alignment: time on WORK's test set, and word boundaries on TIMIT.

pocketsphinx gets a process for each core, earmark's audio decoder, and any word that its dictionary lacks.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import click
import numpy as np
import pocketsphinx
from common import (
    BOUNDARY_COLUMNS,
    CORES,
    FOLDER,
    Times,
    boundary_cells,
    print_table,
    run_list,
    seconds_for,
    timit_halves,
    timit_words,
    word_times,
)

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import without_stress
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.text import pronounce
from earmark.cuts.manifests import read_recordings
from earmark.features.frames import FRAME_SECONDS
from earmark.io.audio import read_audio
from earmark.scoring.model import DEFAULT_MODEL
from earmark.scoring.request import Request


@cache
def decoder() -> pocketsphinx.Decoder:
    return pocketsphinx.Decoder(lm=None, bestpath=False, loglevel="FATAL")


def sphinx_times(request: Request) -> Times:
    """Its first pass finds the words, and its second the phones."""
    sphinx, text = decoder(), (request.text or "").lower()
    for word in text.split():
        if not sphinx.lookup_word(word):
            sphinx.add_word(word, " ".join(without_stress(pronounce(word, Lexicon.english())[0].variants[0])))
    samples = (read_audio(Path(str(request.audio))).clip(-1, 1) * 32767).astype(np.int16).tobytes()
    try:
        for prepare in (lambda: sphinx.set_align_text(text), sphinx.set_alignment):
            prepare()
            sphinx.start_utt()
            sphinx.process_raw(samples, full_utt=True)
            sphinx.end_utt()
    except RuntimeError:
        return []
    words = [(word.start, word.start + word.duration) for word in sphinx.get_alignment() if word.name[0] not in "<["]
    return [(start * FRAME_SECONDS, end * FRAME_SECONDS) for start, end in words] * (len(words) == len(text.split()))


def with_sphinx(requests: list[Request]) -> list[Times]:
    with ProcessPoolExecutor(CORES) as pool:
        return list(pool.map(sphinx_times, requests, chunksize=10))


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.argument("timit", type=FOLDER)
def main(work: Path, timit: Path) -> None:
    rows = []
    for half, paths in timit_halves(timit).items():
        found = {
            "pocketsphinx": with_sphinx([Request(path, " ".join(timit_words(path)[0])) for path in paths]),
            "`earmark align`": word_times(paths, None),
            "`earmark align --careful`": word_times(paths, DEFAULT_MODEL),
        }
        rows += [[half, name, *boundary_cells(paths, times)] for name, times in found.items()]
    print_table(["TIMIT speakers", "Aligner", *BOUNDARY_COLUMNS], rows)

    test = [utterance for utterance in read_utterances(work / "data/valid") if utterance.split == "test"]
    requests, recordings = [Request(u.audio, " ".join(u.words)) for u in test], read_recordings(work / "data/valid")
    heard, failed = sum(recordings[utterance.id].duration for utterance in test), list[int]()
    theirs = seconds_for(lambda: failed.append(sum(not times for times in with_sphinx(requests))))
    ours = seconds_for(lambda: failed.append(sum(bool(r.message) for r in run_list("align", requests, None))))
    timings = zip(("pocketsphinx", "`earmark align`"), (theirs, ours), failed, strict=True)
    print_table(
        ["Aligner", f"Time for {heard / 3600:.2f} h", "Times real time", "Times pocketsphinx", "Failed or refused"],
        [
            [name, f"{s:.0f} s", f"{heard / s:.0f}", f"{theirs / s:.2f}", f"{n} of {len(test):,}"]
            for name, s, n in timings
        ],
    )


if __name__ == "__main__":
    main()
