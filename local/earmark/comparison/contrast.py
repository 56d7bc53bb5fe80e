"""A learner's recognition against one or more experts', character by character."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.comparison.alphabet import Alphabet
from earmark.comparison.measures import MEASURES
from earmark.comparison.recogniser import Recognition
from earmark.comparison.results import CharacterResult, Comparison, ExpertResult

FAR = 0.3  # from a perfect score, where the paper's tables turn red
_LEAST_CLARITY = 0.8


class Expert(NamedTuple):
    name: str
    recognition: Recognition
    synthesised: bool = False


def contrast(
    text: str, words: Sequence[str], learner: Recognition, experts: Sequence[Expert], alphabet: Alphabet
) -> Comparison:
    """There is more than one right way, so each character meets the nearest expert who said it clearly."""
    own, said = learner.log_probabilities(), learner.probabilities()
    theirs = np.stack([expert.recognition.log_probabilities() for expert in experts])
    sureness = np.stack([expert.recognition.probabilities() for expert in experts])
    clear = sureness >= 1 - FAR
    distances = {name.replace("-", "_"): measure(theirs, own) for name, measure in MEASURES.items()}
    chosen = np.where(clear, distances["hellinger"], 2 - sureness).argmin(axis=0)

    letters = [(letter, number) for number, word in enumerate(words) for letter in word]
    characters = [
        CharacterResult(
            character=letter,
            word=word,
            start=learner.starts[k],
            end=learner.ends[k],
            probability=round(float(said[k]), 4),
            **{name: round(float(values[expert, k]), 4) for name, values in distances.items()},
            heard=alphabet.letter(int(own[k].argmax())).strip(),
            expert=expert,
            expert_probability=round(float(sureness[expert, k]), 4),
            expert_unclear=not clear[expert, k],
            flagged=bool(said[k] < 1 - FAR and distances["hellinger"][expert, k] > FAR),
        )
        for k, ((letter, word), expert) in enumerate(zip(letters, chosen.tolist(), strict=True))
    ]
    judged = [
        ExpertResult(
            name=expert.name,
            synthesised=expert.synthesised,
            transcript=expert.recognition.transcript,
            clarity=round(clarity, 3),
            poor=clarity < _LEAST_CLARITY,
        )
        for expert, clarity in zip(experts, clear.mean(axis=1).tolist(), strict=True)
    ]
    return Comparison(
        text=text,
        words=list(words),
        transcript=learner.transcript,
        message=" ".join(_warning(expert) for expert in judged if expert.poor) or None,
        experts=judged,
        characters=characters,
    )


def _warning(expert: ExpertResult) -> str:
    return (
        f"{expert.name} is a poor expert recording: only {expert.clarity:.0%} of its characters are clear, and it was "
        f"heard as '{expert.transcript}'. It can make a good learner look bad. Use a clearer one, of this text."
    )
