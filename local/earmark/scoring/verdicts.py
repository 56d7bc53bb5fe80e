"""Which sounds are flagged, and what a flag costs, so that verdicts and scores tell one story."""

from typing import Literal, NamedTuple, get_args

import msgspec
import numpy as np

from earmark.corpus.utterance import BEST_SCORE

Strictness = Literal["lenient", "normal", "strict"]
STRICTNESSES: tuple[Strictness, ...] = get_args(Strictness)

_STEPS: dict[Strictness, int] = {"lenient": -1, "normal": 0, "strict": 1}
_ODDS_A_STEP, _SCORE_A_STEP = 4.0, 0.2
_ACCENTED_BELOW = 1.5  # nearer to "heavy accent" than to "correct"
_STRONG_EVIDENCE_PHONES, _STRONG_EVIDENCE_SHARE = 2, 0.4
# speechocean762's rubric gives 7 to 9 to a word with a heavy accent, and less to one with a wrong sound.
_BEST_ACCENTED, _BEST_FLAGGED = 9.0, 7.0
_COST_OF_ANOTHER = 0.25  # flagged phone; enough that putting one of two right shows


class Thresholds(msgspec.Struct, kw_only=True):
    """Chosen on speakers whom the acoustic networks had not heard."""

    least_match: float = 0.0  # below either of these, a phone is flagged
    least_score: float = 0.0
    least_fit: float = -1e9  # below this, the recording is not of the text

    def at(self, strictness: Strictness) -> Thresholds:
        gain, shift = _ODDS_A_STEP ** _STEPS[strictness], _SCORE_A_STEP * _STEPS[strictness]
        least_match = gain * self.least_match / (gain * self.least_match + 1 - self.least_match)
        least_score = self.least_score and self.least_score + shift
        return msgspec.structs.replace(self, least_match=least_match, least_score=least_score)


class Findings(NamedTuple):
    """About the phones of one word."""

    flagged: np.ndarray
    doubted: np.ndarray  # accented, unless it is flagged

    @classmethod
    def of(cls, matches: np.ndarray, scores: np.ndarray, guessed: bool, thresholds: Thresholds) -> Findings:
        flagged = (matches < thresholds.least_match) | (scores < thresholds.least_score)
        doubted = flagged | (matches < thresholds.at("strict").least_match) | (scores < _ACCENTED_BELOW)
        # A guess from the spelling is often a phone or two out, so the fault may be ours.
        if guessed and flagged.sum() < max(_STRONG_EVIDENCE_PHONES, _STRONG_EVIDENCE_SHARE * len(flagged)):
            flagged = np.zeros_like(flagged)
        return cls(flagged, doubted)

    @property
    def ceiling(self) -> float:
        """The most that the word may score."""
        if self.flagged.any():
            return max(_BEST_FLAGGED - _COST_OF_ANOTHER * (int(self.flagged.sum()) - 1), 0.0)
        return _BEST_ACCENTED if self.doubted.any() else BEST_SCORE
