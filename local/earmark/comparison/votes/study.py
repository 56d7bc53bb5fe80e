"""From recognised clips to the paper's Tables 2 and 3."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from rapidfuzz.distance.Levenshtein import distance

from earmark.comparison.measures import MEASURES
from earmark.comparison.recogniser import Recognition
from earmark.comparison.votes.classifier import held_out_guesses
from earmark.comparison.votes.sampling import Pair, is_downvoted
from earmark.console import progress
from earmark.corpus.utterance import Utterance
from earmark.evaluation.metrics import auc, mean, rate
from earmark.evaluation.results import Results

PUBLISHED = {"baseline": 0.814, "hellinger": 0.642, "jensen-shannon": 0.606, "cross-entropy": 0.609}  # Table 3
_KEY = "votes", "test", "sentence"


class RecognisedClip(Struct, omit_defaults=True):
    id: str
    words: list[str]  # as the recogniser spells them
    recognition: Recognition
    synthesised: Recognition | None = None
    matches: list[float] | None = None  # earmark's scorer's, for each phone


def pair_scores(pairs: Sequence[Pair], clips: Mapping[str, RecognisedClip]) -> dict[str, list[np.ndarray]]:
    """By scorer, each pair's score for every character; or for earmark's own scorer, for every phone."""
    scores: dict[str, list[np.ndarray]] = {name: [] for name in PUBLISHED}
    for pair in pairs:
        learner = clips[pair.learner.id]
        expert = clips[pair.expert.id].recognition if pair.expert else learner.synthesised
        assert expert is not None
        scores["baseline"].append(learner.recognition.probabilities())
        distributions = expert.log_probabilities(), learner.recognition.log_probabilities()
        for name, measure in MEASURES.items():
            scores[name].append(measure(*distributions))
        if learner.matches is not None:
            scores.setdefault("scorer", []).append(np.array(learner.matches))
    return scores


def detection_results(pairs: Sequence[Pair], scores: Mapping[str, list[np.ndarray]], seed: int) -> Results:
    """The paper splits by pair, which can put a learner's clip on both sides. The headline splits by speaker."""
    results, downvoted = Results(), np.array([is_downvoted(pair.learner) for pair in pairs])
    speakers = _numbered([pair.learner for pair in pairs])
    for name, own in progress(scores.items(), "classifying"):
        for metric, groups in (("accuracy", speakers), ("accuracy-by-pair", np.arange(len(pairs)))):
            right = held_out_guesses(own, downvoted, groups, seed) == downvoted
            results.add(name, *_KEY, {metric: mean(right.astype(float), speakers)})
        badness = np.array([values.mean() for values in own]) * (1 if name in MEASURES else -1)
        results.add(name, *_KEY, {"auc": auc(downvoted.astype(float), badness)})
    return results


def recognition_results(utterances: Sequence[Utterance], clips: Mapping[str, RecognisedClip]) -> Results:
    results, speakers = Results(), _numbered(utterances)
    texts = [(" ".join(clips[u.id].words), clips[u.id].recognition.transcript) for u in utterances]
    downvoted = np.array(list(map(is_downvoted, utterances)))
    for metric, units in (("wer", str.split), ("cer", list)):
        edits, lengths = np.array([(distance(units(text), units(heard)), len(units(text))) for text, heard in texts]).T
        for suffix, counted in (("", 1), ("-downvoted", downvoted), ("-others", ~downvoted)):
            results.add("recogniser", *_KEY, {metric: rate(edits * counted, lengths * counted, speakers)}, suffix)
    return results


def _numbered(utterances: Sequence[Utterance]) -> np.ndarray:
    return np.unique([utterance.speaker for utterance in utterances], return_inverse=True)[1]
