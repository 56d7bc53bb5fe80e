"""What the learner read, word by word: the text less its unread notes, and whatever was added to it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, groupby, pairwise
from statistics import mode

import numpy as np

from earmark.comparison.alphabet import SpeltWord, all_spelt
from earmark.comparison.recogniser import Recognition
from earmark.comparison.results import CharacterResult, ComparedWord
from earmark.errors import InputError

_LEAST_HEARD = 0.5  # the mean probability of the letters of an aside that was read
_LAST_LETTER_SECONDS = 0.1


def without_unread(words: Sequence[SpeltWord], align: Callable[[list[str]], Recognition]) -> list[SpeltWord]:
    """Words in brackets may be an aside to read, or a note such as [laughs]. The recording says which."""
    required = [word for word in words if not word.optional]
    try:
        if len(required) == len(words):
            return required
        probabilities = np.split(align(all_spelt(words)).probabilities(), _bounds(words)[1:-1])
    except InputError:  # there is no room for them
        return required
    kept: list[SpeltWord] = []
    for is_optional, group in groupby(zip(words, probabilities, strict=True), lambda pair: pair[0].optional):
        run, heard = zip(*group, strict=True)
        if not is_optional or np.concatenate(heard).mean() > _LEAST_HEARD:
            kept += run
    return kept


def reading(
    words: Sequence[SpeltWord], characters: Sequence[CharacterResult], learner: Recognition, experts: list[Recognition]
) -> list[ComparedWord]:
    """In the order in which they were said."""
    compared = []
    for word, (first, end) in zip(words, pairwise(_bounds(words)), strict=True):
        own = characters[first:end]
        expert = mode(character.expert for character in own)
        compared.append(
            ComparedWord(
                word=word.written,
                start=own[0].start,
                end=own[-1].end,
                characters=(first, end),
                flagged=any(character.flagged for character in own),
                expert=expert,
                expert_start=experts[expert].starts[first],
                expert_end=experts[expert].ends[end - 1],
            )
        )
    return sorted([*compared, *_extra_words(all_spelt(words), learner)], key=lambda word: word.start)


def _extra_words(words: Sequence[str], learner: Recognition) -> Iterator[ComparedWord]:
    """Those of the transcript that stand for none of the text's. A wrong word, or part of a split one, is not extra."""
    heard = learner.transcript.split()
    for _, first, end, first_heard, end_heard in SequenceMatcher(None, words, heard, autojunk=False).get_opcodes():
        for place in range(first_heard, end_heard) if end_heard - first_heard > end - first else ():
            start, last = learner.transcript_times[place]
            has_no_letters = bisect_left(learner.starts, start) == bisect_right(learner.starts, last)
            if first == end or has_no_letters:
                yield ComparedWord(
                    word=heard[place], extra=True, start=start, end=round(last + _LAST_LETTER_SECONDS, 2)
                )


def _bounds(words: Sequence[SpeltWord]) -> list[int]:
    """Word w is the characters bounds[w]:bounds[w + 1]."""
    return list(accumulate((sum(map(len, word.spelt)) for word in words), initial=0))
