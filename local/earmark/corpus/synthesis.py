"""Synthetic speech from ARPAbet, by Piper's voices. They take phonemes, so an error can be planted exactly."""

import json
from collections.abc import Sequence

import numpy as np
import soxr

from earmark.errors import InputError
from earmark.io.hub import locate
from earmark.runtime.session import open_session

REPOSITORY = "rhasspy/piper-voices"
SAMPLE_RATE = 16_000
PEAK = 0.5
_WORDS_IN_A_BREATH = 40  # a voice's time and memory are quadratic in a sentence's length
_PAUSE_SAMPLES = SAMPLE_RATE // 5

# The voices learnt from eSpeak's British transcriptions, whatever their own accent.
_IPA = {
    **{"AA": "ɒ", "AE": "a", "AH": "ʌ", "AO": "ɔː", "AW": "aʊ", "AY": "aɪ", "EH": "ɛ", "ER": "ɜː", "EY": "eɪ"},
    **{"IH": "ɪ", "IY": "iː", "OW": "əʊ", "OY": "ɔɪ", "UH": "ʊ", "UW": "uː", "AH0": "ə", "ER0": "ə", "IY0": "i"},
    **{"CH": "tʃ", "DH": "ð", "G": "ɡ", "HH": "h", "JH": "dʒ", "NG": "ŋ", "R": "ɹ", "SH": "ʃ", "TH": "θ"},
    **{"Y": "j", "ZH": "ʒ"},
    **{phone: phone.lower() for phone in "BDFKLMNPSTVWZ"},
}
_STRESS_MARKS = {"1": "ˈ", "2": "ˌ"}


def to_ipa(words: Sequence[Sequence[str]]) -> str:
    """Words of ARPAbet phones in eSpeak's notation, which puts the stress mark just before the vowel."""

    def symbol(phone: str) -> str:
        if phone.rstrip("012") not in _IPA:
            raise InputError(f"Cannot synthesise the phone {phone!r}. Use ARPAbet, as in 'TH IH1 NG K'.")
        return _STRESS_MARKS.get(phone[-1], "") + (_IPA.get(phone) or _IPA[phone.rstrip("012")])

    return " ".join("".join(map(symbol, phones)) for phones in words)


class Voice:
    """One Piper voice, such as en_US-john-medium. A call uses one core, and threads may share a voice."""

    def __init__(self, name: str) -> None:
        locale, speaker, quality = name.split("-")
        model = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"
        folder = locate(REPOSITORY, [f"{model}.json", model])
        config = json.loads((folder / f"{model}.json").read_text(encoding="utf-8"))
        self._ids: dict[str, list[int]] = config["phoneme_id_map"]
        self._sample_rate: int = config["audio"]["sample_rate"]
        self._session = open_session(folder / model)

    def read(self, words: Sequence[Sequence[str]]) -> np.ndarray:
        """As `say`, for any number of words, with a pause around each breath."""
        breaths = (words[first : first + _WORDS_IN_A_BREATH] for first in range(0, len(words), _WORDS_IN_A_BREATH))
        return np.concatenate([np.pad(self.say(breath), _PAUSE_SAMPLES) for breath in breaths])

    def say(self, words: Sequence[Sequence[str]], rate: float = 1.0, pitch: float = 1.0) -> np.ndarray:
        """A 16 kHz float32 waveform. `pitch` scales the formants too, as a shorter vocal tract would."""
        padded = "^_" + "".join(f"{symbol}_" for symbol in f"{to_ipa(words)}.") + "$"
        ids = np.array([[number for symbol in padded for number in self._ids[symbol]]], np.int64)
        # The model's two noise sources cannot be seeded for one call. With both at zero, a call is repeatable.
        scales = np.array([0, pitch / rate, 0], np.float32)
        inputs = {"input": ids, "input_lengths": np.array([ids.size], np.int64), "scales": scales}
        waveform = soxr.resample(self._session.run(None, inputs)[0].ravel(), self._sample_rate * pitch, SAMPLE_RATE)
        return waveform * np.float32(PEAK / np.abs(waveform).max())
