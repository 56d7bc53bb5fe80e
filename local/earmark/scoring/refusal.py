"""Whether a recording can be scored against a text at all."""

from collections.abc import Sequence

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.decoding import DecodeResult
from earmark.alignment.gop import support
from earmark.alignment.graph import Variants
from earmark.alignment.posteriors import Posteriors
from earmark.corpus.phones import PhoneSet

NO_SPEECH = "No speech was heard. Check the microphone, and record again."

_SMOOTHING_FRAMES = 10
_LEAST_SWING_NATS = 1.4  # 6 dB
_LEAST_SPEECH_FRAMES = 8
_LONGEST_SOUND_FRAMES = 60
_NEARLY_THROUGHOUT = 0.7
_FORGIVENESS = 0.25  # this root of a posterior gives a near miss most of the credit
_FRAMES_PER_PHONE = 10
_REPLACED_WEIGHT, _SKIPPED_WEIGHT, _MOST_SKIPPED_PHONES = 0.5, 0.2, 20
_BENEFIT_OF_THE_DOUBT = 1.0  # phones; a single word is too little to refuse on one error


def has_speech(fbank: np.ndarray, posteriors: Posteriors) -> bool:
    """Speech rises and falls. The networks never met loud steady noise, so they are not asked about it.

    A clip that is trimmed to one sound has no room to rise, so there the networks must hear speech nearly throughout.
    """
    if len(fbank) <= _SMOOTHING_FRAMES:
        return False
    smooth = np.lib.stride_tricks.sliding_window_view(fbank, _SMOOTHING_FRAMES, axis=0).mean(axis=2)
    swing = np.median(smooth.max(axis=0) - np.median(np.sort(smooth, axis=0)[: len(smooth) // 2 + 1], axis=0))
    spoken = spoken_frames(posteriors)
    is_one_sound = len(fbank) <= _LONGEST_SOUND_FRAMES and spoken.mean() >= _NEARLY_THROUGHOUT
    return bool((swing >= _LEAST_SWING_NATS or is_one_sound) and spoken.sum() >= _LEAST_SPEECH_FRAMES)


def spoken_frames(posteriors: Posteriors) -> np.ndarray:
    return posteriors.phone_posteriors[:, 0] < 0.1


def fit(
    words: Sequence[Variants], decoded: DecodeResult, alignment: Alignment, posteriors: Posteriors, phones: PhoneSet
) -> float:
    """The share of the attempted phones that were heard, less for speech in the place of skipped words.

    A few words of any text can be found in any recording, so skipping counts against it too. That cost is bounded:
    a reader who stops early, or who says more than the text, still fits well.
    """
    heard = phones_heard(alignment, posteriors, phones)
    extra = sum(insertion.end - insertion.start for insertion in decoded.insertions) / _FRAMES_PER_PHONE
    skipped = sum(len(words[index][0]) for index in set(range(len(words))).difference(decoded.words))
    missed = _REPLACED_WEIGHT * min(extra, skipped) + _SKIPPED_WEIGHT * min(skipped, _MOST_SKIPPED_PHONES)
    return float((heard.sum() + _BENEFIT_OF_THE_DOUBT) / (len(heard) + missed + _BENEFIT_OF_THE_DOUBT))


def phones_heard(alignment: Alignment, posteriors: Posteriors, phones: PhoneSet) -> np.ndarray:
    """How far each aligned phone is there at all, from 0 to 1."""
    return support(posteriors.phone_posteriors, alignment, np.array(phones.numbers(alignment.symbols))) ** _FORGIVENESS
