"""What the scorer and the phone classifier are told about each phone of an alignment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.competitors import ABSENT, competitor_ratios
from earmark.alignment.gop import gop, phone_means, pooled, span_means
from earmark.alignment.posteriors import Posteriors
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.corpus.phones import PhoneSet, split_stress
from earmark.features.frames import ENCODER_STRIDE
from earmark.scoring.feature_layout import FeatureLayout, Summary, Table

LAYOUT = FeatureLayout()  # what new models are trained with
TABLES, SUMMARIES = len(LAYOUT.tables), len(LAYOUT.summaries)
STRESSES, POSITIONS = 4, 4


class PhoneFeatures(NamedTuple):
    """The first axis of each array is the phones."""

    phone: np.ndarray  # the expected phone's number
    stress: np.ndarray  # see _stresses
    position: np.ndarray  # 0 inside a word, 1 first, 2 last, 3 both
    word: np.ndarray
    acoustic: np.ndarray  # (phones, streams x `acoustic_size`), each of about unit size
    encoder: np.ndarray  # (phones, features), averaged over the phone

    def phone_posteriors(self, phones: int, stream: int = 0) -> np.ndarray:
        """(phones, phone set), averaged over each phone."""
        tables = self.acoustic.reshape(len(self.phone), -1, acoustic_size(phones))[:, stream, SUMMARIES:].reshape(
            -1, TABLES, phones
        )
        return (tables[:, LAYOUT.tables.index("root_mean_posterior")] / LAYOUT.root_posterior_gain) ** 2

    def streams(self, phones: int) -> int:
        return self.acoustic.shape[1] // acoustic_size(phones)

    def part(self, first: int, end: int) -> PhoneFeatures:
        part = PhoneFeatures(*(array[first:end] for array in self))
        return part._replace(word=part.word - part.word[0])


def acoustic_size(phones: int) -> int:
    return SUMMARIES + TABLES * phones


def extract(
    posteriors: Posteriors, alignment: Alignment, encoder: np.ndarray, phones: PhoneSet, layout: FeatureLayout = LAYOUT
) -> PhoneFeatures:
    expected = np.array(phones.numbers(alignment.symbols))
    position = np.zeros(len(expected), int)
    position[alignment.word_bounds[:-1]] += 1
    position[alignment.word_bounds[1:] - 1] += 2
    first, last = alignment.starts // ENCODER_STRIDE, -(-alignment.ends // ENCODER_STRIDE)
    return PhoneFeatures(
        phone=expected,
        stress=np.array([stress for word in alignment.pronunciations for stress in _stresses(word)]),
        position=position,
        word=alignment.word_of_phone,
        acoustic=acoustic_values(posteriors, alignment, expected, layout),
        encoder=span_means(encoder, first, last).astype(np.float16),
    )


def acoustic_values(
    posteriors: Posteriors, alignment: Alignment, expected: np.ndarray, layout: FeatureLayout
) -> np.ndarray:
    """One stream: (phones, SUMMARIES + TABLES x phone set)."""
    summaries, tables = _from_posteriors(posteriors, alignment, expected, layout)
    summaries |= _from_timing(posteriors, alignment, layout)
    columns = [np.array([summaries[name] for name in layout.summaries]).T, *(tables[name] for name in layout.tables)]
    return np.hstack(columns, dtype=np.float32)


def _from_posteriors(
    posteriors: Posteriors, alignment: Alignment, expected: np.ndarray, layout: FeatureLayout
) -> tuple[dict[Summary, np.ndarray], dict[Table, np.ndarray]]:
    def squash(nats: np.ndarray) -> np.ndarray:
        return np.arcsinh(np.minimum(np.maximum(nats, -layout.largest_nats), layout.largest_nats))

    starts, ends, own = alignment.starts, alignment.ends, (np.arange(len(expected)), expected)
    frames, logs = posteriors.phone_posteriors, np.log(posteriors.phone_posteriors)
    mean_logs = phone_means(logs, alignment)
    ratios = competitor_ratios(posteriors.log_likelihoods, alignment, expected)
    tables: dict[Table, np.ndarray] = {
        "mean_log_posterior": squash(mean_logs) + layout.table_offset,
        "peak_log_posterior": squash(pooled(np.maximum, logs, starts, ends)) + layout.table_offset,
        "root_mean_posterior": layout.root_posterior_gain * np.sqrt(phone_means(frames, alignment)),
        "ratio": squash(ratios / layout.ratio_nats) + layout.table_offset,
    }
    competitors = ratios.copy()
    competitors[own] = competitors[:, ABSENT] = -np.inf
    best_competitor = competitors.max(axis=1, initial=layout.lowest_ratio)
    summaries: dict[Summary, np.ndarray] = {
        "mean_log_posterior": tables["mean_log_posterior"][own],
        "peak_log_posterior": tables["peak_log_posterior"][own],
        "root_mean_posterior": tables["root_mean_posterior"][own],
        "gop": squash(gop(mean_logs, expected)),
        "best_mean_log_posterior": squash(mean_logs.max(axis=1)),
        "absence_ratio": squash(ratios[:, ABSENT] / layout.ratio_nats),
        "best_competitor_ratio": squash(best_competitor / layout.ratio_nats),
        "best_competitor_ratio_per_frame": squash(best_competitor / (ends - starts)),
        "total_ratio": squash(np.logaddexp.reduce(ratios / layout.total_ratio_nats, axis=1)),
        "entropy": phone_means(-np.einsum("ij,ij->i", frames, logs)[:, None], alignment)[:, 0],
    }
    return summaries, tables


def _from_timing(posteriors: Posteriors, alignment: Alignment, layout: FeatureLayout) -> dict[Summary, np.ndarray]:
    def length(frames: np.ndarray) -> np.ndarray:
        return np.log1p(np.minimum(np.maximum(frames, 0), layout.longest_pause_frames) / layout.typical_frames)

    starts, ends = alignment.starts, alignment.ends
    pauses = length(np.concatenate([[0], starts[1:] - ends[:-1], [0]]))
    speech = np.append(0, np.cumsum(1 - posteriors.phone_posteriors[:, 0]))
    extra = length(speech[np.append(starts, -1)] - speech[np.append(0, ends)])
    return {
        "log_duration": np.log((ends - starts) / layout.typical_frames),
        "is_shortest": ends - starts <= STATES_PER_PHONE,
        "pause_before": pauses[:-1],
        "pause_after": pauses[1:],
        "extra_speech_before": extra[:-1],
        "extra_speech_after": extra[1:],
    }


def _stresses(word: Sequence[str]) -> list[int]:
    """0 for no stress mark, 1 unstressed, 2 stressed, and 3 for a word's only vowel, which lexicons mark either way."""
    marks = [split_stress(symbol)[1] for symbol in word]
    alone = sum(mark is not None for mark in marks) == 1
    return [0 if mark is None else 3 if alone else 1 + (mark == 1) for mark in marks]
