"""A character CTC model, and the one distribution that it gives for each character of a text (paper 4.1)."""

import json
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct
from safetensors import SafetensorError

from earmark.comparison.alignment import align, kept_frames
from earmark.comparison.alphabet import Alphabet
from earmark.comparison.settings import ENGLISH_RECOGNISER
from earmark.errors import InputError
from earmark.extras import require
from earmark.features.families import standardised
from earmark.features.frames import FRAME_SAMPLES, cut_at_pauses
from earmark.io.audio import SAMPLE_RATE
from earmark.io.files import read_text
from earmark.io.hub import locate

_FILES = ("config.json", "vocab.json", "model.safetensors")
_PIECE_FRAMES = 2000  # of 10 ms; attention is quadratic
_LONGEST_CHARACTER_SECONDS = 0.2


class Recognition(Struct):
    """Of the text's letters, without the spaces."""

    transcript: str  # what the recogniser heard, unprompted
    columns: list[int]
    distributions: list[list[float]]  # (letters, alphabet) log probabilities
    starts: list[float]
    ends: list[float]
    transcript_times: list[tuple[float, float]] = []  # of the first and last letters of each of its words

    def log_probabilities(self) -> np.ndarray:
        return np.array(self.distributions)

    def probabilities(self) -> np.ndarray:
        """Of each letter itself: the paper's baseline."""
        return np.exp(self.log_probabilities()[np.arange(len(self.columns)), self.columns])


class Recogniser:
    def __init__(self, name: str = ENGLISH_RECOGNISER) -> None:
        require("encoders", "Comparing")
        from earmark.training.wav2vec2 import load_pretrained

        folder = locate(name, _FILES)
        try:
            self._model = load_pretrained(folder, "AutoModelForCTC")
            vocabulary = json.loads(read_text(folder / "vocab.json"))
            self._hop_samples: int = self._model.config.inputs_to_logits_ratio
        except (SafetensorError, OSError, AttributeError, ValueError) as error:
            raise InputError(f"{name}: not a whole character CTC model ({error}). Fetch it again.") from error
        self.is_english = name == ENGLISH_RECOGNISER
        self.alphabet = Alphabet(vocabulary, self._model.config.pad_token_id, self.is_english)

    def recognise(self, samples: np.ndarray, words: Sequence[str]) -> Recognition:
        """`words` are as `alphabet.spell` gives them."""
        return self.aligned(self.log_probabilities(samples), len(samples) / SAMPLE_RATE, words)

    def aligned(self, frames: np.ndarray, duration: float, words: Sequence[str]) -> Recognition:
        """`frames` are a recording's `log_probabilities`, which do not depend on the text."""
        (columns, is_letter), hop = self.alphabet.columns(words), self._hop_samples / SAMPLE_RATE
        kept = kept_frames(frames, columns, align(frames, columns, self.alphabet.blank))
        starts = kept * hop
        ends = np.minimum(np.append(starts[1:], duration), starts + _LONGEST_CHARACTER_SECONDS)
        kinds = columns, frames[kept].astype(float).round(5), starts.round(2), ends.round(2)
        heard = self.alphabet.decode(frames)
        recognition = Recognition(" ".join(word for word, *_ in heard), *(kind[is_letter].tolist() for kind in kinds))
        recognition.transcript_times = [(round(first * hop, 2), round(last * hop, 2)) for _, first, last in heard]
        return recognition

    def log_probabilities(self, samples: np.ndarray) -> np.ndarray:
        """(frames, alphabet), with the blank."""
        from earmark.training.wav2vec2 import ctc_log_probabilities

        pieces, samples = [], np.pad(samples, (0, max(2 * self._hop_samples - len(samples), 0)))
        for start, end in pairwise(FRAME_SAMPLES * np.array(cut_at_pauses(samples, _PIECE_FRAMES))):
            frames = ctc_log_probabilities(self._model, standardised(samples[start:end]))
            pieces.append(frames[: (end - start) // self._hop_samples])
        return np.concatenate(pieces)
