"""`earmark.Scorer`: a recording and its text in, an assessment out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from earmark import extras
from earmark.corpus.accents import Accent
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.text import Word
from earmark.errors import InputError
from earmark.features.encoder import Encoder
from earmark.features.extraction import compute_features
from earmark.io.audio import SAMPLE_RATE, Source, read_audio
from earmark.parallel import map_on_cores
from earmark.recognition.recogniser import DEFAULT_RECOGNISER, FAST_RECOGNISER, Recogniser
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.assembly import Marker
from earmark.scoring.assess import assess
from earmark.scoring.free_speech import assess_free_speech
from earmark.scoring.model import DEFAULT_MODEL, FAST_MODEL, Model
from earmark.scoring.prompt import words_to_read
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment
from earmark.scoring.sample_rate import refuse_another_rate
from earmark.scoring.verdicts import STRICTNESSES, Strictness

Requests = Iterable[Request | tuple[Source, str | None]]
AudioHook = Callable[[Request, np.ndarray], None]

_EMPTY_TEXT = (
    "The text has no words. Give those that were to be read. "
    "To have them recognised, leave the text out; for a list's empty cells, add --transcribe."
)


class Recording(NamedTuple):
    samples: np.ndarray
    acoustic: AcousticOutput


class Scorer:
    """It keeps no state between calls, so threads may share one."""

    def __init__(self, model: Model, encoder: Encoder, lexicon: Lexicon, recogniser: Recogniser | None = None) -> None:
        self.model, self.encoder, self.lexicon, self.recogniser = model, encoder, lexicon, recogniser or Recogniser()

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        *,
        lexicon: str | Path | None = None,
        encoder: str | Path | None = None,
        recogniser: str | Path | None = None,
        fast: bool = False,
    ) -> Scorer:
        """`model` and `encoder` are folders. The words in the `lexicon` file override the model's.

        `recogniser` is the Whisper model for speech that has no text: a name on the hub, or a folder.
        `fast` chooses the small model and recogniser, where they are not named.
        """
        loaded = Model.load(Path(model or (FAST_MODEL if fast else DEFAULT_MODEL)))
        words = loaded.lexicon.completed() if loaded.lexicon else Lexicon.english()
        if lexicon:
            own = Lexicon.read(lexicon, as_arpabet=loaded.phones.is_english)
            if unknown := sorted(phone for phone in own.phones if phone not in loaded.phones):
                raise InputError(
                    f"{lexicon}: the model has no phone '{unknown[0]}'. Use {' '.join(loaded.phones.names[1:])}."
                )
            words = words.overridden_by(own) if loaded.lexicon or loaded.phones.is_english else own
        whisper = Recogniser(str(recogniser or (FAST_RECOGNISER if fast else DEFAULT_RECOGNISER)))
        return cls(loaded, loaded.load_encoder(encoder), words, whisper)

    @classmethod
    def load_aligner(cls, *, lexicon: str | Path | None = None) -> Scorer:
        """The small model that `earmark align` and `earmark score --fast` use."""
        return cls.load(lexicon=lexicon, fast=True)

    @property
    def assessors(self) -> list[str]:
        return list(self.model.config.assessors)

    @property
    def can_transcribe(self) -> bool:
        """Whether `score` can do without a text."""
        return self.model.phones.is_english and extras.is_installed("transcribe")

    def score(
        self,
        audio: Source,
        text: str | None = None,
        *,
        sample_rate: int | None = None,
        phones: str | None = None,
        assessor: str | None = None,
        strictness: Strictness = "normal",
        accent: Accent = "any",
        force: bool = False,
    ) -> Assessment:
        """`audio` is a path, a file's bytes, a binary file object, or an array at `sample_rate` (by default 16 kHz).

        With no `text`, the words are recognised, and the result is marked as `transcribed`.
        Bad input raises `InputError`. `force` scores a recording that would be refused. `accent` is "any"
        standard one, or holds the speaker to "us" or "uk". `strictness` is "lenient", "normal" or "strict".
        """
        request = Request(audio, text, phones, sample_rate=sample_rate)
        return self._assess(request, self._marker(assessor, strictness), accent, force)

    def align(
        self,
        audio: Source,
        text: str,
        *,
        sample_rate: int | None = None,
        phones: str | None = None,
        accent: Accent = "any",
        force: bool = False,
    ) -> Assessment:
        """As `score`, with times only."""
        request = Request(audio, text, phones, sample_rate=sample_rate)
        return self._assess(request, None, accent, force)

    def score_many(
        self,
        requests: Requests,
        *,
        assessor: str | None = None,
        strictness: Strictness = "normal",
        accent: Accent = "any",
        force: bool = False,
        on_audio: AudioHook | None = None,
    ) -> Iterator[Assessment]:
        """One result for each request, in order. Bad input gets the status "error", and the rest go on.

        `on_audio` is shown each recording's 16 kHz samples, on the thread that decoded them.
        """
        return self._assess_many(requests, self._marker(assessor, strictness), accent, force, on_audio)

    def align_many(self, requests: Requests, *, accent: Accent = "any", force: bool = False) -> Iterator[Assessment]:
        return self._assess_many(requests, None, accent, force)

    def warm_up(self) -> None:
        """Compile and load whatever the first recording would otherwise wait for."""
        noise = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32)
        assess(
            self.model, [Word("", ((self.model.phones.names[1],),))], self.encode(noise), Marker(self.model), force=True
        )

    def encode(self, audio: Source) -> AcousticOutput:
        return self._recording(read_audio(audio)).acoustic

    def _recording(self, samples: np.ndarray) -> Recording:
        features = compute_features(samples, self.encoder, self.model.projection)
        return Recording(samples, self.model.acoustic_output(len(samples) / SAMPLE_RATE, features, samples))

    def _marker(self, assessor: str | None, strictness: Strictness) -> Marker:
        if assessor is not None and assessor not in self.assessors:
            raise InputError(f"The model has no assessor '{assessor}'. Use one of {', '.join(self.assessors)}.")
        if strictness not in STRICTNESSES:
            raise InputError(f"The strictness is '{strictness}'. Use one of {', '.join(STRICTNESSES)}.")
        return Marker(self.model, 0 if assessor is None else 1 + self.assessors.index(assessor), strictness)

    def _assess_many(
        self, requests: Requests, marker: Marker | None, accent: Accent, force: bool, on_audio: AudioHook | None = None
    ) -> Iterator[Assessment]:
        def load(request: Request) -> Recording:
            samples = read_audio(request.source)
            if on_audio:
                on_audio(request, samples)
            return self._recording(samples)

        def assess_all(same_audio: Sequence[Request]) -> list[Assessment]:
            recording, results = cache(lambda: load(same_audio[0])), []
            for request in same_audio:
                try:
                    results.append(self._assess(request, marker, accent, force, recording))
                except (InputError, OSError) as error:
                    results.append(_labelled(Assessment(id="", text="", status="error", message=str(error)), request))
            return results

        def source(request: Request) -> object:
            return request.audio if isinstance(request.audio, str | PathLike) else object()

        typed = (request if isinstance(request, Request) else Request(*request) for request in requests)
        return chain.from_iterable(map_on_cores(assess_all, (list(group) for _, group in groupby(typed, source))))

    def _assess(
        self,
        request: Request,
        marker: Marker | None,
        accent: Accent,
        force: bool,
        shared: Callable[[], Recording] | None = None,
    ) -> Assessment:
        judge = self._judge(request, marker, accent, force)
        result = judge(shared() if shared else self._recording(read_audio(request.source)))
        if isinstance(samples := request.source, np.ndarray) and not force:
            refuse_another_rate(result, lambda rate: judge(self._recording(read_audio((samples, rate)))))
        return _labelled(result, request)

    def _judge(
        self, request: Request, marker: Marker | None, accent: Accent, force: bool
    ) -> Callable[[Recording], Assessment]:
        """Whatever is wrong with the request, but for its audio, is refused here: before any costly work."""

        def against(text: str) -> Callable[[Recording], Assessment]:
            words = words_to_read(text, request.phones, self.lexicon, self.model.phones, accent)
            held_to, is_recognised = None if request.phones else accent, request.text is None
            return lambda recording: assess(
                self.model, words, recording.acoustic, marker, force, held_to, is_recognised
            )

        if request.text is not None:
            if marker and not request.text.strip():
                raise InputError(_EMPTY_TEXT)
            return against(request.text)
        if marker is None or request.phones:
            raise InputError(f"{'`phones`' if marker else 'Aligning'} needs a text. Give the words that were read.")
        if not self.model.phones.is_english:
            raise InputError("Only English is recognised, and this model has other phones. Give the text.")
        extras.require("transcribe", "Scoring with no text")
        return lambda recording: assess_free_speech(*recording, self.recogniser, lambda text: against(text)(recording))


def _labelled(result: Assessment, request: Request) -> Assessment:
    text, transcribed = request.text or result.text, request.text is None
    return replace(
        result, id=request.name, text=text, transcribed=transcribed, speaker=request.speaker, date=request.date
    )
