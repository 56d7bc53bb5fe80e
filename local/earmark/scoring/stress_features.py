"""What the stress network is told about each syllable: how it sounded, and never how the dictionary has it."""

from typing import NamedTuple

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.gop import span_means
from earmark.corpus.stress import syllables_of
from earmark.features.frames import ENCODER_STRIDE
from earmark.features.pitch import PitchTrack

# Each measure of a syllable, and a difference in it that is clearly heard.
MEASURES = {
    "vowel_log_length": 0.5,
    "syllable_log_length": 0.5,
    "early_level": 1.5,  # nats of power, in the first half of the vowel
    "early_treble": 1.5,
    "early_pitch": 3.0,  # semitones
    "early_voicing": 0.3,
    "late_level": 1.5,
    "late_treble": 1.5,
    "late_pitch": 3.0,
    "late_voicing": 0.3,
}
PLACE = ("is_first", "is_last", "pause_before_word", "pause_after_word", "onset_phones", "coda_phones")
CUES = len(PLACE) + 2 * len(MEASURES)  # each measure against its word, and the word against the recording

_UNITS, _LARGEST = np.array(list(MEASURES.values())), 3.0
_TREBLE_BINS = slice(6, 17)  # about 700 to 3,400 Hz, which effort raises and a telephone keeps
_PAUSE_FRAMES = 15


class StressFeatures(NamedTuple):
    """The first axis is the syllables of the words that have several."""

    cues: np.ndarray  # (syllables, CUES)
    encoder: np.ndarray  # (syllables, features), averaged over the vowel


def stress_features(
    alignment: Alignment, fbank: np.ndarray, encoder: np.ndarray, track: PitchTrack
) -> tuple[StressFeatures, np.ndarray]:
    """With the number of the word that each syllable is in. Some word must have several syllables."""
    rows = [
        (word, *(offset + place for place in (phones.start, nucleus.start, nucleus.stop, phones.stop)))
        for word, (said, offset) in enumerate(zip(alignment.pronunciations, alignment.word_bounds, strict=False))
        for phones, nucleus, _ in syllables_of(said)
    ]
    word, onset, nucleus, coda, end = np.array(rows).T
    first, last = alignment.starts[nucleus], alignment.ends[coda - 1]
    lengths = np.log([last - first, alignment.ends[end - 1] - alignment.starts[onset]]).T
    power = np.exp(fbank)
    frames = np.stack([np.log(power.sum(axis=1)), np.log(power[:, _TREBLE_BINS].sum(axis=1)), *track], axis=1)
    halves = span_means(frames, first, (first + last + 1) // 2), span_means(frames, (first + last) // 2, last)
    measures = np.hstack([lengths, *halves]) / _UNITS

    _, opening, own, counts = np.unique(word, return_index=True, return_inverse=True, return_counts=True)
    of_word = (np.add.reduceat(measures, opening) / counts[:, None])[own]
    gaps = alignment.word_frames().ravel()[1:-1].reshape(-1, 2) @ [-1, 1]
    pauses = np.concatenate([[1], np.minimum(gaps / _PAUSE_FRAMES, 1), [1]])
    is_first, is_last = np.diff(word, prepend=-1) > 0, np.diff(word, append=word[-1] + 1) > 0
    place = np.array([is_first, is_last, pauses[word], pauses[word + 1], (nucleus - onset) / 2, (end - coda) / 2]).T
    cues = np.hstack([place, measures - of_word, of_word - measures.mean(axis=0)]).clip(-_LARGEST, _LARGEST)
    kept = counts[own] > 1
    heard = span_means(encoder, first[kept] // ENCODER_STRIDE, -(-last[kept] // ENCODER_STRIDE))
    return StressFeatures(cues[kept].astype(np.float32), heard), word[kept]
