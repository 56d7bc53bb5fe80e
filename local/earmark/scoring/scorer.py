"""`earmark.Scorer`: a recording and its text in, an assessment out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.text import Word
from earmark.errors import InputError
from earmark.features.encoder import Encoder
from earmark.features.extraction import compute_features
from earmark.io.audio import SAMPLE_RATE, Source, samples_of
from earmark.parallel import map_on_cores
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.assess import assess
from earmark.scoring.model import DEFAULT_ALIGNER, DEFAULT_MODEL, Model
from earmark.scoring.prompt import words_to_read
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment


class Scorer:
    """It keeps no state between calls, so threads may share one."""

    def __init__(self, model: Model, encoder: Encoder, lexicon: Lexicon) -> None:
        self.model, self.encoder, self.lexicon = model, encoder, lexicon

    @classmethod
    def load(
        cls, model: str | Path | None = None, *, lexicon: str | Path | None = None, encoder: str | Path | None = None
    ) -> "Scorer":
        """`model` and `encoder` are folders. The words in the `lexicon` file override the model's."""
        loaded = Model.load(Path(model or DEFAULT_MODEL))
        words = loaded.lexicon.completed() if loaded.lexicon else Lexicon.english()
        if lexicon:
            own = Lexicon.read(lexicon)
            if unknown := sorted(phone for phone in own.phones if phone not in loaded.phones):
                raise InputError(
                    f"{lexicon}: the model has no phone '{unknown[0]}'. Use {' '.join(loaded.phones.names[1:])}."
                )
            words = words.overridden_by(own) if loaded.lexicon or loaded.phones.is_english else own
        return cls(loaded, loaded.load_encoder(encoder), words)

    @classmethod
    def load_aligner(cls, *, lexicon: str | Path | None = None) -> "Scorer":
        """The small model that `earmark align` uses. It is for `align` and `align_many`; its scores are poor."""
        return cls.load(DEFAULT_ALIGNER, lexicon=lexicon)

    @property
    def assessors(self) -> list[str]:
        return list(self.model.config.assessors)

    def score(
        self, audio: Source, text: str, *, phones: str | None = None, assessor: str | None = None, force: bool = False
    ) -> Assessment:
        """Bad input raises `InputError`. `force` scores a recording that would be refused."""
        return self._assess(Request(audio, text, phones), lambda: self.encode(audio), self._rater(assessor), force)

    def align(self, audio: Source, text: str, *, phones: str | None = None, force: bool = False) -> Assessment:
        """As `score`, with times only."""
        return self._assess(Request(audio, text, phones), lambda: self.encode(audio), None, force)

    def score_many(
        self, requests: Iterable[Request | tuple[Source, str]], *, assessor: str | None = None, force: bool = False
    ) -> Iterator[Assessment]:
        """One result for each request, in order. Bad input gets the status "error", and the rest go on."""
        return self._assess_many(requests, self._rater(assessor), force)

    def align_many(
        self, requests: Iterable[Request | tuple[Source, str]], *, force: bool = False
    ) -> Iterator[Assessment]:
        return self._assess_many(requests, None, force)

    def warm_up(self) -> None:
        """Compile and load whatever the first recording would otherwise wait for."""
        noise = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32)
        assess(self.model, [Word("", ((self.model.phones.names[1],),))], self.encode(noise), rater=0, force=True)

    def encode(self, audio: Source) -> AcousticOutput:
        samples = samples_of(audio)
        features = compute_features(samples, self.encoder, self.model.projection)
        return self.model.acoustic_output(len(samples) / SAMPLE_RATE, features)

    def _rater(self, assessor: str | None) -> int:
        if assessor is not None and assessor not in self.assessors:
            raise InputError(f"The model has no assessor '{assessor}'. Use one of {', '.join(self.assessors)}.")
        return 0 if assessor is None else 1 + self.assessors.index(assessor)

    def _assess_many(
        self, requests: Iterable[Request | tuple[Source, str]], rater: int | None, force: bool
    ) -> Iterator[Assessment]:
        def assess_all(same_audio: Sequence[Request]) -> list[Assessment]:
            encode, results = cache(lambda: self.encode(same_audio[0].audio)), []
            for request in same_audio:
                try:
                    results.append(self._assess(request, encode, rater, force))
                except (InputError, OSError) as error:
                    results.append(Assessment(id=request.name, text=request.text, status="error", message=str(error)))
            return results

        def source(request: Request) -> object:
            return object() if isinstance(request.audio, np.ndarray) else request.audio

        typed = (request if isinstance(request, Request) else Request(*request) for request in requests)
        return chain.from_iterable(map_on_cores(assess_all, (list(group) for _, group in groupby(typed, source))))

    def _assess(
        self, request: Request, encode: Callable[[], AcousticOutput], rater: int | None, force: bool
    ) -> Assessment:
        words = words_to_read(request.text, request.phones, self.lexicon, self.model.phones)  # fails fast, so first
        result = assess(self.model, words, encode(), rater, force, any_accent=not request.phones)
        return replace(result, id=request.name, text=request.text)
