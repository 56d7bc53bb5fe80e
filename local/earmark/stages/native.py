"""For stage 7: the spliced native speech that ASIMs are pre-trained on, with this run's features."""

import random
from itertools import accumulate
from pathlib import Path

from earmark.asim.native import write_spliced
from earmark.corpus.supervisions import read_utterances
from earmark.cuts.aligned import Language
from earmark.cuts.manifests import iter_recordings
from earmark.errors import InputError
from earmark.stages import start
from earmark.stages.features import read_projection
from earmark.stages.record import SCRATCH
from earmark.stages.settings import Settings
from earmark.training.bootstrap import Bootstrap
from earmark.training.export import frozen_encoder
from earmark.training.speech_store import SpeechStore


def prepare(settings: Settings, data: Path, features: Path, out: Path) -> None:
    corpus = Path(settings.native.corpus)
    language, everyone = Language(corpus), zip(read_utterances(corpus), iter_recordings(corpus), strict=True)
    if language.phones.names != Language(data).phones.names:
        raise InputError(f"{corpus} has other phones than {data}. Give native.corpus speech of the same language.")
    natives = [(u, recording.duration) for u, recording in everyone if u.native and u.split == "train"]
    if not natives:
        raise InputError(f"{corpus} has no native speech in train. Give native.corpus egs/english's data/valid.")
    random.Random(0).shuffle(natives)
    before = accumulate((seconds for _, seconds in natives), initial=0)
    chosen = [u for (u, _), seconds in zip(natives, before, strict=False) if seconds < 3600 * settings.native.hours]
    bootstrap = Bootstrap(settings.adapt.aligner, language.phones)
    SpeechStore.write(out / SCRATCH, bootstrap.real((u, language.variants(u)) for u in chosen))
    encoder, store = start.encoder(data) or frozen_encoder(settings.encoder), SpeechStore.read(out / SCRATCH)
    write_spliced(out, store, settings.native.splice_rate, encoder, read_projection(features))
