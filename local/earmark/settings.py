"""Every setting of a recipe, with its default. A config file is TOML and states only what differs."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from earmark.corpus.utterance import Split
from earmark.errors import InputError
from earmark.files import read_text

Count = Annotated[int, Meta(ge=1)]
Natural = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Weight = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]

ENGLISH_RECOGNISER = "facebook/wav2vec2-base-960h"


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class ManifestSettings(Section, frozen=True):
    allow_pipes: bool = False  # run wav.scp commands; only for a corpus that you trust


class ValidationSettings(Section, frozen=True):
    dev_share: Share = 0.16  # of the training speakers
    test_share: Share = 0.2  # of the speakers, where the corpus has no test set
    max_rejected_share: Share = 0.02
    lexicon: str = ""  # relative to the config file; its words override the English lexicon's
    seed: Natural = 0


class EncoderSettings(Section, frozen=True):
    name: str = "openai/whisper-small"  # on the Hugging Face hub, or a folder
    layers: Annotated[tuple[Count, ...], Meta(min_length=1)] = (5, 7, 9)
    components: Count = 256  # kept of each layer
    projection_utterances: Count = 160  # sampled from train to fit the PCA


class AlignSettings(Section, frozen=True):
    rounds: Count = 14
    encoder_components: Natural = 24  # of each layer; 0 aligns on PLP alone
    max_utterances: Count = 1500  # sampled from train to estimate the HMM


class Schedule(Section, frozen=True):
    epochs: Count = 10
    patience: Natural = 6  # epochs without a better dev loss before training stops; 0 keeps the last epoch
    batch_size: Count = 256
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.01
    decay: bool = True  # warm up and then fall to zero; otherwise the rate is constant


class NetworkSettings(Section, frozen=True):
    fbank_context: Natural = 7  # frames on each side
    encoder_offsets: tuple[int, ...] = (-2, 0, 2)  # encoder frames to splice; none for filter banks alone
    hidden: Annotated[tuple[Count, ...], Meta(min_length=1)] = (384, 384)
    folds: Count = 4  # networks; with several, each training speaker is scored by the one that never heard them
    epochs_per_round: Annotated[tuple[Count, ...], Meta(min_length=1)] = (1, 4)  # re-aligning between rounds
    batch_size: Count = 256  # pairs of frames
    learning_rate: Positive = 2e-3
    weight_decay: Weight = 0.1
    encoder_dropout: Share = 0.55
    channel_noise: Weight = 0.2
    prior_weight: Weight = 0.5  # 1 divides posteriors by the priors in full
    least_accepted_score: Weight = 1.8  # phones with a lower mean rating are left out of training

    def schedule(self, epochs: int) -> Schedule:
        return Schedule(epochs=epochs, learning_rate=self.learning_rate, weight_decay=self.weight_decay)


class PosteriorSettings(Section, frozen=True):
    fbank: NetworkSettings = NetworkSettings(encoder_offsets=(), hidden=(384, 384, 26, 384), folds=1, weight_decay=0.01)
    encoder: NetworkSettings = NetworkSettings()


class Leniency(Section, frozen=True):
    """What it costs, in nats, for a reader to depart from the text."""

    skip_cost: Weight = 50.0
    further_skip_cost: Weight = 1.0  # for each word after the first
    filler_cost: Weight = 25.0
    filler_frame_cost: Weight = 4.0
    shortest_filler_frames: Count = 15
    garbled_frame_cost: Weight = 2.0  # a word that fits worse than this keeps the extra sounds beside it
    longest_garble_frames: Natural = 100


class LabelSettings(Section, frozen=True):
    error_below: Weight = 2.0  # a phone is an error for an assessor who scored it below this
    insertions_are_errors: bool = False  # blame an inserted sound on the phone after it
    splits: tuple[Split, ...] = ("dev", "test")  # predicted and reported; dev always is


class AsimSettings(Schedule, frozen=True):
    output: Literal["E1", "E2", "E3"] = "E3"
    bias: Literal["none", "heads", "tag", "dual", "encoding", "encoding+logits", "logits"] = "logits"
    logit_norm: Literal["none", "layer", "relu+layer"] = "none"  # of L_A, on its way into the bias network
    centred: bool = False  # L_b sums to zero over the assessors, which makes L_A the average assessor
    features: Literal["plp", "encoder"] = "plp"
    feature_dropout: Share = 0.0
    factors: tuple[str, ...] = ()  # of the speaker, such as "age"; several make one joint factor
    factors_into: Literal["frames", "bias"] = "frames"
    cosine: Literal["plain", "max", "abs"] = "abs"  # what is penalised: Eq. 6.4, MAXLoss or ABSLoss
    alpha: Weight = 0.0  # of the cosine penalty
    beta: Weight = 0.0  # of the CLUB penalty
    club_layers: Count = 2  # of each of its two networks
    club_size: Count = 128
    lstm_layers: Count = 1
    lstm_size: Count = 32
    ffn_layers: Count = 2
    ffn_size: Count = 128
    dropout: Share = 0.1
    absent_weight: Weight = 0.05  # of the loss on classes that a window does not hold
    window_share: Annotated[float, Meta(gt=0, le=1)] = 0.2  # drawn afresh each epoch; neighbours overlap by 90%
    epochs: Count = 6
    batch_size: Count = 48
    learning_rate: Positive = 3e-3
    weight_decay: Weight = 0.1
    seed: Natural = 0
    seeds: Annotated[int, Meta(ge=1, le=100)] = 1  # trainings, from `seed` upwards; the headline is their mean

    def __post_init__(self) -> None:
        if not self.has_bias_network and (self.alpha or self.beta or self.centred):
            raise ValueError(f"alpha, beta and centred need a bias network, which bias = '{self.bias}' lacks")
        if self.factors_into == "bias" and (self.tags_the_input or not self.has_bias_network):
            raise ValueError(f"factors_into = 'bias' needs the FFN_b of ASIM1, 2 or 3, not bias = '{self.bias}'")

    @property
    def has_bias_network(self) -> bool:
        """Whether the logits are L_A + L_b."""
        return self.bias not in ("none", "heads", "tag")

    @property
    def tags_the_input(self) -> bool:
        """If so, each reference costs a pass of the encoder. Otherwise one pass serves them all."""
        return self.bias in ("tag", "dual")


class ScorerSettings(Schedule, frozen=True):
    members: Count = 4  # networks, trained from different seeds and averaged
    width: Annotated[int, Meta(ge=2, multiple_of=2)] = 96
    layers: Natural = 2
    dropout: Share = 0.1
    encoder_dropout: Share = 0.8
    level_weights: tuple[Weight, Weight, Weight] = (2.0, 0.5, 1.0)  # of the panel's phone, word and sentence scores
    matcher: Schedule = Schedule(epochs=6, patience=0, learning_rate=3e-3, weight_decay=0.1)
    plantings: Count = 4  # copies of each sentence with planted errors, for the matcher
    drills: Natural = 450  # synthetic English sentences with errors in the audio, for the matcher too
    false_alarm_rate: Share = 0.04  # of good speakers' unanimously correct phones, that verdicts may flag
    refusal_rate: Share = 0.003  # of genuine readings, that may be taken for another text
    assessor_weight: Weight = 1.0  # of each assessor's own marks
    epochs: Count = 5  # each shows every sentence on two alignments
    patience: Natural = 0  # dev is too small to pick an epoch by; it was used to pick their number
    batch_size: Count = 24  # sentences
    learning_rate: Positive = 2e-3
    weight_decay: Weight = 0.1


class TrainSettings(Section, frozen=True):
    models: tuple[str, ...] = ("scorer", "dasim", "asim3n", "base-m", "asim-e3", "asim-e2", "asim-e1")


class VoteSettings(Section, frozen=True):
    """The crowd-votes study. "auto" is the paper's way where the corpus allows it."""

    recogniser: str = ENGLISH_RECOGNISER  # a character CTC model on the Hugging Face hub, or a folder
    expert: Literal["auto", "recorded", "synthesised"] = "auto"
    clips: Literal["auto", "validated", "with-invalidated"] = "auto"
    sentences: Count = 1000  # sampled, for recorded experts
    least_speakers: Annotated[int, Meta(ge=2)] = 10  # of each such sentence
    most_readings: Count = 100  # sampled of each; a few sentences have thousands, and pairs grow as the square
    pairs: Count = 20_000  # at most; half have a down-voted learner
    least_pairs: Annotated[int, Meta(ge=8)] = 100
    seed: Natural = 0


