"""A recording after the costly half of scoring, which does not depend on the text."""

from collections.abc import Sequence

import numpy as np

from earmark.alignment.posteriors import Posteriors
from earmark.training.acoustic_network import PosteriorNetwork


class AcousticOutput:
    def __init__(
        self,
        duration: float,
        fbank: np.ndarray,
        encoder: np.ndarray,
        gaussian: np.ndarray,
        networks: Sequence[PosteriorNetwork],
    ) -> None:
        """`gaussian` is the flat-start HMM's (frames, classes) scores."""
        self.duration, self.fbank, self.encoder, self.gaussian = round(duration, 3), fbank, encoder, gaussian
        self.by_network = [network.compute_posteriors(fbank, encoder) for network in networks]
        self.together = Posteriors.mean(self.by_network)
