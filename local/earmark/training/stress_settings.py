"""How much speech the stress network learns from, and how."""

from earmark.config import Count, Natural, Positive, Section, Share, Weight
from earmark.training.settings import Schedule


class StressClipSettings(Section, frozen=True):
    """Amounts are for train. Dev gets `dev_share` as much again, where it has that much."""

    native_words: Natural = 5000  # of two syllables or more; half of their recordings are resynthesised
    learner_words: Natural = 1000
    synthetic_words: Natural = 800  # each said twice, alone or in a phrase
    dev_share: Positive = 0.25


class StressSettings(Schedule, frozen=True):
    width: Count = 64
    dropout: Share = 0.2
    encoder_dropout: Share = 0.4
    degraded_share: Share = 0.35  # of the training clips, heard in a simulated room, in noise or by telephone
    recorded_repeats: Count = 2  # in an epoch, of speech as it was said; real stress is less plain than made stress
    false_alarm_rate: Share = 0.025  # of natives' words, of two syllables and of more, that may be called misplaced
    epochs: Count = 6
    patience: Natural = 0
    batch_size: Count = 64  # words
    learning_rate: Positive = 3e-3
    weight_decay: Weight = 0.1
