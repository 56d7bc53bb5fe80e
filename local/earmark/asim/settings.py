"""The settings of the thesis's models."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from earmark.config import Count, Natural, Positive, Section, Share, Weight
from earmark.training.settings import Schedule


class AsimSettings(Schedule, frozen=True):
    output: Literal["E1", "E2", "E3"] = "E3"
    bias: Literal["none", "heads", "tag", "dual", "encoding", "encoding+logits", "logits"] = "logits"
    logit_norm: Literal["none", "layer", "relu+layer"] = "none"  # of L_A, on its way into the bias network
    centred: bool = False  # L_b sums to zero over the assessors, which makes L_A the average assessor
    features: Literal["plp", "encoder"] = "plp"
    cmvn: bool = False  # bring each feature to zero mean and unit variance over its recording
    feature_dropout: Share = 0.0
    factors: tuple[str, ...] = ()  # of the speaker, such as "age"; several make one joint factor
    speaker_embedding: Natural = 0  # its size; it goes beside the factors
    factors_into: Literal["frames", "bias"] = "frames"
    cosine: Literal["plain", "max", "abs"] = "abs"  # what is penalised: Eq. 6.4, MAXLoss or ABSLoss
    alpha: Weight = 0.0  # of the cosine penalty
    beta: Weight = 0.0  # of the CLUB penalty
    gamma: Weight = 0.0  # of the penalty on what an adversary can tell of the speaker from the encoding
    club_layers: Count = 2  # of each of its two networks
    club_size: Count = 128
    lstm_layers: Count = 1
    lstm_size: Count = 32
    ffn_layers: Count = 2
    ffn_size: Count = 128
    dropout: Share = 0.1
    absent_weight: Weight = 0.05  # of the loss on classes that a window does not hold
    error_weight: Positive = 1.0  # of the loss on classes that were said wrongly
    # A segment's score: by the output layer's equation; its worst phone's; or that, with each phone's score taken
    # over every window that holds it.
    pooling: Literal["equation", "worst", "overlapping"] = "equation"
    edge_weight: Annotated[float, Meta(gt=0, le=1)] = 1.0  # of a window's say on its first and last phones
    hidden_share: Share = 0.0  # of the training speakers, whose ratings are set aside
    self_training: Annotated[float, Meta(ge=0, le=1)] = 0.0  # the share of unrated utterances that get pseudo-labels
    pretraining_epochs: Natural = 0  # on [native] speech
    window_share: Annotated[float, Meta(gt=0, le=1)] = 0.2  # drawn afresh each epoch; neighbours overlap by 90%
    epochs: Count = 6
    batch_size: Count = 48
    learning_rate: Positive = 3e-3
    weight_decay: Weight = 0.1
    members: Annotated[int, Meta(ge=1, le=100)] = 1  # networks, whose answers are averaged
    seed: Natural = 0
    seeds: Annotated[int, Meta(ge=1, le=100)] = 1  # trainings, from `seed` upwards; the headline is their mean

    def __post_init__(self) -> None:
        if not self.has_bias_network and (self.alpha or self.beta or self.centred):
            raise ValueError(f"alpha, beta and centred need a bias network, which bias = '{self.bias}' lacks")
        if self.factors_into == "bias" and (self.tags_the_input or not self.has_bias_network):
            raise ValueError(f"factors_into = 'bias' needs the FFN_b of ASIM1, 2 or 3, not bias = '{self.bias}'")
        if self.gamma and self.bias == "tag":
            raise ValueError("gamma needs an encoder that all assessors share, which bias = 'tag' lacks")

    @property
    def has_bias_network(self) -> bool:
        """Whether the logits are L_A + L_b."""
        return self.bias not in ("none", "heads", "tag")

    @property
    def tags_the_input(self) -> bool:
        """If so, each reference costs a pass of the encoder. Otherwise one pass serves them all."""
        return self.bias in ("tag", "dual")


class NativeSettings(Section, frozen=True):
    """The speech that models are pre-trained on."""

    corpus: str = ""  # another recipe's data/valid, such as that of egs/english
    hours: Annotated[float, Meta(gt=0, le=12)] = 3.0  # the most that is drawn from it; an hour takes 0.3 GB of memory
    splice_rate: Share = 0.3  # of its phones; half of these splices are errors


class TrainSettings(Section, frozen=True):
    models: tuple[str, ...] = (
        *("scorer", "asim3n-pooled-encoder", "dasim", "asim3n", "base-m"),  # the slowest first
        *("asim-e3", "asim-e2", "asim-e1"),
    )


class ModelSettings(Section, frozen=True):
    """The sections of a config that say which models are trained."""

    train: TrainSettings = TrainSettings()
    asim: AsimSettings = AsimSettings()
    native: NativeSettings = NativeSettings()
    variants: dict[str, dict[str, Any]] = {}  # name -> changes to `asim`; see variants.py
