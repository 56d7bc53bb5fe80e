"""Synthetic speech with errors in the *audio*.

Errors in the text are the easy kind: the sound and the sentence both speak against the label. When a learner says
"I sink so", the sentence speaks for it, and an encoder half hears what it expects. A splice leaves a seam, and its
neighbours still lean toward the old sound. A synthetic voice says the error as a person would.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from earmark.corpus.phones import VOWELS, PhoneSet, split_stress
from earmark.corpus.synthesis import Voice

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
_SWAP_RATE = 0.6  # of words
_PAUSE_SAMPLES = 3200
_voice = cache(Voice)


def say_with_errors(
    words: Sequence[Sequence[str]], likeness: np.ndarray, phones: PhoneSet, generator: np.random.Generator
) -> tuple[list[list[str]], np.ndarray]:
    """The phones that were really said, and the waveform."""
    spoken = [_garbled(word, likeness, phones, generator) for word in words]
    voice = _voice(VOICES[generator.integers(len(VOICES))])
    speech = np.pad(voice.say(spoken, generator.uniform(0.7, 1.1), generator.uniform(0.88, 1.2)), _PAUSE_SAMPLES)
    noise = generator.standard_normal(len(speech), np.float32) * speech.std() * 10 ** generator.uniform(-2.5, -1.3)
    return spoken, speech + noise.astype(np.float32)


def _garbled(word: Sequence[str], likeness: np.ndarray, phones: PhoneSet, generator: np.random.Generator) -> list[str]:
    """Swap a stressed vowel, or a consonant beside one. Elsewhere a voice hardly sounds the difference."""
    spoken, stressed = list(word), [place for place, symbol in enumerate(word) if split_stress(symbol)[1] == 1]
    if stressed and generator.random() < _SWAP_RATE:
        place = int(np.clip(stressed[0] + generator.choice([-1, -1, 0, 0, 1]), 0, len(word) - 1))
        is_vowel = split_stress(word[place])[0] in VOWELS
        weights = likeness[phones.numbers([word[place]])[0]] * [(name in VOWELS) == is_vowel for name in phones.names]
        spoken[place] = generator.choice(phones.names, p=weights / weights.sum()) + "1" * is_vowel
    return spoken