class StartSettings(Schedule, frozen=True):
    """Starting from a trained model. The schedule is that of refitting its last layers to the corpus's ratings."""

    model: str = ""  # "default", a scorer's folder, or "auto": the default model, if the corpus is small or unrated
    small_hours: Weight = 2.0  # of rated training speech
    epochs: Count = 12
    patience: Natural = 3
    batch_size: Count = 24
    weight_decay: Weight = 0.0


class Settings(Section, frozen=True):
    corpus: dict[str, Any] = {}  # the recipe's own
    manifests: ManifestSettings = ManifestSettings()
    validation: ValidationSettings = ValidationSettings()
    start: StartSettings = StartSettings()
    encoder: EncoderSettings = EncoderSettings()
    align: AlignSettings = AlignSettings()
    posteriors: PosteriorSettings = PosteriorSettings()
    labels: LabelSettings = LabelSettings()
    train: TrainSettings = TrainSettings()
    asim: AsimSettings = AsimSettings()
    scorer: ScorerSettings = ScorerSettings()
    leniency: Leniency = Leniency()
    votes: VoteSettings = VoteSettings()
    variants: dict[str, dict[str, Any]] = {}  # name -> changes to `asim`; see models/variants.py


Kind = TypeVar("Kind", bound=Section)


def read_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML ({error}). Write [section] and then name = value.") from error
    settings = changed(Settings(), table, f"{path}: ")
    if lexicon := settings.validation.lexicon:
        settings = changed(settings, {"validation": {"lexicon": str((path.parent / lexicon).resolve())}})
    if (model := settings.start.model) not in ("", "auto", "default"):
        settings = changed(settings, {"start": {"model": str((path.parent / model).resolve())}})
    return settings


def changed(section: Kind, changes: dict[str, Any], where: str = "") -> Kind:
    """A checked copy of `section` with `changes` applied at any depth. `where` opens any error message."""
    values = msgspec.structs.asdict(section)
    for name, value in changes.items():
        if name not in values:
            raise InputError(f"{where}{name} is not a setting. The valid names are {', '.join(values)}.")
        nested = isinstance(values[name], Section) and isinstance(value, dict)
        values[name] = changed(values[name], value, f"{where}{name}.") if nested else value
    try:
        return msgspec.convert(msgspec.to_builtins(values), type(section))
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        setting = f"{where}{name}".rstrip("`.")
        raise InputError(f"{setting}: {problem}. See docs/settings.md.") from error
