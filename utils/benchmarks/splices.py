"""Errors in real audio: one sound of a sentence is replaced by a neighbour, or by itself, from the same speaker."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from common import NEIGHBOURS, run_list

from earmark.corpus.phones import ARPABET, PhoneSet
from earmark.features.frames import FRAME_SAMPLES, FRAME_SECONDS, normalise_loudness
from earmark.io.audio import read_audio, write_audio
from earmark.scoring.request import Request
from earmark.scoring.results import FLAGGED, Assessment
from earmark.training.splicing import Spans, Splicer, joined

PHONES = PhoneSet(ARPABET)
TRIALS_A_SENTENCE, SHORTEST_WORD, SHORTEST_FRAMES = 2, 3, 5


class Splicing:
    """Sentences laid end to end, with their phones as spans. `results` give the times. A folder is one speaker's."""

    def __init__(
        self, sentences: Sequence[tuple[Path, str]], results: Sequence[Assessment], shortest_word: int
    ) -> None:
        speakers = np.unique([str(path.parent) for path, _ in sentences], return_inverse=True)[1]
        clips = [normalise_loudness(read_audio(path)) for path, _ in sentences]
        clips = [np.pad(clip, (0, -len(clip) % FRAME_SAMPLES)).reshape(-1, FRAME_SAMPLES) for clip in clips]
        self._bounds, self._audio = np.cumsum([0, *map(len, clips)]), np.concatenate(clips)
        found = np.array(
            [
                (round(p.start / FRAME_SECONDS), round(p.end / FRAME_SECONDS), *PHONES.numbers([p.phone]), clip, place)
                for clip, result in enumerate(results)
                for place, word in enumerate(result.expected_words)
                for p in word.phones
                if p.start is not None and p.end is not None and len(word.phones) >= shortest_word
            ]
        )
        starts, ends, phones, self.clip_of, self.word_of = found.T
        offsets, long_enough = self._bounds[self.clip_of], ends - starts >= SHORTEST_FRAMES
        self.spans = Spans(starts + offsets, ends + offsets, phones, speakers[self.clip_of], long_enough)
        self.splicer = Splicer(self.spans, np.zeros(0))

    def edited(self, clip: int, edits: Mapping[int, int | None]) -> np.ndarray:
        return joined(self._audio, self.splicer.frames(self._bounds[clip], self._bounds[clip + 1], edits))


def splice_rows(
    sentences: Sequence[tuple[Path, str]], results: Sequence[Assessment], folder: Path, model: Path | None
) -> list[tuple[str, list[bool]]]:
    splicing, generator = Splicing(sentences, results, SHORTEST_WORD), np.random.default_rng(0)
    phones, requests, places = splicing.spans.phones, list[Request](), []
    for clip, (_, text) in enumerate(sentences):
        long_enough = np.flatnonzero(splicing.spans.well_said & (splicing.clip_of == clip))
        own = [span for span in long_enough if PHONES.names[phones[span]] in NEIGHBOURS]
        for span in generator.permutation(own)[:TRIALS_A_SENTENCE]:
            (wrong,) = PHONES.numbers([generator.choice(NEIGHBOURS[PHONES.names[phones[span]]])])
            donors = [splicing.splicer.donor(span, phone, generator) for phone in (wrong, phones[span])]
            for donor in donors if None not in donors else ():
                path = folder / f"splice{len(requests)}.wav"
                write_audio(path, splicing.edited(clip, {span: donor}))
                requests.append(Request(path, text))
                places.append(splicing.word_of[span])
    answers = zip(run_list("score", requests, model), places, strict=True)
    flagged = [result.expected_words[place].verdict in FLAGGED for result, place in answers]
    return [("A neighbouring sound", flagged[::2]), ("The same sound", flagged[1::2])]
