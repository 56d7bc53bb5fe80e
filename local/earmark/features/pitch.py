"""The pitch of a voice, by Kaldi's tracker (Ghahremani et al., ICASSP 2014)."""

from typing import NamedTuple

import kaldi_native_fbank as knf
import numpy as np
import soxr

from earmark.features.frames import FRAME_SECONDS, frame_count
from earmark.io.audio import SAMPLE_RATE

_LOWEST_HZ, _HIGHEST_HZ = 60, 550  # a man's lowest, and a child's highest
# These three make it three times as fast as Kaldi's defaults, and move the pitch by about a tenth of a semitone.
_RATE_HZ, _STRIDE, _PITCH_STEP = 4000, 2, 0.02
_PEAK = 32768  # Kaldi reads samples as integers
_VOICING_POWER = 0.15  # of Kaldi's feature for voicing: (1.0001 - correlation) ** 0.15 - 1
_LEAST_CORRELATION = 0.75
_SHORTEST_SAMPLES = SAMPLE_RATE // 10


class PitchTrack(NamedTuple):
    """For each frame."""

    semitones: np.ndarray  # above 1 Hz; carried smoothly across what is not voiced
    correlation: np.ndarray  # between one period and the next, up to 1

    @property
    def hertz(self) -> np.ndarray:
        return 2 ** (self.semitones / 12)

    @property
    def voiced(self) -> np.ndarray:
        return self.correlation >= _LEAST_CORRELATION


def track_pitch(samples: np.ndarray) -> PitchTrack:
    samples = np.pad(samples, (0, max(_SHORTEST_SAMPLES - len(samples), 0)))
    narrow = soxr.resample(samples - samples.mean(), SAMPLE_RATE, _RATE_HZ, "LQ")
    search = knf.PitchExtractionOptions(
        samp_freq=_RATE_HZ,
        frame_shift_ms=1000 * FRAME_SECONDS * _STRIDE,
        min_f0=_LOWEST_HZ,
        max_f0=_HIGHEST_HZ,
        delta_pitch=_PITCH_STEP,
        snip_edges=False,
    )
    columns = knf.ProcessPitchOptions(
        pov_scale=1, add_raw_log_pitch=True, add_normalized_log_pitch=False, add_delta_pitch=False
    )
    scaled = narrow * (_PEAK / max(abs(narrow).max(), 1e-9))
    voicing, log_hertz = knf.compute_and_process_kaldi_pitch(search, columns, scaled.tolist()).T
    frames, centres = np.arange(frame_count(len(samples))) + 0.5, (np.arange(len(voicing)) + 0.5) * _STRIDE
    tracks = 12 * log_hertz / np.log(2), 1.0001 - (voicing + 1) ** (1 / _VOICING_POWER)
    return PitchTrack(*(np.interp(frames, centres, track).astype(np.float32) for track in tracks))
