"""What counts as an error, and which splits are reported."""

from earmark.config import Section, Weight
from earmark.corpus.utterance import Split


class LabelSettings(Section, frozen=True):
    error_below: Weight = 2.0  # a phone is an error for an assessor who scored it below this
    insertions_are_errors: bool = False  # blame an inserted sound on the phone after it
    splits: tuple[Split, ...] = ("dev", "test")  # predicted and reported; dev always is
