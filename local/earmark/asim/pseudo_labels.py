"""Self-training (thesis 7.2.1): a teacher marks unrated speech as each assessor would have."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.asim.detector import Detector
from earmark.asim.segments import Segments
from earmark.asim.selection import most_like_rated
from earmark.console import log


def with_speakers_hidden(segments: Segments, share: float) -> Segments:
    """Every model and seed loses the same speakers' ratings, so that they can be compared."""
    speakers = np.random.default_rng(0).permutation(segments.speakers.max() + 1)
    hidden = np.isin(segments.speakers, speakers[: int(share * len(speakers))])[segments.utterance_of_phone]
    return replace(segments, errors=np.where(hidden[:, None], np.nan, segments.errors))


def unrated_utterances(segments: Segments) -> np.ndarray:
    rated = segments.utterance_of_phone[~np.isnan(segments.errors).all(axis=1)]
    return np.setdiff1d(segments.windows.utterance, rated)


def with_pseudo_labels(name: str, segments: Segments, teacher: Detector, checkpoints: Path) -> Segments:
    """The labels are probabilities, each over all the windows that hold the phone: better than the student can see."""
    unrated = unrated_utterances(segments)
    chosen = most_like_rated(name, segments, unrated, teacher.settings.self_training, checkpoints)
    log(f"{name}: pseudo-labels for {len(chosen):,} of {len(unrated):,} unrated utterances.")
    guessed = teacher.predict(segments)[1][:, : segments.errors.shape[1]].astype(np.float32)
    labelled = np.isin(segments.utterance_of_phone, chosen)
    return replace(segments, errors=np.where(labelled[:, None], guessed, segments.errors))
