"""Adapting the encoder to native speech. The result is what stages 3 to 5 would borrow from a starting model."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from earmark.corpus.split import balanced_sample
from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import Utterance
from earmark.cuts.aligned import Language
from earmark.errors import InputError
from earmark.features.encoder import Encoder
from earmark.features.preparation import pretrained_weights, read_config
from earmark.io.arrays import halved, prefixed, write_arrays
from earmark.io.files import write_bytes
from earmark.scoring.model import ADAPTER, CONFIG, NATIVE, WEIGHTS
from earmark.stages import start
from earmark.stages.job import Job
from earmark.stages.record import SCRATCH
from earmark.training.bootstrap import Bootstrap
from earmark.training.encoder_adaptation import adapt
from earmark.training.export import encoder_graph
from earmark.training.settings import AdaptSettings
from earmark.training.speech_store import SEGMENTS, SpeechStore
from earmark.training.tensors import arrays_of, tensors_of, write_tensors
from earmark.training.whisper import WhisperLayers


def gather(job: Job, data: Path, out: Path) -> None:
    if (out / SCRATCH / SEGMENTS).exists():
        return
    settings, utterances, language = job.settings.adapt, read_utterances(data), Language(data)
    kept_back = held_out(utterances, settings)
    unrated = [u for u in utterances if not u.ratings and u.split != "test" and u.speaker not in kept_back]
    if {"train", "dev"} - {utterance.split for utterance in unrated if utterance.native}:
        raise InputError(f"{data}: train and dev both need native speech. Add a corpus that is declared native.")
    bootstrap = Bootstrap(settings.aligner, language.phones)
    texts = [language.variants(u) for u in utterances if u.split == "train"]
    SpeechStore.write(
        out / SCRATCH,
        bootstrap.real((utterance, language.variants(utterance)) for utterance in unrated),
        bootstrap.synthetic(texts, settings.synthetic_sentences),
    )


def train(job: Job, data: Path, out: Path) -> None:
    settings, config = job.settings, read_config(job.settings.encoder)
    if config["model_type"] != "whisper":
        raise InputError(f"{settings.encoder.name}: only Whisper can be adapted. Name it under [encoder].")
    layers = WhisperLayers(config, settings.encoder.layers, settings.encoder.half_rate_from)
    layers.load_state_dict(tensors_of(pretrained_weights(settings.encoder, layers.state_dict())))
    store, phones = SpeechStore.read(out / SCRATCH), Language(data).phones
    model = adapt(
        layers, settings.encoder.components, store, phones, settings.adapt, settings.posteriors.encoder, out / SCRATCH
    )
    write_tensors(out / ADAPTER, model.adapter.tensors(), half=True)
    weights = prefixed("projection", model.projection.arrays) | prefixed(NATIVE, arrays_of(model.network))
    write_arrays(out / WEIGHTS, halved(weights))
    write_bytes(out / start.ENCODER_GRAPH, graph := encoder_graph(settings.encoder))
    signature = Encoder(settings.encoder, graph, out / ADAPTER).signature
    write_bytes(out / CONFIG, msgspec.json.encode({"encoder": settings.encoder, "encoder_signature": signature}))


def held_out(utterances: Sequence[Utterance], settings: AdaptSettings) -> set[str]:
    """Native training speakers whom the encoder must not hear, so that the phone classifier can learn from them."""
    corpora = defaultdict(list)
    for utterance in utterances:
        if utterance.native and utterance.split == "train":
            corpora[utterance.corpus].append(utterance)
    return {speaker for own in corpora.values() for speaker in balanced_sample(own, settings.held_out_share, seed=1)}
