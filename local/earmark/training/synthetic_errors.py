"""Synthetic native speech with errors in the *audio*, for the phone classifier to learn from.

Errors injected into the text are the easy kind: the sound and the sentence both speak against the label. When a
learner says "I sink so", the sentence speaks for it, and the encoder half hears what it expects. Assessors also
accept many such sounds. These sentences show the classifier what the contrasts are where nobody blurs them.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from earmark.alignment.aligner import Aligner
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import VOWELS, PhoneSet, split_stress
from earmark.corpus.synthesis import Voice
from earmark.features.encoder import Encoder
from earmark.features.extraction import compute_features
from earmark.features.projection import Projection
from earmark.scoring.acoustic_models import AcousticModel
from earmark.scoring.phone_features import PhoneFeatures, extract
from earmark.training.error_injection import ErrorInjector

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
_SWAP_RATE = 0.6  # of words
_PAUSE_SAMPLES = 3200


def synthetic_examples(
    texts: Iterable[Sequence[str]],
    injector: ErrorInjector,
    phones: PhoneSet,
    encoder: Encoder,
    projection: Projection,
    networks: Sequence[AcousticModel],
) -> Iterator[tuple[PhoneFeatures, np.ndarray]]:
    """Each network's phone features against the text, with the phones that were really said."""
    generator, voices, lexicon = np.random.default_rng(0), [Voice(name) for name in VOICES], Lexicon.english()
    for number, text in enumerate(texts):
        meant = [variants[0] for word in text if (variants := lexicon.variants(word))]
        if not meant or not all(symbol in phones for word in meant for symbol in word):
            continue
        spoken = [_garble(word, injector, phones, generator) for word in meant]
        speech = voices[number % len(voices)].say(spoken, generator.uniform(0.7, 1.1), generator.uniform(0.88, 1.2))
        speech = np.pad(speech, _PAUSE_SAMPLES)
        noise = generator.standard_normal(len(speech), np.float32) * speech.std() * 10 ** generator.uniform(-2.5, -1.3)
        _, fbank, encoded = compute_features(speech + noise.astype(np.float32), encoder, projection)
        said = np.array(phones.numbers([symbol for word in spoken for symbol in word]))
        aligner = Aligner([[word] for word in meant], phones)
        for network in networks:
            posteriors = network.compute_posteriors(fbank, encoded)
            yield extract(posteriors, aligner(posteriors.log_likelihoods)[0], encoded, phones), said


def _garble(
    word: Sequence[str], injector: ErrorInjector, phones: PhoneSet, generator: np.random.Generator
) -> list[str]:
    """Swap a stressed vowel, or the consonant before a vowel. Elsewhere a voice hardly sounds the difference."""
    sounds = [*map(split_stress, word), ("", None)]
    places = [
        place
        for place, (phone, stress) in enumerate(sounds[:-1])
        if stress == 1 or (phone not in VOWELS and sounds[place + 1][0] in VOWELS)
    ]
    spoken = list(word)
    if places and generator.random() < _SWAP_RATE:
        place = generator.choice(places)
        competitor = injector.competitor(phones.numbers([word[place]])[0], generator)
        if (competitor in VOWELS) == (sounds[place][0] in VOWELS):
            spoken[place] = f"{competitor}1" if competitor in VOWELS else competitor
    return spoken
