"""Each word's syllables, whether its stress was in the right place, and what a wrong one costs."""

from collections.abc import Mapping, Sequence

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.corpus.accents import Accent
from earmark.corpus.lexicon import Pronunciation
from earmark.corpus.stress import accepted_stresses, main_stresses, syllables_of
from earmark.corpus.stress_variants import other_stresses, shifted_stresses
from earmark.corpus.utterance import BEST_SCORE
from earmark.corpus.word import Word
from earmark.scoring.results import SentenceScores, Syllable, WordResult

_BEST_MISPLACED, _WORST_MISPLACED = 8.5, 5.0  # speechocean762's rubric gives 5 to a wrong stress, and 10 to a right one
_TOTALS_SHARE = 0.2  # of a total, that is its stress


def add_syllables(result: WordResult, said: Pronunciation) -> None:
    shapes, stresses = syllables_of(said), main_stresses(said)
    for index, shape in enumerate(shapes):
        phones = result.phones[shape.phones.start : shape.phones.stop]
        syllable = Syllable(phones=[phone.phone for phone in phones])
        if all(phone.ipa for phone in phones):
            syllable.ipa = "".join(phone.ipa or "" for phone in phones)
        if present := [phone for phone in phones if phone.start is not None]:
            syllable.start, syllable.end = present[0].start, present[-1].end
        if len(shapes) == 1 or stresses:
            syllable.expected_stress = int(len(shapes) == 1 or index in stresses)
        result.syllables.append(syllable)


def judge_stress(
    read: Sequence[tuple[WordResult, Word]],
    alignment: Alignment,
    heard: Mapping[int, np.ndarray],
    thresholds: Sequence[float],
    accent: Accent | None,
    scores: SentenceScores,
) -> None:
    """`read` is the alignment's words, with their marks and syllables. With no `accent`, only their variants count."""
    lost = 0.0
    for index, probabilities in heard.items():
        (result, word), said = read[index], alignment.pronunciations[index]
        if any(result.phones[shape.nucleus.start].start is None for shape in syllables_of(said)):
            continue  # a syllable that was left out is another fault
        accepted = _accepted(word, said, accent, is_last=index == len(read) - 1)
        probability, stressed = float(probabilities[accepted].sum()), int(probabilities.argmax())
        threshold = thresholds[len(probabilities) > 2]
        if accepted and (probability >= threshold or stressed in accepted):
            result.stress_verdict, stressed = "correct", accepted[probabilities[accepted].argmax()]
        elif accepted and not result.guessed:  # a guess from the spelling may itself have the stress wrong
            lost += _mark_misplaced(result, probability / threshold)
        for place, syllable in enumerate(result.syllables):
            syllable.heard_stress = int(place == stressed)
            if result.stress_verdict == "correct":
                syllable.expected_stress = syllable.heard_stress
    scores.prosody = _less(scores.prosody, _TOTALS_SHARE * lost / len(read))
    scores.total = _less(scores.total, _TOTALS_SHARE * lost / len(read) * (scores.completeness or 1))


def _accepted(word: Word, said: Sequence[str], accent: Accent | None, is_last: bool) -> list[int]:
    if (accepted := accepted_stresses(said, word.variants)) and accent and not word.own:
        accepted += other_stresses(word.text, accent) + ([] if is_last else shifted_stresses(said))
    return [index for index in dict.fromkeys(accepted) if index < len(syllables_of(said))]


def _mark_misplaced(result: WordResult, doubt: float) -> float:
    """`doubt` is from 0, for a plain case, to 1 at the threshold. Returns what the word's stress lost."""
    result.stress_verdict = "misplaced"
    if result.verdict == "correct":  # it is not flagged, since its sounds were right
        result.verdict = "accented"
    before = BEST_SCORE if result.stress is None else result.stress
    ceiling = _BEST_MISPLACED - (_BEST_MISPLACED - _WORST_MISPLACED) * (1 - doubt) ** 2
    lost = max(before - ceiling, 0)
    result.stress, result.total = _less(result.stress, lost), _less(result.total, _TOTALS_SHARE * lost)
    return lost


def _less(score: float | None, lost: float) -> float | None:
    return score and round(max(score - lost, 0), 2)
