#!/usr/bin/env python3
"""Training an aligner from nothing and aligning its corpus, beside the Montreal Forced Aligner's `mfa train`.

Both get WORK's train and dev speakers, as the same WAV files with the same lexicon. `mfa` must be on PATH.
Its training is long, so that is kept in OUT with its cost, and not repeated.
"""

import json
import shutil
from pathlib import Path

import click
import pandas as pd
import soundfile
from common import (
    BOUNDARY_COLUMNS,
    CORES,
    FOLDER,
    ROOT,
    Cost,
    Times,
    boundary_cells,
    cost_of,
    print_table,
    timit_halves,
    timit_words,
    word_times,
)
from praatio.textgrid import openTextgrid

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import without_stress
from earmark.corpus.text import pronounce
from earmark.cuts.manifests import read_utterances
from earmark.io.audio import SAMPLE_RATE, read_audio


def lay_out(clips: list[tuple[str, Path, list[str]]], folder: Path) -> None:
    """For MFA, a folder for each speaker with a .wav and a .lab for each clip; for earmark, a table of them."""
    entries, rows = dict[str, list[tuple[str, ...]]](), []
    for speaker, audio, words in clips:
        (folder / speaker).mkdir(parents=True, exist_ok=True)
        soundfile.write(wav := folder / speaker / f"{audio.stem}.wav", read_audio(audio), SAMPLE_RATE, "PCM_16")
        wav.with_suffix(".lab").write_text(" ".join(words))
        rows.append((wav.relative_to(folder), speaker, " ".join(words)))
        entries |= {word: [without_stress(v) for v in pronounce(word, Lexicon.english())[0].variants] for word in words}
    Lexicon(entries).write(folder.with_suffix(".dict"))
    pd.DataFrame(rows, columns=["audio", "speaker", "text"]).to_csv(folder / "texts.csv", index=False)


def mfa_times(recording: Path, aligned: Path) -> Times:
    path = aligned / recording.parent.name / f"{recording.stem}.TextGrid"
    words = openTextgrid(str(path), includeEmptyIntervals=False).getTier("words").entries if path.exists() else []
    return [(word.start, word.end) for word in words] * (len(words) == len(timit_words(recording)[0]))


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.argument("timit", type=FOLDER)
@click.argument("out", type=click.Path(resolve_path=True, path_type=Path))
def main(work: Path, timit: Path, out: Path) -> None:
    utterances = [u for u in read_utterances(work / "data/valid") if u.split != "test"]
    lay_out([(u.speaker, Path(u.audio), u.words) for u in utterances], out / "train")
    mfa = ["--num_jobs", CORES, "--temporary_directory", out / "mfa"]
    if not (out / "mfa.json").exists():
        corpus = [out / "train", out / "train.dict", out / "mfa.zip", "--output_directory", out / "mfa-aligned"]
        (out / "mfa.json").write_text(json.dumps(cost_of("mfa", "train", *corpus, *mfa)))
    theirs = Cost(*json.loads((out / "mfa.json").read_text()))

    shutil.rmtree(recipe := out / "earmark", ignore_errors=True)
    cost_of("earmark", "new-recipe", recipe)
    held_out = "\n[validation]\ndev_share = 0.02\ntest_share = 0.02\n"  # MFA learns from everyone
    (recipe / "conf/default.conf").write_text((ROOT / "egs/speechocean762/conf/aligner.conf").read_text() + held_out)
    ours = cost_of(recipe / "run.sh", "--corpus", out / "train", "--stop-stage", 6)
    cost_of(recipe / "run.sh", "--stage", 7, "--stop-stage", 7)  # packs a model for `earmark align --model`

    recordings = [path for half in timit_halves(timit).values() for path in half]
    lay_out([(path.parent.name, path, timit_words(path)[0]) for path in recordings], out / "timit")
    mfa += ["--beam", 100, "--retry_beam", 400]  # its default beams lose one recording in six
    cost_of("mfa", "align", out / "timit", out / "timit.dict", out / "mfa.zip", out / "timit-aligned", *mfa)
    found = (
        [mfa_times(path, out / "timit-aligned") for path in recordings],
        word_times(recordings, recipe / "exp/models/scorer"),
    )
    print_table(
        ["Aligner", "Minutes", "CPU minutes", *BOUNDARY_COLUMNS],
        [
            [name, f"{cost.seconds / 60:.1f}", f"{cost.cpu_seconds / 60:.1f}", *boundary_cells(recordings, times)]
            for name, cost, times in zip(("`mfa train`", "earmark, stages 1 to 6"), (theirs, ours), found, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
