"""A recording after the costly half of scoring, which does not depend on the text."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from earmark.alignment.posteriors import Posteriors
from earmark.alignment.search import Span, silenced
from earmark.features.extraction import Features
from earmark.features.pitch import PitchTrack, track_pitch
from earmark.scoring.acoustic_models import AcousticModel


class AcousticOutput:
    def __init__(
        self,
        duration: float,
        features: Features,
        gaussian: np.ndarray,
        networks: Sequence[AcousticModel],
        native: AcousticModel | None = None,
        samples: np.ndarray | None = None,
    ) -> None:
        """`gaussian` is the flat-start HMM's (frames, classes) scores.

        `networks` learnt what assessors accept from learners. `native` heard no learner, and so forgives no accent.
        """
        self.duration, self.gaussian, self._samples = round(duration, 3), gaussian, samples
        self.fbank, self.encoder = features.fbank, features.encoder.astype(np.float32)
        self.by_network = [network.compute_posteriors(self.fbank, self.encoder) for network in networks]
        self.native = native and native.compute_posteriors(self.fbank, self.encoder)
        self.forgiving = Posteriors.mean(self.by_network) if len(networks) > 1 else self.by_network[0]
        self.together = Posteriors.mean([self.forgiving, self.native]) if self.native else self.forgiving

    @cached_property
    def pitch(self) -> PitchTrack | None:
        """Tracked when first asked for, which aligning never does. Stored features come with no samples to track."""
        return None if self._samples is None else track_pitch(self._samples)

    def without(self, spans: Sequence[Span]) -> AcousticOutput:
        """As if each network had heard silence there."""

        def muted(posteriors: Posteriors) -> Posteriors:
            return Posteriors(silenced(posteriors.log_posteriors, spans), posteriors.log_priors)

        if not spans:
            return self
        output = copy(self)
        output.by_network, output.native = list(map(muted, self.by_network)), self.native and muted(self.native)
        return output
