"""`earmark.Scorer`: a recording and its text in, an assessment out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby
from os import PathLike
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from earmark.corpus.accents import Accent
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.text import Word
from earmark.errors import InputError
from earmark.features.encoder import Encoder
from earmark.features.extraction import compute_features
from earmark.io.audio import SAMPLE_RATE, Source, read_audio
from earmark.parallel import map_on_cores
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.assembly import Marker
from earmark.scoring.assess import assess
from earmark.scoring.model import DEFAULT_MODEL, FAST_MODEL, Model
from earmark.scoring.prompt import words_to_read
from earmark.scoring.request import Request
from earmark.scoring.results import FLAGGED, Assessment
from earmark.scoring.verdicts import STRICTNESSES, Strictness

_MICROPHONE_RATE_HZ = 48_000  # near enough to 44,100 too
_MOSTLY = 0.7

AudioHook = Callable[[Request, np.ndarray], None]


class Scorer:
    """It keeps no state between calls, so threads may share one."""

    def __init__(self, model: Model, encoder: Encoder, lexicon: Lexicon) -> None:
        self.model, self.encoder, self.lexicon = model, encoder, lexicon

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        *,
        lexicon: str | Path | None = None,
        encoder: str | Path | None = None,
        fast: bool = False,
    ) -> "Scorer":
        """`model` and `encoder` are folders. The words in the `lexicon` file override the model's.

        With no `model`, `fast` chooses the small one.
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
        return cls(loaded, loaded.load_encoder(encoder), words)

    @classmethod
    def load_aligner(cls, *, lexicon: str | Path | None = None) -> "Scorer":
        """The small model that `earmark align` and `earmark score --fast` use."""
        return cls.load(lexicon=lexicon, fast=True)

    @property
    def assessors(self) -> list[str]:
        return list(self.model.config.assessors)

    def score(
        self,
        audio: Source,
        text: str,
        *,
        sample_rate: int | None = None,
        phones: str | None = None,
        assessor: str | None = None,
        strictness: Strictness = "normal",
        accent: Accent = "any",
        force: bool = False,
    ) -> Assessment:
        """`audio` is a path, a file's bytes, a binary file object, or an array at `sample_rate` (by default 16 kHz).

        Bad input raises `InputError`. `force` scores a recording that would be refused. `accent` is "any"
        standard one, or holds the speaker to "us" or "uk". `strictness` is "lenient", "normal" or "strict".
        """
        request = Request(audio, text, phones, sample_rate=sample_rate)
        return self._assess(
            request, lambda: self.encode(request.source), self._marker(assessor, strictness), accent, force
        )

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
        return self._assess(request, lambda: self.encode(request.source), None, accent, force)

    def score_many(
        self,
        requests: Iterable[Request | tuple[Source, str]],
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

    def align_many(
        self, requests: Iterable[Request | tuple[Source, str]], *, accent: Accent = "any", force: bool = False
    ) -> Iterator[Assessment]:
        return self._assess_many(requests, None, accent, force)

    def warm_up(self) -> None:
        """Compile and load whatever the first recording would otherwise wait for."""
        noise = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32)
        assess(
            self.model, [Word("", ((self.model.phones.names[1],),))], self.encode(noise), Marker(self.model), force=True
        )

    def encode(self, audio: Source) -> AcousticOutput:
        return self._encode_samples(read_audio(audio))

    def _encode_samples(self, samples: np.ndarray) -> AcousticOutput:
        features = compute_features(samples, self.encoder, self.model.projection)
        return self.model.acoustic_output(len(samples) / SAMPLE_RATE, features, samples)

    def _marker(self, assessor: str | None, strictness: Strictness) -> Marker:
        if assessor is not None and assessor not in self.assessors:
            raise InputError(f"The model has no assessor '{assessor}'. Use one of {', '.join(self.assessors)}.")
        if strictness not in STRICTNESSES:
            raise InputError(f"The strictness is '{strictness}'. Use one of {', '.join(STRICTNESSES)}.")
        return Marker(self.model, 0 if assessor is None else 1 + self.assessors.index(assessor), strictness)

    def _assess_many(
        self,
        requests: Iterable[Request | tuple[Source, str]],
        marker: Marker | None,
        accent: Accent,
        force: bool,
        on_audio: AudioHook | None = None,
    ) -> Iterator[Assessment]:
        def encode_request(request: Request) -> AcousticOutput:
            samples = read_audio(request.source)
            if on_audio:
                on_audio(request, samples)
            return self._encode_samples(samples)

        def assess_all(same_audio: Sequence[Request]) -> list[Assessment]:
            encode, results = cache(lambda: encode_request(same_audio[0])), []
            for request in same_audio:
                try:
                    results.append(self._assess(request, encode, marker, accent, force))
                except (InputError, OSError) as error:
                    results.append(_labelled(Assessment(id="", text="", status="error", message=str(error)), request))
            return results

        def source(request: Request) -> object:
            return request.audio if isinstance(request.audio, str | PathLike) else object()

        typed = (request if isinstance(request, Request) else Request(*request) for request in requests)
        return chain.from_iterable(map_on_cores(assess_all, (list(group) for _, group in groupby(typed, source))))

    def _assess(
        self, request: Request, encode: Callable[[], AcousticOutput], marker: Marker | None, accent: Accent, force: bool
    ) -> Assessment:
        words = words_to_read(request.text, request.phones, self.lexicon, self.model.phones, accent)  # fails fast
        result = assess(self.model, words, encode(), marker, force, None if request.phones else accent)
        if isinstance(request.source, np.ndarray) and not force and _share_missed(result) > _MOSTLY:
            self._refuse_another_rate(request.source, words, marker)
        return _labelled(result, request)

    def _refuse_another_rate(self, samples: np.ndarray, words: Sequence[Word], marker: Marker | None) -> None:
        """An array that came with no rate may not be at 16 kHz, and the learner must not be blamed for that."""
        faster = assess(self.model, words, self.encode((samples, _MICROPHONE_RATE_HZ)), marker, force=False)
        if _share_missed(faster) < 1 - _MOSTLY:
            raise InputError("The array fits the text at about 48 kHz, and not at 16 kHz. Give its sample_rate.")


def _labelled(result: Assessment, request: Request) -> Assessment:
    return replace(result, id=request.name, text=request.text, speaker=request.speaker, date=request.date)


def _share_missed(result: Assessment) -> float:
    missed = [word.start is None or word.verdict in FLAGGED for word in result.expected_words]
    return sum(missed) / len(missed) if missed else 1
