"""Each word's syllables, whether its stress was in the right place, and what a wrong one costs."""

from collections.abc import Sequence

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.corpus.lexicon import Pronunciation
from earmark.corpus.stress import SECONDARY, accepted_stresses, main_stresses, syllables_of
from earmark.corpus.word import Word
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.results import SentenceScores, Syllable, WordResult
from earmark.scoring.stress_features import stress_features
from earmark.scoring.stress_model import StressModel
from earmark.scoring.verdicts import Strictness, Thresholds

_BEST_MISPLACED, _WORST_MISPLACED = 7.5, 5.0  # speechocean762's rubric gives 5 to a wrong stress, and 10 to a right one
_TOTALS_SHARE = 0.2  # of a word's total, that is its stress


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
    model: StressModel,
    results: Sequence[WordResult],
    words: Sequence[Word],
    alignment: Alignment,
    acoustic: AcousticOutput,
    strictness: Strictness,
) -> float:
    """Of the attempted words, which have their marks and syllables. Returns the stress that they lost in all."""
    if not (acoustic.pitch and any(len(result.syllables) > 1 for result in results)):
        return 0.0
    least = Thresholds(least_match=model.config.least_probability).at(strictness).least_match
    heard = model.probabilities(*stress_features(alignment, acoustic.fbank, acoustic.encoder, acoustic.pitch))
    lost = 0.0
    for index, probabilities in heard.items():
        result, said = results[index], alignment.pronunciations[index]
        if any(result.phones[shape.nucleus.start].start is None for shape in syllables_of(said)):
            continue  # a syllable that was left out is another fault
        accepted = accepted_stresses(said, words[index].variants)
        accepted += _shifted(said) if index + 1 < len(words) else []
        probability = float(probabilities[list(set(accepted))].sum())
        # At any strictness, a stress that was likeliest to be right is right.
        is_right = bool(accepted) and (probability >= least or probabilities.argmax() in accepted)
        stressed = max(accepted, key=probabilities.__getitem__) if is_right else probabilities.argmax()
        for place, syllable in enumerate(result.syllables):
            syllable.heard_stress = int(place == stressed)
            if is_right:
                syllable.expected_stress = syllable.heard_stress
        if is_right:
            result.stress_verdict = "correct"
        elif accepted and not result.guessed:  # a guess from the spelling may itself have the stress wrong
            lost += _mark_misplaced(result, probability / least)
    return lost


def charge_sentence(scores: SentenceScores, lost_a_word: float) -> None:
    if scores.prosody is not None:
        scores.prosody = round(max(scores.prosody - lost_a_word * _TOTALS_SHARE, 0), 2)
    if scores.total is not None:
        scores.total = round(max(scores.total - lost_a_word * _TOTALS_SHARE, 0), 2)


def _shifted(said: Pronunciation) -> list[int]:
    """Before another word, a long word's last stress may move back to a lesser one: "AFternoon TEA"."""
    *earlier, last = syllables_of(said)
    is_final = main_stresses(said) == [len(earlier)]
    return [index for index, shape in enumerate(earlier[:-1]) if shape.stress == SECONDARY and is_final]


def _mark_misplaced(result: WordResult, doubt: float) -> float:
    """`doubt` is from 0, for a plain case, to 1 at the threshold. The word is not flagged: its sounds may be right."""
    result.stress_verdict = "misplaced"
    if result.verdict == "correct":
        result.verdict = "accented"
    if result.stress is None:
        return 0.0
    lost = max(result.stress - float(np.interp(doubt, (0, 1), (_WORST_MISPLACED, _BEST_MISPLACED))), 0)
    result.stress = round(result.stress - lost, 2)
    if result.total is not None:
        result.total = round(max(result.total - _TOTALS_SHARE * lost, 0), 2)
    return lost
