"""Teaching the encoder English, by training it to find the HMM states of native speech.

    log mel -- encoder + adapter -- projection -- native network -- states

It never learns from a rated speaker. It therefore learns no learner's accent, and the networks above it later learn
from features that are as new to it as a user's will be.
"""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader

from earmark.alignment.posteriors import Posteriors
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.console import log, progress
from earmark.corpus.phones import PhoneSet
from earmark.errors import DivergedError
from earmark.features.frames import ENCODER_STRIDE
from earmark.features.projection import Projection
from earmark.training.acoustic_network import Frames, PosteriorNetwork
from earmark.training.adapter import Adapter
from earmark.training.hardware import autocast, device
from earmark.training.loop import train
from earmark.training.settings import AdaptSettings, NetworkSettings
from earmark.training.speech_batches import IGNORED, Piece, SpeechBatch, SpeechBatches
from earmark.training.speech_store import Labels, Segment, SpeechStore, aligned
from earmark.training.whisper import WhisperLayers

_SILENCE_WEIGHT = 0.3  # those frames are many and easy
_LEAST_USABLE = 0.5  # of the frames
_DROPOUT = 0.1  # a fraction of what a few hours of rated speech need
_PROJECTION_SECONDS, _DEV_SECONDS = 1000, 1000


class NativeModel(nn.Module):
    mean: Tensor
    basis: Tensor
    class_weights: Tensor

    def __init__(self, adapter: Adapter, projection: Projection, settings: NetworkSettings, classes: int) -> None:
        super().__init__()
        self.adapter, self.projection = adapter, projection
        self.network = PosteriorNetwork(replace(settings, encoder_dropout=_DROPOUT), projection.features, classes)
        weights = np.where(np.arange(classes) < STATES_PER_PHONE, _SILENCE_WEIGHT, 1)
        for name, array in (projection.arrays | {"class_weights": weights}).items():
            self.register_buffer(name, torch.tensor(array, dtype=torch.float32))

    def forward(self, batch: SpeechBatch) -> Tensor:
        """(pieces, frames, classes) logits."""
        log_mel, fbank, _, lengths = (torch.as_tensor(field).to(device(), non_blocking=True) for field in batch)
        with torch.device(device()):
            pieces, pairs, last = len(fbank), fbank.shape[1] // ENCODER_STRIDE, (lengths - 1) // ENCODER_STRIDE
            states = self.adapter(log_mel, torch.arange(pairs) <= last[:, None])
            features = ((states - self.mean) @ self.basis).transpose(1, 2).reshape(pieces * pairs, -1)
            first = (pairs * torch.arange(pieces))[:, None].expand(-1, pairs)
            frames = Frames(fbank.flatten(0, 1), features, first.flatten(), (first + last[:, None]).flatten())
            return self.network(frames, torch.arange(pieces * pairs)).unflatten(0, (pieces, -1)).float()

    def loss(self, batch: SpeechBatch) -> Tensor:
        targets = torch.as_tensor(batch.targets).to(device(), non_blocking=True)
        return cross_entropy(self(batch).flatten(0, 1), targets.flatten(), self.class_weights).nan_to_num()

    def set_priors(self, labels: Labels) -> None:
        counts = np.bincount(labels.states[labels.usable], minlength=len(self.class_weights)) + 100.0
        weighted = torch.from_numpy(counts).to(self.class_weights) * self.class_weights
        self.network.log_priors.copy_((weighted / weighted.sum()).log())


def adapt(
    encoder: WhisperLayers,
    components: int,
    store: SpeechStore,
    phones: PhoneSet,
    settings: AdaptSettings,
    network: NetworkSettings,
    checkpoints: Path,
) -> NativeModel:
    torch.manual_seed(0)
    workers = settings.workers or max((os.process_cpu_count() or 1) - 2, 0)
    batches = SpeechBatches(store, encoder.conv1.in_channels, settings)

    def loaded(plan: Sequence[Sequence[Piece]]) -> DataLoader:
        context = "fork" if workers else None  # any other would send each worker a copy of all the audio
        pinned = device().type == "cuda"
        return DataLoader(
            batches, None, sampler=plan, num_workers=workers, pin_memory=pinned, multiprocessing_context=context
        )

    def sample(seconds: float, dev: bool) -> list[SpeechBatch]:
        return list(loaded(batches.epoch(np.random.default_rng(0), dev)[: 1 + int(seconds / settings.batch_seconds)]))

    first = sample(_PROJECTION_SECONDS, dev=False)
    projection = Projection.fit(_real_states(encoder.to(device()), first), components)
    adapter = Adapter(encoder, settings.rank, settings.from_layer)
    model = NativeModel(adapter, projection, network, len(phones) * STATES_PER_PHONE)
    fbank = torch.cat([torch.as_tensor(batch.fbank[batch.targets != IGNORED]) for batch in first])
    model.network.fbank_mean, model.network.fbank_scale = fbank.mean(dim=0), fbank.std(dim=0)
    for number, epochs in enumerate(settings.epochs_per_round):
        if number:
            moved = store.relabel(_realigned(model, loaded(batches.whole_segments()), store.segments, phones, workers))
            log(f"Re-aligning changed the phone of {moved:.1%} of the frames.")
            if store.labels.usable.mean() < _LEAST_USABLE:
                raise DivergedError(
                    "The encoder recognises too little to re-align with. Give earlier rounds more epochs."
                )
            batches.index_phones()
        model.set_priors(store.labels)
        train(
            f"encoder round {number + 1}",
            model,
            settings.schedule(epochs),
            lambda generator: loaded(batches.epoch(generator)),
            model.loss,
            partial(_mean_loss, model, sample(_DEV_SECONDS, dev=True)),
            checkpoints / f"round{number + 1}.safetensors",
            seed=number,
        )
    return model


def _mean_loss(model: NativeModel, batches: Sequence[SpeechBatch]) -> float:
    with autocast():
        return float(np.mean([model.loss(batch).item() for batch in batches]))


@torch.no_grad()
def _real_states(encoder: WhisperLayers, batches: Sequence[SpeechBatch]) -> Iterator[np.ndarray]:
    for batch in batches:
        log_mel, fbank, _, lengths = (torch.as_tensor(field).to(device()) for field in batch)
        real = torch.arange(0, fbank.shape[1], ENCODER_STRIDE, device=device()) < lengths[:, None]
        yield encoder(log_mel, real).transpose(0, 1)[:, real].cpu().numpy()


@torch.no_grad()
def _realigned(
    model: NativeModel, batches: DataLoader, segments: Sequence[Segment], phones: PhoneSet, workers: int
) -> Iterator[tuple[Labels, np.ndarray]]:
    log_priors = model.network.settings.prior_weight * model.network.log_priors.cpu().numpy()
    remaining, pending = iter(segments), deque[Future]()
    with ProcessPoolExecutor(max(workers // 2, 1)) as pool:
        for batch in progress(batches, "re-aligning"):
            with autocast():
                padded = model(batch).log_softmax(dim=-1).half().cpu().numpy()
            rows = [(next(remaining), row[:length]) for row, length in zip(padded, batch.lengths, strict=True)]
            pending.append(pool.submit(_align_each, rows, log_priors, phones))
            while len(pending) > 2 * workers:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


def _align_each(
    rows: Sequence[tuple[Segment, np.ndarray]], log_priors: np.ndarray, phones: PhoneSet
) -> list[tuple[Labels, np.ndarray]]:
    each = ((segment, Posteriors(logs.astype(np.float32), log_priors)) for segment, logs in rows)
    return [aligned(segment, own.log_likelihoods, own.phone_posteriors, phones) for segment, own in each]
