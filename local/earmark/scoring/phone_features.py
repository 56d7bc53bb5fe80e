"""What the scorer and the matcher are told about each phone of an alignment."""

from typing import NamedTuple

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.competitors import ABSENT, competitor_ratios
from earmark.alignment.gop import gop, phone_means, pooled
from earmark.alignment.posteriors import Posteriors
from earmark.corpus.phones import PhoneSet, split_stress
from earmark.features.frames import ENCODER_STRIDE

TABLES = 4  # values for every rival
SUMMARIES = 16  # values that say the same thing whatever the phone
STRESSES, POSITIONS = 4, 4
_LONGEST_PAUSE_FRAMES = 200


class PhoneFeatures(NamedTuple):
    """The first axis of each array is the phones."""

    phone: np.ndarray  # the expected phone's number
    stress: np.ndarray  # see _stresses
    position: np.ndarray  # 0 inside a word, 1 first, 2 last, 3 both
    word: np.ndarray
    acoustic: np.ndarray  # (phones, SUMMARIES + TABLES x phone set), each of about unit size
    encoder: np.ndarray  # (phones, features), averaged over the phone

    def phone_posteriors(self) -> np.ndarray:
        """(phones, phone set), averaged over each phone."""
        return (self.acoustic[:, SUMMARIES:].reshape(len(self.phone), TABLES, -1)[:, 2] / 2) ** 2

    def part(self, first: int, end: int) -> "PhoneFeatures":
        part = PhoneFeatures(*(array[first:end] for array in self))
        return part._replace(word=part.word - part.word[0])


def acoustic_size(phones: int) -> int:
    return SUMMARIES + TABLES * phones


def extract(posteriors: Posteriors, alignment: Alignment, encoder: np.ndarray, phones: PhoneSet) -> PhoneFeatures:
    starts, ends = alignment.starts, alignment.ends
    expected = np.array(phones.numbers(alignment.symbols))
    phone_posteriors = posteriors.phone_posteriors
    mean_logs = phone_means(np.log(phone_posteriors), alignment)
    ratios = competitor_ratios(posteriors.log_likelihoods, alignment, expected)
    tables = [
        _squash(mean_logs) + 2,
        _squash(np.log(pooled(np.maximum, phone_posteriors, starts, ends))) + 2,
        2 * np.sqrt(phone_means(phone_posteriors, alignment)),
        _squash(ratios / 3) + 2,
    ]
    others = np.where(np.arange(len(phones)) == expected[:, None], -np.inf, ratios)[:, ABSENT + 1 :]
    pauses = np.log1p(np.minimum(starts[1:] - ends[:-1], _LONGEST_PAUSE_FRAMES) / 10)
    speech = np.append(0, np.cumsum(1 - phone_posteriors[:, 0]))  # between phones, it is not in the text
    extra = np.log1p((speech[np.append(starts, -1)] - speech[np.append(0, ends)]).clip(0, _LONGEST_PAUSE_FRAMES) / 10)
    entropy = phone_means(-(phone_posteriors * np.log(phone_posteriors)).sum(axis=1, keepdims=True), alignment)[:, 0]
    summaries = [
        *(table[np.arange(len(expected)), expected] for table in tables[:3]),
        _squash(gop(mean_logs, expected)),
        _squash(mean_logs.max(axis=1)),
        _squash(ratios[:, ABSENT] / 3),
        _squash(others.max(axis=1, initial=-100) / 3),
        _squash(others.max(axis=1, initial=-100) / (ends - starts)),
        _squash(np.logaddexp.reduce(ratios / 5, axis=1)),
        entropy,
        np.log((ends - starts) / 10),
        ends - starts <= 3,
        np.append(0, pauses),
        np.append(pauses, 0),
        extra[:-1],
        extra[1:],
    ]
    bounds = alignment.word_bounds
    first, last = starts // ENCODER_STRIDE, -(-ends // ENCODER_STRIDE)
    return PhoneFeatures(
        phone=expected,
        stress=np.concatenate([_stresses(list(word)) for word in alignment.pronunciations]),
        position=np.isin(np.arange(len(expected)), bounds) + 2 * np.isin(np.arange(len(expected)), bounds - 1),
        word=alignment.word_of_phone,
        acoustic=np.hstack([np.stack(summaries, axis=1), *tables], dtype=np.float32),
        encoder=(pooled(np.add, encoder, first, last) / (last - first)[:, None]).astype(np.float16),
    )


def _squash(values: np.ndarray) -> np.ndarray:
    return np.arcsinh(values.clip(-60, 60))


def _stresses(word: list[str]) -> list[int]:
    """0 for no stress mark, 1 unstressed, 2 stressed, and 3 for a word's only vowel, which lexicons mark either way."""
    marks = [split_stress(symbol)[1] for symbol in word]
    alone = sum(mark is not None for mark in marks) == 1
    return [0 if mark is None else 3 if alone else 1 + (mark == 1) for mark in marks]
