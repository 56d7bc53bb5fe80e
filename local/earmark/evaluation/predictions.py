"""What every model hands to stage 8: arrays named SPLIT.KIND, in the order of `Labelled`.

segment, phone               (items, references) error probabilities, for the assessors and any further references
independent_segment, _phone  (items, 1) the same from L_A alone, if the model has one
phone_score                  (phones,) from 0 to 2; or phone_quality, on any scale that rises with it
word_score, sentence_score   (items, aspects), if the model has them
flagged, heard               (phones,) the scorer's verdicts, and the numbers of the phones that it heard
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.special import logit
from torch import Tensor

from earmark.corpus.phones import SILENCE, PhoneSet
from earmark.corpus.tables import write_table
from earmark.corpus.utterance import BEST_PHONE_SCORE, SENTENCE_ASPECTS, WORD_ASPECTS, Split
from earmark.evaluation.labelled import Labelled
from earmark.features.frames import FRAME_SECONDS
from earmark.io.arrays import prefixed, under
from earmark.scoring.results import FLAGGED, Assessment
from earmark.training.loop import History
from earmark.training.tensors import read_tensors, write_tensors

Predictions = dict[str, np.ndarray]  # by kind

HISTORY = "history.tsv"
_FILE, _LOGITS = "predictions.safetensors", "logits.safetensors"


def write_predictions(folder: Path, by_split: Mapping[Split, Predictions]) -> None:
    arrays = {f"{split}.{kind}": array for split, kinds in by_split.items() for kind, array in kinds.items()}
    write_tensors(folder / _FILE, {name: torch.from_numpy(array).float() for name, array in arrays.items()})


def read_predictions(folder: Path, split: Split) -> Predictions:
    return {kind: tensor.numpy() for kind, tensor in under(split, read_tensors(folder / _FILE)).items()}


def write_logits(folder: Path, by_split: Mapping[Split, Mapping[str, Tensor]]) -> None:
    """What `Detector.probe` gives, and the numbers of its `windows`."""
    arrays = {name: array for split, kinds in by_split.items() for name, array in prefixed(split, kinds).items()}
    write_tensors(folder / _LOGITS, arrays)


def read_logits(folder: Path, split: Split) -> dict[str, Tensor]:
    return under(split, read_tensors(folder / _LOGITS))


def from_assessments(results: Sequence[Assessment], part: Labelled, phone_set: PhoneSet) -> Predictions:
    """From exactly what `earmark score` gives its users."""
    words = [word for result in results for word in result.expected_words]
    word = [[getattr(word, aspect) for aspect in WORD_ASPECTS] for word in words]
    sentence = [[getattr(result.scores, aspect) for aspect in SENTENCE_ASPECTS] for result in results]
    phones = [phone for word in words for phone in word.phones]
    credit = _assessor_scores(results, part) / BEST_PHONE_SCORE
    return {
        "segment": -np.expm1(part.windows.total(np.log(np.nan_to_num(credit).clip(min=1e-4)))),
        "phone": 1 - credit,
        "phone_score": np.array([phone.score for phone in phones], float),
        "flagged": np.array([phone.verdict in FLAGGED for phone in phones]),
        "heard": np.array(phone_set.numbers([phone.heard or SILENCE for phone in phones])),
        "word_score": np.array(word, float),
        "sentence_score": np.array(sentence, float),
    }


def phone_table(results: Sequence[Assessment], part: Labelled) -> pd.DataFrame:
    """For the audit: one row for each phone and assessor. `bias` is in logits, and positive is harsher."""
    rows = [
        (f"{utterance.id}/{word}/{position}", utterance.audio)
        for utterance, alignment in zip(part.utterances, part.alignments, strict=True)
        for word, said in enumerate(alignment.pronunciations)
        for position in range(len(said))
    ]
    phones = pd.DataFrame(rows, columns=["item", "audio"])
    phones["start"] = np.concatenate([alignment.starts for alignment in part.alignments]) * FRAME_SECONDS
    phones["end"] = np.concatenate([alignment.ends for alignment in part.alignments]) * FRAME_SECONDS
    scores = _assessor_scores(results, part)
    leniency = logit((scores / BEST_PHONE_SCORE).clip(1e-4, 1 - 1e-4))
    bias = leniency.mean(axis=1, keepdims=True) - leniency
    tables = (
        phones.assign(assessor=name, expected=scores[:, k], bias=bias[:, k]) for k, name in enumerate(part.assessors)
    )
    return pd.concat(tables).round(3)


def _assessor_scores(results: Sequence[Assessment], part: Labelled) -> np.ndarray:
    phones = (phone for result in results for word in result.expected_words for phone in word.phones)
    return np.array([[phone.assessors.get(name) for name in part.assessors] for phone in phones], float)


def write_history(folder: Path, histories: Mapping[str, History], measures: Sequence[str] = ()) -> None:
    rows = [(name, epoch, *losses) for name, history in histories.items() for epoch, losses in enumerate(history, 1)]
    write_table(folder / HISTORY, pd.DataFrame(rows, columns=["network", "epoch", "train_loss", "dev_loss", *measures]))
