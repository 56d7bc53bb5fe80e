"""A recording after the costly half of scoring, which does not depend on the text."""

from collections.abc import Sequence

import numpy as np

from earmark.alignment.posteriors import Posteriors
from earmark.features.extraction import Features
from earmark.scoring.acoustic_models import AcousticModel


class AcousticOutput:
    def __init__(
        self, duration: float, features: Features, gaussian: np.ndarray, networks: Sequence[AcousticModel]
    ) -> None:
        """`gaussian` is the flat-start HMM's (frames, classes) scores."""
        self.duration, self.gaussian = round(duration, 3), gaussian
        self.fbank, self.encoder = features.fbank, features.encoder.astype(np.float32)
        self.by_network = [network.compute_posteriors(self.fbank, self.encoder) for network in networks]
        self.together = Posteriors.mean(self.by_network) if len(networks) > 1 else self.by_network[0]
