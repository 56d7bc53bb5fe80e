"""A recording after the costly half of scoring, which does not depend on the text."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from earmark.alignment.posteriors import Posteriors
from earmark.alignment.search import Span, silenced
from earmark.features.extraction import Features
from earmark.scoring.acoustic_models import AcousticModel


class AcousticOutput:
    def __init__(
        self,
        duration: float,
        features: Features,
        gaussian: np.ndarray,
        networks: Sequence[AcousticModel],
        native: AcousticModel | None = None,
    ) -> None:
        """`gaussian` is the flat-start HMM's (frames, classes) scores.

        `networks` learnt what assessors accept from learners. `native` heard no learner, and so forgives no accent.
        """
        self.duration, self.gaussian = round(duration, 3), gaussian
        self.fbank, self.encoder = features.fbank, features.encoder.astype(np.float32)
        self.by_network = [network.compute_posteriors(self.fbank, self.encoder) for network in networks]
        self.native = native and native.compute_posteriors(self.fbank, self.encoder)
        self.forgiving = Posteriors.mean(self.by_network) if len(networks) > 1 else self.by_network[0]
        self.together = Posteriors.mean([self.forgiving, self.native]) if self.native else self.forgiving

    def without(self, spans: Sequence[Span]) -> "AcousticOutput":
        """As if each network had heard silence there."""

        def muted(posteriors: Posteriors) -> Posteriors:
            return Posteriors(silenced(posteriors.log_posteriors, spans), posteriors.log_priors)

        if not spans:
            return self
        output = copy(self)
        output.by_network, output.native = list(map(muted, self.by_network)), self.native and muted(self.native)
        return output
