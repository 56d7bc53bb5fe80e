"""The names, order and scales of the values that describe a phone. A model stores those that it was trained with."""

from typing import Literal, get_args

from earmark.config import Count, Positive, Section

# Each has a value for every phone of the phone set. A ratio is that phone's log likelihood less the expected one's.
Table = Literal["mean_log_posterior", "peak_log_posterior", "root_mean_posterior", "ratio"]

# Each is one value, which says the same thing whatever the phone.
Summary = Literal[
    "mean_log_posterior",  # these three are the expected phone's entries in the tables
    "peak_log_posterior",
    "root_mean_posterior",
    "gop",
    "best_mean_log_posterior",
    "absence_ratio",  # of leaving the phone out
    "best_competitor_ratio",
    "best_competitor_ratio_per_frame",
    "total_ratio",  # a soft maximum over all the choices
    "entropy",
    "log_duration",
    "is_shortest",  # as short as the HMM allows, which is how a forced alignment hides a wrong phone
    "pause_before",
    "pause_after",
    "extra_speech_before",  # between phones, and so not in the text
    "extra_speech_after",
]


class FeatureLayout(Section, frozen=True):
    """The constants bring each value to about unit size."""

    summaries: tuple[Summary, ...] = get_args(Summary)
    tables: tuple[Table, ...] = get_args(Table)
    largest_nats: Positive = 60.0  # logarithms are clipped here, and then squashed by arcsinh
    table_offset: float = 2.0  # centres a squashed table, most of which is negative
    root_posterior_gain: Positive = 2.0
    ratio_nats: Positive = 3.0
    lowest_ratio: float = -100.0  # of the best competitor
    total_ratio_nats: Positive = 5.0
    typical_frames: Count = 10  # of a phone or a pause
    longest_pause_frames: Count = 200
