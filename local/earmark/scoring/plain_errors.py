"""Errors that assessors let pass, and that the phone classifier therefore learnt to excuse, such as "sink" for "think".

They are not excused where there is no room for doubt. The reading must otherwise sound native, and the phone must be a
consonant that opens a syllable at some length, since those are not weakened in connected speech.
"""

import numpy as np

from earmark.corpus.phones import VOWELS, PhoneSet
from earmark.scoring.observation import Observation

_SHORTEST_FRAMES = 6
_UNHEARD, _HEARD, _PLAINLY_HEARD = 0.05, 0.2, 0.85  # the native network's mean posteriors
_NATIVE_SHARE = 0.8  # of the other phones, that it hears


def with_plain_errors(said: np.ndarray, observation: Observation, phones: PhoneSet) -> np.ndarray:
    """`said` is the classifier's (phones, phone set) probabilities. At a plain error, the native network's stand.

    They fade out as it begins to hear the expected phone, so that a near miss is doubted and not called correct.
    """
    view, alignment = observation.views[0], observation.alignment
    if view.streams(len(phones)) == 1:
        return said
    native, own = view.phone_posteriors(len(phones), stream=1), (np.arange(len(said)), view.phone)
    is_vowel = np.isin(phones.names, VOWELS)[view.phone]
    opens_syllable = ~is_vowel & np.append(is_vowel[1:] & (np.diff(view.word) == 0), False)
    is_plain = (native[own] < said[own]) & (native[:, 1:].max(axis=1) > _PLAINLY_HEARD)
    is_plain &= opens_syllable & (alignment.ends - alignment.starts >= _SHORTEST_FRAMES)
    sounds_native = (native[own] > _HEARD).sum() >= _NATIVE_SHARE * (len(said) - 1)
    share = (is_plain & sounds_native) * np.interp(native[own], (_UNHEARD, 1 - _PLAINLY_HEARD), (1, 0))
    return said + share[:, None] * (native - said)
