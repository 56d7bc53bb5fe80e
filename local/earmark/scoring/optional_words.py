"""Words in brackets may be an aside to read, or a note such as [noise]. The recording says which."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from earmark.alignment.decoding import decode
from earmark.corpus.word import Word
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.model import Model
from earmark.scoring.refusal import phones_heard

_LEAST_HEARD = 0.5  # a decoder squeezes in a short word that was never said, sooner than pay to skip it


def without_unread(words: Sequence[Word], acoustic: AcousticOutput, model: Model) -> Sequence[Word]:
    """The words, less the optional ones that were not read."""
    if not any(word.optional for word in words):
        return words
    scores, heard = acoustic.together.log_likelihoods, {}
    decoded = decode([word.variants for word in words], model.phones, scores, model.config.penalties)
    if decoded.words:
        alignment = decoded.aligner([words[index].variants for index in decoded.words], model.phones)(scores)
        by_word = np.split(phones_heard(alignment, acoustic.together, model.phones), alignment.word_bounds[1:-1])
        heard = dict(zip(decoded.words, by_word, strict=True))
    kept: list[int] = []
    for is_optional, run in groupby(range(len(words)), lambda index: words[index].optional):
        if not is_optional:
            kept += run
        elif attempted := [index for index in run if index in heard]:
            kept += attempted if np.concatenate([heard[index] for index in attempted]).mean() > _LEAST_HEARD else []
    return [words[index] for index in kept] or words
