"""Speech in which the stress really was moved.

The encoder knows most words, and a network that met only their usual stress would learn to recite it. So a synthetic
voice says words both ways, and real recordings are resynthesised with another syllable made long, loud and high. Some
words go through the same changes and keep their stress, so that the marks of the method say nothing.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from earmark.corpus.lexicon import Pronunciation
from earmark.corpus.phones import base_phone
from earmark.corpus.stress import main_stresses, syllables_of, with_stress_on
from earmark.corpus.synthesis import Voice
from earmark.features.frames import FRAME_SECONDS, frame_power
from earmark.features.pitch import track_pitch
from earmark.scoring.results import WordResult
from earmark.training.psola import resynthesised

# The three cues are the log of a vowel's length, its pitch in semitones, and its level in decibels.
_LEAD = np.array([[0.2, 1.0, 2.0], [0.8, 5.0, 8.0]])  # the least and most by which the stressed vowel beats the others
_CHANGE = np.array([[0.15, 0.5, 1.0], [1.8, 9.0, 18.0]])  # and by which the difference between two vowels is changed
_LEVEL_CUE_RATE = 0.4  # of words, in which it has no lead in one of the three
_WHOLE_STRETCH, _WHOLE_SEMITONES = (0.9, 1.3), 2.5
_RAMP = np.hanning(5) / np.hanning(5).sum()  # frames
_FULL_VOWELS, _REDUCED_RATE = ("AH", "AH", "AE", "EH", "AA", "OW"), 0.25
_voice = cache(Voice)


def another_syllable(pronunciation: Sequence[str], generator: np.random.Generator) -> int:
    others = set(range(len(syllables_of(pronunciation)))) - set(main_stresses(pronunciation))
    return int(generator.choice(sorted(others)))


def say_with_stress(
    voice: str, words: Sequence[Sequence[str]], stressed: Mapping[int, int], generator: np.random.Generator
) -> np.ndarray:
    """`stressed` maps a word's place to the syllable that is to bear its stress."""
    spoken = [
        _as_spoken(word, stressed[index], generator) if index in stressed else word for index, word in enumerate(words)
    ]
    return _voice(voice).say(spoken, generator.uniform(0.7, 1.1), generator.uniform(0.88, 1.2))


def restressed(
    samples: np.ndarray, words: Sequence[WordResult], stressed: Mapping[int, int], generator: np.random.Generator
) -> np.ndarray:
    """The recording of those aligned words, with the stresses that `say_with_stress` would give them."""
    track, power = track_pitch(samples), frame_power(samples)
    changes = np.zeros((len(track.semitones), 3))
    for index, syllable in stressed.items():
        shapes = syllables_of([phone.phone for phone in words[index].phones])
        vowels = [_frames(words[index], shape.nucleus, len(power)) for shape in shapes]
        cues = np.array(
            [
                (np.log(len(power[own])), np.median(track.semitones[own]), 10 * np.log10(power[own].mean() + 1e-12))
                for own in vowels
            ]
        )
        lead = generator.uniform(*_LEAD)
        lead[generator.integers(3)] *= generator.random() >= _LEVEL_CUE_RATE
        needed = np.clip(lead - (cues[syllable] - cues), *_CHANGE)
        rise = np.delete(needed, syllable, axis=0).max(axis=0) * generator.uniform(0.35, 0.65, 3)
        for other, (shape, vowel) in enumerate(zip(shapes, vowels, strict=True)):
            change = rise if other == syllable else np.minimum(rise - needed[other], 0)
            # Pitch and level glide, and a weak vowel is too short for them to get there within it.
            changes[vowel, 0], changes[_frames(words[index], shape.phones, len(power)), 1:] = change[0], change[1:]
    semitones, decibels = (np.convolve(column, _RAMP, "same") for column in changes.T[1:])
    stretch = np.exp(changes[:, 0]) * generator.uniform(*_WHOLE_STRETCH)
    return resynthesised(samples, track, stretch, semitones + generator.uniform(-1, 1) * _WHOLE_SEMITONES, decibels)


def _frames(word: WordResult, phones: range, frames: int) -> slice:
    times = word.phones[phones[0]].start, word.phones[phones[-1]].end
    start, end = (round((seconds or 0) / FRAME_SECONDS) for seconds in times)
    return slice(min(start, frames - 1), end)


def _as_spoken(word: Sequence[str], syllable: int, generator: np.random.Generator) -> Pronunciation:
    """A weak vowel that gains the stress becomes a full one, and the vowel that loses it may weaken."""
    if syllable in main_stresses(word):
        return tuple(word)
    spoken, shapes = list(with_stress_on(word, syllable)), syllables_of(word)
    if base_phone(word[place := shapes[syllable].nucleus.start]) == "AH":
        spoken[place] = f"{generator.choice(_FULL_VOWELS)}1"
    if generator.random() < _REDUCED_RATE:
        spoken[shapes[main_stresses(word)[0]].nucleus.start] = "AH0"
    return tuple(spoken)
