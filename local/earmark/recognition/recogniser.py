"""Whisper on CTranslate2, held to English words that are spelt as they were said."""

import re
import threading
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from earmark.errors import InputError
from earmark.features.families import log_mel
from earmark.features.frames import FRAME_SAMPLES, cut_at_pauses, normalise_loudness
from earmark.features.knocks import without_knocks
from earmark.io.audio import SAMPLE_RATE
from earmark.parallel import all_cores, network_threads

DEFAULT_RECOGNISER, FAST_RECOGNISER = "openai/whisper-small.en", "openai/whisper-base.en"

_PIECE_FRAMES = 2000
_PADDING_FRAMES = 600  # Whisper learnt from windows of 30 s, but needs only some silence after the speech
_MARGIN_FRAMES = 30  # kept on each side of the speech
_LEAST_SPEECH_FRAMES = 8
_LEAST_TOKENS, _TOKENS_PER_SECOND = 20, 8  # more than anyone says; this ends a decoder that is stuck in a loop
_MOST_NO_SPEECH = 0.6  # Whisper's own threshold
# No digits, since "1905" does not say how it was read; no other scripts; and no notes such as [music].
_PART_OF_A_WORD = re.compile(r" ?[A-Za-z']*|[-.,?!]")
# Denied its digits, Whisper may loop. It then tries again, as if it had just written this.
_NUMBERS_AS_WORDS = " I have two, three or four. Twenty-five."


class Recogniser:
    """It loads nothing until it is first used. Threads may share one."""

    def __init__(self, name: str = DEFAULT_RECOGNISER) -> None:
        """`name` is a Whisper model on the hub, or a folder that holds one."""
        self.name, self._loading = name, threading.Lock()
        self._loaded: dict[int, _Whisper] = {}

    def transcribe(self, samples: np.ndarray, spoken: np.ndarray) -> str:
        """`spoken` marks the frames that hold speech. Whisper invents words for silence, so it is given only those."""
        if spoken.sum() < _LEAST_SPEECH_FRAMES:
            return ""
        samples, texts = normalise_loudness(without_knocks(samples)), []
        for start, end in pairwise(cut_at_pauses(samples, _PIECE_FRAMES)):
            if len(frames := start + np.flatnonzero(spoken[start:end])) >= _LEAST_SPEECH_FRAMES:
                first, last = max(frames[0] - _MARGIN_FRAMES, start), min(frames[-1] + _MARGIN_FRAMES, end)
                texts.append(self._whisper().words_in(samples[first * FRAME_SAMPLES : last * FRAME_SAMPLES]))
        return " ".join(filter(None, texts))

    def prepare(self) -> Path:
        """Download and convert the model, unless that is done."""
        from earmark.recognition.conversion import converted  # slow to import, and a text does not need it

        return converted(self.name)

    def _whisper(self) -> _Whisper:
        """A model's threads are fixed. One recording is given every core, and each of a list's its share."""
        threads = network_threads()
        with self._loading:
            if threads not in self._loaded:
                self._loaded[threads] = _Whisper(self.prepare(), threads)
        return self._loaded[threads]


class _Whisper:
    def __init__(self, folder: Path, threads: int) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        from earmark.recognition.conversion import TOKENIZER

        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._model = ctranslate2.models.Whisper(
                str(folder), compute_type="int8", intra_threads=threads, inter_threads=max(all_cores() // threads, 1)
            )
        except Exception as error:  # tokenizers raises no narrower kind
            raise InputError(f"{folder}: the prepared recogniser is damaged. Delete this folder.") from error
        task = ["<|en|>", "<|transcribe|>"] if self._model.is_multilingual else []
        plain = ["<|startoftranscript|>", *task, "<|notimestamps|>"]
        example = self._tokenizer.encode(_NUMBERS_AS_WORDS, add_special_tokens=False).tokens
        self._prompts = plain, ["<|startofprev|>", *example, *plain]
        self._as_tensor: Any = ctranslate2.StorageView.from_array
        tokens = self._tokenizer.decode_batch([[n] for n in range(self._tokenizer.get_vocab_size())], False)
        self._suppressed = [
            n for n, token in enumerate(tokens) if not (_PART_OF_A_WORD.fullmatch(token) or token == "<|endoftext|>")
        ]

    def words_in(self, samples: np.ndarray) -> str:
        padded = np.pad(samples, (0, _PADDING_FRAMES * FRAME_SAMPLES))
        features = np.ascontiguousarray(log_mel(padded, self._model.n_mels)[None, :, :-1], np.float32)
        states = self._model.encode(self._as_tensor(features))
        most_tokens = _LEAST_TOKENS + round(_TOKENS_PER_SECOND * len(samples) / SAMPLE_RATE)
        for prompt in self._prompts:
            (result,) = self._model.generate(
                states,
                [prompt],
                beam_size=1,
                max_length=2 * most_tokens,  # half of it is set aside for the prompt
                suppress_tokens=self._suppressed,
                return_no_speech_prob=True,
            )
            if result.no_speech_prob > _MOST_NO_SPEECH:
                return ""
            if len(tokens := result.sequences_ids[0]) < most_tokens:
                break
        return self._tokenizer.decode(tokens).strip()
