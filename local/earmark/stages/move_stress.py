"""The corpus that the stress network learns from. It suits any model, and nothing of test is in it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain
from pathlib import Path

import msgspec
import numpy as np

from earmark.console import log, progress
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.word import Word
from earmark.cuts.aligned import Language
from earmark.errors import InputError
from earmark.io.audio import read_audio, write_audio
from earmark.io.files import write_bytes
from earmark.parallel import map_on_cores
from earmark.scoring.assess import assess
from earmark.scoring.scorer import Scorer
from earmark.stages.job import Job
from earmark.training.stress_clips import Clip, Text, by_turns, recorded, synthetic

CLIPS = "clips.json"
_PEAK = 0.9

Maker = Callable[[np.random.Generator], Iterator[tuple[Clip, np.ndarray]]]


def write_clips(job: Job, data: Path, out: Path) -> None:
    settings, language, folder = job.settings.stress_clips, Language(data), job.settings.adapt.aligner
    aligner, makers = Scorer.load(folder or None, fast=not folder), list[Maker]()
    utterances = [u for u in read_utterances(data) if u.native or u.ratings]
    for split, share in (("train", 1.0), ("dev", settings.dev_share)):
        texts = by_turns([Text.of(u, language.variants(u)) for u in utterances if u.split == split])
        natives, learners = ([text for text in texts if text.utterance.native == is_it] for is_it in (True, False))
        if not natives:
            raise InputError(f"{data}: {split} has no native speech with words of two syllables. Add such a corpus.")
        chosen = _first(natives, share * settings.native_words) + _first(learners, share * settings.learner_words)
        for number, text in enumerate(chosen):
            # The threshold is chosen on dev as it was recorded, so every recording of dev is kept that way too.
            moves = (False, True)[: 1 + (number % 3 == 0)] if split == "dev" else (number % 2 == 1,)
            makers += [partial(_from_recording, aligner, text, move) for move in moves]
        places = {text.utterance.words[index].lower(): (text, index) for text in natives for index in text.usable}
        drawn = np.random.default_rng(0).permutation(sorted(places))[: round(share**2 * settings.synthetic_words)]
        makers += [partial(synthetic, *places[word]) for word in drawn]

    def written(number: int) -> list[Clip]:
        clips = []
        for index, (clip, samples) in enumerate(makers[number](np.random.default_rng(number))):
            clips.append(msgspec.structs.replace(clip, audio=f"audio/{number}-{index}.flac"))
            write_audio(out / clips[-1].audio, samples * (_PEAK / abs(samples).max()))
        return clips

    clips = list(chain.from_iterable(progress(map_on_cores(written, range(len(makers))), "clips", len(makers))))
    write_bytes(out / CLIPS, msgspec.json.encode(clips))
    log(f"Wrote {len(clips)} clips, with {sum(len(clip.stressed) for clip in clips)} words whose stress is known.")


def read_clips(folder: Path) -> list[Clip]:
    return msgspec.json.decode((folder / CLIPS).read_bytes(), type=list[Clip])


def _first(texts: Sequence[Text], words: float) -> list[Text]:
    before = accumulate((len(text.usable) for text in texts), initial=0)
    return [text for text, count in zip(texts, before, strict=False) if count < words]


def _from_recording(
    aligner: Scorer, text: Text, move: bool, generator: np.random.Generator
) -> Iterator[tuple[Clip, np.ndarray]]:
    samples, words = read_audio(Path(text.utterance.audio)), [Word("", (tuple(own[0]),)) for own in text.variants]
    result = assess(aligner.model, words, aligner.encode(samples), None, force=False)
    return recorded(text, samples, result.expected_words, move, generator) if result.status == "ok" else iter(())
