"""Whether a recording can be scored against a text at all."""

from collections.abc import Sequence

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.decoding import DecodeResult
from earmark.alignment.gop import phone_means
from earmark.alignment.graph import Variants
from earmark.alignment.posteriors import Posteriors
from earmark.corpus.phones import PhoneSet

_SMOOTHING_FRAMES = 10
_LEAST_SWING_NATS = 1.4  # 6 dB
_LEAST_SPEECH_FRAMES = 8
_FORGIVENESS = 0.25  # this root of a posterior gives a near miss most of the credit
_FRAMES_PER_PHONE = 10
_BENEFIT_OF_THE_DOUBT = 1.0  # phones; a single word is too little to refuse on one error


def has_speech(fbank: np.ndarray, posteriors: Posteriors) -> bool:
    """Speech rises and falls. The networks never met loud steady noise, so they are not asked about it."""
    if len(fbank) <= _SMOOTHING_FRAMES:
        return False
    smooth = np.lib.stride_tricks.sliding_window_view(fbank, _SMOOTHING_FRAMES, axis=0).mean(axis=2)
    swing = np.median(smooth.max(axis=0) - np.median(np.sort(smooth, axis=0)[: len(smooth) // 2 + 1], axis=0))
    spoken = posteriors.phone_posteriors[:, 0] < 0.1
    return bool(swing >= _LEAST_SWING_NATS and spoken.sum() >= _LEAST_SPEECH_FRAMES)


def fit(
    words: Sequence[Variants], decoded: DecodeResult, alignment: Alignment, posteriors: Posteriors, phones: PhoneSet
) -> float:
    """The share of phones that were heard: of the text's or of the recording's, whichever are fewer.

    A reader who stops early, or who says more than the text, therefore still fits well.
    """
    phone_posteriors = phone_means(posteriors.phone_posteriors, alignment)
    heard = (
        phone_posteriors[np.arange(len(phone_posteriors)), phones.numbers(alignment.symbols)] ** _FORGIVENESS
    ).sum()
    extra = sum(insertion.end - insertion.start for insertion in decoded.insertions) / _FRAMES_PER_PHONE
    skipped = sum(len(words[index][0]) for index in set(range(len(words))).difference(decoded.words))
    return float(
        (heard + _BENEFIT_OF_THE_DOUBT) / (len(phone_posteriors) + min(extra, skipped) + _BENEFIT_OF_THE_DOUBT)
    )
