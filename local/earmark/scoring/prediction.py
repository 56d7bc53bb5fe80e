"""A model's numbers for an observation, averaged over its networks and views."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from earmark.corpus.utterance import BEST_SCORE
from earmark.scoring.observation import Observation
from earmark.training.phone_classifier import PhoneClassifier
from earmark.training.scorer_network import Batch, ScorerNetwork


class Prediction(NamedTuple):
    """Of the attempted words. An axis of raters is the panel, and then each assessor."""

    phone: np.ndarray  # (phones, raters) expected scores
    word: np.ndarray  # (words, WORD_ASPECTS, raters)
    sentence: np.ndarray  # (SENTENCE_ASPECTS, raters)


@torch.no_grad()
def predict(scorers: Sequence[ScorerNetwork], observation: Observation) -> Prediction:
    """Each sentence goes through on its own, so that no score depends on what else is being scored."""
    parts = []
    for first, end in observation.sentences():
        batch = Batch.of([view.part(first, end) for view in observation.views])
        each = [_judge(scorer, batch) for scorer in scorers]
        parts.append(Prediction(*(torch.cat(outputs).mean(dim=0).cpu().numpy() for outputs in zip(*each, strict=True))))
    phone, word, sentence = zip(*parts, strict=True)
    overall = np.average(sentence, axis=0, weights=[len(part) for part in phone])
    return Prediction(np.concatenate(phone), np.concatenate(word).clip(0, BEST_SCORE), overall.clip(0, BEST_SCORE))


@torch.no_grad()
def classify(matcher: PhoneClassifier, observation: Observation) -> np.ndarray:
    """(phones, phone set): the probability that each was what the speaker said."""
    return (
        torch.stack([matcher(*matcher.inputs(view)) for view in observation.own_views])
        .mean(dim=0)
        .softmax(dim=1)
        .cpu()
        .numpy()
    )


def _judge(scorer: ScorerNetwork, batch: Batch) -> tuple[Tensor, ...]:
    output = scorer(batch)
    phone = output.phone_scores()
    return (
        torch.cat([phone[..., : scorer.panel].mean(dim=-1, keepdim=True), phone], dim=-1),
        torch.cat([output.word, output.word + output.word_bias], dim=-1),
        torch.cat([output.sentence, output.sentence + output.sentence_bias], dim=-1)[:, 0],
    )
