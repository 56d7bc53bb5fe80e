"""The sizes and schedules of the acoustic and scoring networks."""

from typing import Annotated

from msgspec import Meta

from earmark.config import Count, Natural, Positive, Section, Share, Weight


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
    kept: Natural = 0  # of those networks, that score a new speaker; 0 is all, and fewer are faster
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


class ScorerSettings(Schedule, frozen=True):
    members: Count = 4  # networks, trained from different seeds and averaged
    width: Annotated[int, Meta(ge=2, multiple_of=2)] = 96
    layers: Natural = 2
    dropout: Share = 0.1
    encoder_dropout: Share = 0.8
    level_weights: tuple[Weight, Weight, Weight] = (2.0, 0.5, 1.0)  # of the panel's phone, word and sentence scores
    # The phone classifier's schedule.
    matcher: Schedule = Schedule(epochs=6, patience=0, learning_rate=3e-3, weight_decay=0.1)
    plantings: Count = 4  # copies of each sentence with errors injected into its text, for the classifier
    drills: Natural = 450  # synthetic English sentences with errors in the audio, for the classifier too
    false_alarm_rate: Share = 0.03  # of the words in which every assessor accepted every phone, that may be flagged
    native_false_alarm_rate: Share = 0.03  # of natives' words
    refusal_rate: Share = 0.002  # of genuine readings, that may be taken for another text
    assessor_weight: Weight = 1.0  # of each assessor's own marks
    epochs: Count = 5  # each shows every sentence on two alignments
    patience: Natural = 0  # dev is too small to pick an epoch by; it was used to pick their number
    batch_size: Count = 24  # sentences
    learning_rate: Positive = 2e-3
    weight_decay: Weight = 0.1


class StartSettings(Schedule, frozen=True):
    """Starting from a trained model. The schedule is that of refitting its last layers to the corpus's ratings."""

    model: str = ""  # "default", a scorer's folder, or "auto": the default model, if the corpus is small or unrated
    small_hours: Weight = 2.0  # of rated training speech
    epochs: Count = 12
    patience: Natural = 3
    batch_size: Count = 24
    weight_decay: Weight = 0.0


class AdaptSettings(Section, frozen=True):
    """Adapting the encoder to native speech, with one network of [posteriors.encoder]'s shape on top of it."""

    aligner: str = ""  # a model's folder, for the first alignment; by default the one that `earmark align` uses
    held_out_share: Share = 0.15  # of each native corpus's training speakers, kept back for the scorer to learn from
    synthetic_sentences: Natural = 900  # said with errors, by two synthetic voices
    rank: Count = 32  # of the change to each weight matrix
    from_layer: Count = 4  # the encoder's layers below this one stay as they are
    epochs_per_round: Annotated[tuple[Count, ...], Meta(min_length=1)] = (2, 4, 24)  # re-aligning between rounds
    speaker_minutes: Positive = 6.0  # drawn from one speaker in an epoch, at most
    batch_seconds: Positive = 200.0
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.05
    clean_share: Share = 0.15  # of pieces, heard as they were recorded
    splice_rate: Share = 0.2  # of the phones of half the pieces; half of these splices are errors
    workers: Natural = 0  # processes that prepare batches; 0 is one for each core beyond the second

    def schedule(self, epochs: int) -> Schedule:
        return Schedule(epochs=epochs, patience=0, learning_rate=self.learning_rate, weight_decay=self.weight_decay)
