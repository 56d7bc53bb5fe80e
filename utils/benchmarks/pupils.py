"""Simulated pupils, each of whom says one sound as another, wherever it comes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from splices import PHONES, Splicing

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import base_phone
from earmark.corpus.synthesis import Voice
from earmark.io.audio import write_audio
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment

SUBSTITUTIONS = {"TH": "S", "DH": "D", "R": "L", "V": "W", "P": "B", "IY": "IH", "SH": "S", "L": "N"}
SENTENCES = (
    "I think the red ship leaves the port very soon",
    "My mother put three green apples on the shelf",
    "She was thirsty after the long visit to the park",
    "Please thank your brother for the lovely fresh peaches",
    "They wash the van every Thursday and sweep the road",
    "We need a thick rope and seven short poles",
    "Nothing in this village shop is really cheap",
    "The river is deep so both of them should be careful",
    "His father reads a travel show review each month",
    "Other people never finish anything by Friday evening",
)


def synthetic_pupils(voice: str, sentences: int, folder: Path) -> Iterator[Request]:
    """All read the same sentences. A pupil's name is the sound that they get wrong."""
    speaker, lexicon = Voice(voice), Lexicon.english()
    for number, (sound, substitute) in enumerate(SUBSTITUTIONS.items()):
        manner = {"rate": 0.86 + 0.04 * (number % 4), "pitch": 0.94 + 0.02 * number}
        for index, text in enumerate(SENTENCES[:sentences]):
            said = [
                [phone.replace(sound, substitute) if base_phone(phone) == sound else phone for phone in variants[0]]
                for variants in map(lexicon.variants, text.split())
            ]
            write_audio(path := folder / f"{voice}-{sound}-{index}.wav", np.pad(speaker.say(said, **manner), 4000))
            yield Request(path, text, speaker=sound)


def spliced_pupils(
    sentences: Sequence[tuple[Path, str]], results: Sequence[Assessment], each: int, folder: Path
) -> Iterator[Request]:
    """From one native's sentences: the first that have the sound, with the speaker's own substitute spliced in."""
    splicing, generator = Splicing(sentences, results, shortest_word=1), np.random.default_rng(0)
    for sound, substitute in SUBSTITUTIONS.items():
        right, wrong = PHONES.numbers([sound, substitute])
        spans = np.flatnonzero(splicing.spans.phones == right)
        for clip in np.unique(splicing.clip_of[spans])[:each]:
            own = spans[splicing.clip_of[spans] == clip]
            edits = {span: splicing.splicer.donor(span, wrong, generator) for span in own}
            path, text = sentences[clip]
            write_audio(spliced := folder / f"{path.parts[-3]}-{sound}-{clip}.wav", splicing.edited(clip, edits))
            yield Request(spliced, text, speaker=sound)
