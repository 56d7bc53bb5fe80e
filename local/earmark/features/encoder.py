"""A frozen speech encoder: found by name, and run over recordings of any length."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from safetensors import SafetensorError
from torch import Tensor

from earmark.errors import InputError
from earmark.features.frames import ENCODER_STRIDE, FRAME_SAMPLES, cut_at_pauses
from earmark.features.wav2vec2 import Wav2Vec2Encoder
from earmark.features.whisper import WhisperEncoder
from earmark.io.files import read_text
from earmark.io.hub import locate

_FILES = ("config.json", "model.safetensors")
_WAV2VEC2_FAMILY = ("wav2vec2", "hubert", "wavlm")
_PIECE_FRAMES = 1000  # attention is quadratic, and the models above it learn from sentence-length clips
_CONTEXT_FRAMES = 40  # heard on each side of a piece, in case a cut falls inside a word


class Encoder:
    def __init__(self, name: str, layers: Sequence[int]) -> None:
        folder = locate(name, _FILES)
        self._network: WhisperEncoder | Wav2Vec2Encoder
        try:
            config = json.loads(read_text(folder / "config.json"))
            family, depth = config["model_type"], config.get("encoder_layers", config.get("num_hidden_layers"))
            if family not in ("whisper", *_WAV2VEC2_FAMILY):
                raise InputError(f"{name}: a {family} model is not supported. Use Whisper, wav2vec2, HuBERT or WavLM.")
            if max(layers) > depth:
                raise InputError(f"{name} has {depth} layers, but layer {max(layers)} is asked for. Check the name.")
            if family == "whisper":
                self._network = WhisperEncoder(config, folder / "model.safetensors", layers)
            else:
                self._network = Wav2Vec2Encoder(folder, layers)
        except (SafetensorError, OSError, KeyError, ValueError) as error:
            raise InputError(f"{folder}: the encoder is damaged ({error}). Delete it and fetch it again.") from error
        # Tells apart encoders of the same shape, whose features would be silently wrong.
        self.signature = hashlib.sha256(self._network.first_weight.half().numpy().tobytes()).hexdigest()[:16]

    @torch.no_grad()
    def pieces(self, samples: np.ndarray) -> Iterator[Tensor]:
        """Consecutive (layers, encoder frames, width) pieces, each frame scaled to unit variance."""
        for start, end in pairwise(cut_at_pauses(samples, _PIECE_FRAMES)):
            heard_from = max(start - _CONTEXT_FRAMES, 0)
            # Encoders centre frame j on 20 j ms. Skipping 10 ms moves it onto frames 2 j and 2 j + 1.
            piece = samples[(heard_from + 1) * FRAME_SAMPLES : (end + _CONTEXT_FRAMES) * FRAME_SAMPLES]
            states = torch.stack(self._network(torch.from_numpy(piece))).cpu()
            wanted = torch.arange(start - heard_from, end - heard_from, ENCODER_STRIDE) // ENCODER_STRIDE
            states = states[:, wanted.clamp(max=states.shape[1] - 1)]
            yield torch.nn.functional.layer_norm(states, states.shape[-1:])
