"""Simulated recording conditions: rooms, microphones, noise, codecs and the telephone band. None shifts the timing."""

import io
from collections.abc import Callable

import numpy as np
import soundfile
import soxr
from scipy import fft

from earmark.io.audio import SAMPLE_RATE

OtherSpeech = Callable[[int], np.ndarray]  # that many samples of someone else

_ROOM_RATE, _MICROPHONE_RATE, _NOISE_RATE, _CLIPPING_RATE = 0.5, 0.6, 0.55, 0.04
_TELEPHONE_RATE, _OPUS_RATE = 0.16, 0.04
_REVERBERATION_SECONDS = 0.15, 1.1  # to fall by 60 dB
_DIRECT_TO_REVERBERANT_DB = -12, 12
_SIGNAL_TO_NOISE_DB = 4, 32
_TELEPHONE_RATE_HZ = 8000


def degraded(samples: np.ndarray, other_speech: OtherSpeech, generator: np.random.Generator) -> np.ndarray:
    """The same speech, in conditions drawn at random."""
    chance = generator.random(5)
    if chance[0] < _ROOM_RATE:
        samples = convolved(samples, room_response(generator))
    if chance[1] < _NOISE_RATE:
        samples = with_noise(
            samples, _noise(len(samples), other_speech, generator), generator.uniform(*_SIGNAL_TO_NOISE_DB)
        )
    if chance[2] < _MICROPHONE_RATE:
        samples = _filtered(samples, lambda hz: _microphone(hz, generator))
    if chance[3] < _CLIPPING_RATE:
        ceiling = abs(samples).max() * generator.uniform(0.15, 0.7)
        samples = samples.clip(-ceiling, ceiling)
    if chance[4] < _TELEPHONE_RATE:
        band = generator.uniform(50, 400), generator.uniform(3200, 4000)
        samples = by_telephone(samples, band, str(generator.choice(["PCM_16", "ULAW", "ULAW", "GSM610"])))
    elif chance[4] > 1 - _OPUS_RATE:
        samples = _coded(samples, SAMPLE_RATE, "OGG", "OPUS", generator.uniform(0.96, 0.99))  # 8 to 16 kbit/s
    return samples.astype(np.float32)


def convolved(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    size = fft.next_fast_len(len(samples) + len(response), real=True)
    return fft.irfft(fft.rfft(samples, size) * fft.rfft(response, size), size)[: len(samples)]


def with_noise(samples: np.ndarray, noise: np.ndarray, signal_to_noise_db: float) -> np.ndarray:
    return samples + noise * np.float32(samples.std() / (noise.std() + 1e-9) * _gain(-signal_to_noise_db))


def by_telephone(samples: np.ndarray, band_hz: tuple[float, float], codec: str) -> np.ndarray:
    """`codec` is one of libsndfile's subtypes."""
    narrow = soxr.resample(_filtered(samples, lambda hz: _band(hz, *band_hz)), SAMPLE_RATE, _TELEPHONE_RATE_HZ)
    wide = soxr.resample(_coded(narrow, _TELEPHONE_RATE_HZ, "WAV", codec), _TELEPHONE_RATE_HZ, SAMPLE_RATE)
    return np.pad(wide, (0, 2))[: len(samples)]


def room_response(generator: np.random.Generator) -> np.ndarray:
    """The direct sound, sparse early reflections that thicken into a tail, and treble that dies first."""
    reverberation = np.exp(generator.uniform(*np.log(_REVERBERATION_SECONDS)))
    seconds = np.arange(round(0.8 * reverberation * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
    density = np.minimum((seconds / generator.uniform(0.015, 0.08)) ** 2 + 0.01, 1)
    echoes = generator.standard_normal(len(seconds), np.float32) * (generator.random(len(seconds)) < density)
    echoes /= np.sqrt(density)
    bass = _filtered(echoes, lambda hz: _band(hz, 0, generator.uniform(500, 4000)))
    decay = _gain(-60 * seconds / reverberation)
    tail = bass * decay + (echoes - bass) * decay ** generator.uniform(0.9, 2.2)
    tail *= _gain(-generator.uniform(*_DIRECT_TO_REVERBERANT_DB)) / np.linalg.norm(tail)
    tail[0] = 1
    return tail.astype(np.float32)


def _noise(length: int, other_speech: OtherSpeech, generator: np.random.Generator) -> np.ndarray:
    """Steady noise of any colour, which may carry a rhythm, knocks, pitched sounds or other voices."""
    hiss, kind = generator.standard_normal(length, np.float32), generator.random()
    if kind < 0.2:
        hiss *= np.exp(_wandering(length, generator.uniform(1, 12), generator) * generator.uniform(0.3, 1.2))
    elif kind < 0.3:
        hiss *= 1 + 30 * np.maximum(_wandering(length, 40, generator) - 1.8, 0)
    elif kind < 0.45:
        hz = generator.uniform(50, 700) * np.exp(_wandering(length, 3, generator) * generator.choice([0, 0.1, 0.3]))
        buzz = np.sin(2 * np.pi * np.cumsum(hz / SAMPLE_RATE) % (2 * np.pi), dtype=np.float32).clip(0.5, 1) - 0.6
        hiss = 0.02 * hiss + buzz * np.maximum(_wandering(length, 2, generator) + generator.uniform(0, 2), 0)
    elif kind < 0.65:
        voices = sum(other_speech(length) for _ in range(generator.integers(2, 6)))
        return convolved(voices + 0.005 * hiss, room_response(generator))
    slope = generator.uniform(-1.1, 0.2)
    return _filtered(hiss, lambda hz: _microphone(hz, generator) * (hz + 60) ** np.float32(slope))


def _microphone(hz: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Gains with a tilt, bumps and notches, and often a narrower band."""
    knots = np.geomspace(80, SAMPLE_RATE / 2, generator.integers(4, 24))
    gains = np.interp(hz, knots, _gain(generator.normal(0, generator.uniform(1, 7), len(knots)))).astype(np.float32)
    return gains * _band(hz, generator.uniform(0, 1) ** 3 * 400, generator.uniform(4000, 16000))


def _band(hz: np.ndarray, lowest: float, highest: float) -> np.ndarray:
    return 1 / (1 + np.square(np.square(np.float32(lowest) / (hz + 1))) + np.square(np.square(hz / highest)) ** 4)


def _filtered(samples: np.ndarray, gains: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    size = fft.next_fast_len(len(samples), real=True)
    hz = fft.rfftfreq(size, 1 / SAMPLE_RATE).astype(np.float32)
    return fft.irfft(fft.rfft(samples, size) * gains(hz), size)[: len(samples)]


def _wandering(length: int, turns_a_second: float, generator: np.random.Generator) -> np.ndarray:
    turns = generator.standard_normal(2 + int(length / SAMPLE_RATE * turns_a_second))
    return np.interp(np.linspace(0, len(turns) - 1, length), np.arange(len(turns)), turns).astype(np.float32)


def _coded(samples: np.ndarray, rate: int, container: str, codec: str, compression: float | None = None) -> np.ndarray:
    file, scaled = io.BytesIO(), samples * (0.7 / (abs(samples).max() + 1e-9))
    soundfile.write(file, scaled, rate, codec, format=container, compression_level=compression)
    file.seek(0)
    return soundfile.read(file, len(samples), dtype="float32", fill_value=0)[0]


def _gain(decibels: float | np.ndarray) -> np.ndarray:
    return np.power(10, np.divide(decibels, 20))
