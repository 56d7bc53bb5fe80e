"""A frozen speech encoder, run in int8 over recordings of any length."""

import threading
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from earmark.errors import InputError
from earmark.features.families import FAMILIES
from earmark.features.frames import ENCODER_STRIDE, FRAME_SAMPLES, cut_at_pauses
from earmark.features.preparation import prepared
from earmark.features.settings import EncoderSettings
from earmark.parallel import network_threads
from earmark.runtime.session import ERRORS, InferenceSession, open_session

_PIECE_FRAMES = 1000  # attention is quadratic, and the models above it learn from sentence-length clips
_CONTEXT_FRAMES = 40  # added on each side of a piece, in case a cut falls inside a word


class Encoder:
    def __init__(self, settings: EncoderSettings, graph: bytes, adapter: Path | None = None) -> None:
        """`graph` is a model's own, or comes from `earmark.training.export`."""
        self.settings, (self._path, facts) = settings, prepared(settings, graph, adapter)
        self.signature, self._family, self._mel_bins = facts.signature, FAMILIES[facts.family], facts.mel_bins
        self._sessions: dict[int, InferenceSession] = {}
        self._opening = threading.Lock()

    def pieces(self, samples: np.ndarray) -> Iterator[np.ndarray]:
        """Consecutive (layers, encoder frames, width) pieces, each frame scaled to unit variance."""
        for start, end in pairwise(cut_at_pauses(samples, _PIECE_FRAMES)):
            first = max(start - _CONTEXT_FRAMES, 0)
            # Encoders centre frame j on 20 j ms. Skipping 10 ms moves it onto frames 2 j and 2 j + 1.
            states = self.states(samples[(first + 1) * FRAME_SAMPLES : (end + _CONTEXT_FRAMES) * FRAME_SAMPLES])
            wanted = np.arange(start - first, end - first, ENCODER_STRIDE) // ENCODER_STRIDE
            yield states.take(wanted, axis=1, mode="clip")

    def states(self, samples: np.ndarray) -> np.ndarray:
        """One pass of the network, over 30 seconds at most."""
        return self._session().run(None, {"inputs": self._family.inputs(samples, self._mel_bins)[None]})[0][0]

    def _session(self) -> InferenceSession:
        """A session's threads are fixed. One recording is given every core, and each of a list's its share."""
        threads = network_threads()
        with self._opening:
            try:
                if threads not in self._sessions:
                    self._sessions[threads] = open_session(self._path, threads)
            except ERRORS as error:
                raise InputError(
                    f"{self._path.parent}: the prepared encoder is damaged. Delete this folder."
                ) from error
        return self._sessions[threads]
