"""The corpus that the scorer learns from: speakers whom the adapted encoder has not heard, and copies of them.

Rated recordings get a copy in other conditions, under the same marks. Native ones also get spliced errors, and
words cut out alone. Nothing of test is here.
"""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from earmark.console import progress
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import Rating, Utterance
from earmark.cuts.aligned import GUESSED, LEXICON, PHONES, Language
from earmark.features.frames import FRAME_SECONDS
from earmark.io.audio import read_audio, write_audio
from earmark.io.kaldi import key_of
from earmark.parallel import map_on_cores
from earmark.stages import manifests, start
from earmark.stages.adapt import held_out
from earmark.stages.job import Job
from earmark.stages.record import SCRATCH
from earmark.training.bootstrap import Bootstrap
from earmark.training.perturbation import Perturber
from earmark.training.speech_store import SpeechStore

_MINUTES_A_CORPUS, _MOST_ROUNDS = 25, 3  # a small corpus is copied more often
_PEAK = 0.9


def perturb(job: Job, data: Path, out: Path) -> None:
    utterances, language = [u for u in read_utterances(data) if u.split != "test"], Language(data)
    kept_back = held_out(utterances, job.settings.adapt)
    natives = [u for u in utterances if u.native and not u.ratings and (u.split == "dev" or u.speaker in kept_back)]
    bootstrap = Bootstrap(job.settings.adapt.aligner, language.phones)
    SpeechStore.write(out / SCRATCH, bootstrap.real((u, language.variants(u)) for u in natives))
    store, of_speaker = SpeechStore.read(out / SCRATCH), {utterance.speaker: utterance for utterance in natives}
    perturber, minutes = Perturber(store, language.phones), defaultdict[str, float](float)
    segments = [s for s in store.segments if all(s.vouched) and store.labels.usable[s.start : s.end].all()]
    for segment in segments:
        minutes[of_speaker[segment.speaker].corpus] += (segment.end - segment.start) * FRAME_SECONDS / 60

    def written(utterance: Utterance, name: str, samples: np.ndarray) -> Utterance:
        write_audio(path := out.resolve() / "audio" / f"{key_of(name)}.flac", samples * (_PEAK / abs(samples).max()))
        return replace(utterance, id=name, audio=str(path))

    def of_native(number: int) -> list[Utterance]:
        segment, results = segments[number], []
        like = of_speaker[segment.speaker]
        rounds = 1 if segment.dev else min(max(round(_MINUTES_A_CORPUS / minutes[like.corpus]), 1), _MOST_ROUNDS)
        for index, copy in enumerate(perturber.copies(segment, rounds, np.random.default_rng([0, number]))):
            said = copy.said and Rating(heard=copy.said)
            utterance = replace(like, words=segment.text[copy.words], phones=copy.expected, consensus=said or None)
            results.append(written(utterance, f"{segment.speaker}-{number}-{index}-{copy.kind}", copy.samples))
        return results

    def of_rated(number: int) -> list[Utterance]:
        utterance = rated[number]
        samples = perturber.degraded(read_audio(Path(utterance.audio)), np.random.default_rng([1, number]))
        return [utterance, written(utterance, f"{utterance.id}-degraded", samples)]

    def each(function: Callable[[int], list[Utterance]], count: int, label: str) -> Iterator[Utterance]:
        return chain.from_iterable(progress(map_on_cores(function, range(count)), label, count))

    rated = [utterance for utterance in utterances if utterance.ratings]
    copies = [*each(of_native, len(segments), "native copies"), *each(of_rated, len(rated), "rated copies")]
    manifests.write(job, copies, data, out)
    for name in (LEXICON, GUESSED, PHONES):
        shutil.copyfile(data / name, out / name)


def attach(job: Job, adapted: Path, out: Path) -> None:
    start.borrow(adapted, out)
