"""Roughly where in a long text each stretch of a recording belongs, found without following the text.

The likeliest phones are read off the scores. Each trigram of them that is also in the text votes for an offset between
the two, and true matches agree. The cost is linear, as it would not be if the search kept every word in play.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from earmark.alignment.graph import Variants
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.corpus.phones import PhoneSet

BLOCK_FRAMES = 400
_GUESSES = 2  # a block may hold both sides of a jump
_SHORTEST_PHONE_FRAMES = 3
_COMMONEST_TRIGRAM = 40  # occurrences; commoner ones say little, and cost most
_OFFSET_BIN = 8  # phones; lost and added ones make the offset drift
_LEAST_VOTES = 3
_MARGIN_PHONES = 40


def landmarks(words: Sequence[Variants], phones: PhoneSet, scores: np.ndarray) -> np.ndarray:
    """(blocks, guesses, 2): ranges of words that each block of frames may be of. Unused ones are empty."""
    text = [number for variants in words for number in phones.numbers(variants[0])]
    word_ends = np.cumsum([len(variants[0]) for variants in words])
    places = defaultdict(list)
    for place, trigram in enumerate(zip(text, text[1:], text[2:], strict=False)):
        places[trigram].append(place)

    ranges = np.zeros((len(scores) // BLOCK_FRAMES + 1, _GUESSES, 2), np.int64)
    for block, guesses in enumerate(ranges):
        heard = _likeliest_phones(scores[block * BLOCK_FRAMES : (block + 2) * BLOCK_FRAMES])
        votes: Counter[int] = Counter()
        for index, trigram in enumerate(zip(heard, heard[1:], heard[2:], strict=False)):
            if len(found := places.get(trigram, [])) <= _COMMONEST_TRIGRAM:
                votes.update({(place - index) // _OFFSET_BIN + spread for place in found for spread in (0, 1)})
        least = max(_LEAST_VOTES, max(votes.values(), default=0) // 2)
        for guess in guesses:
            offset, count = max(votes.items(), key=lambda vote: vote[1], default=(0, 0))
            if count < least:
                break
            first = offset * _OFFSET_BIN
            guess[:] = word_ends.searchsorted([first - _MARGIN_PHONES, first + len(heard) + _MARGIN_PHONES])
            guess[1] += 1  # and the gap after the last word
            votes = Counter(
                {other: n for other, n in votes.items() if abs(other - offset) * _OFFSET_BIN > _MARGIN_PHONES}
            )
    return ranges


def _likeliest_phones(scores: np.ndarray) -> list[int]:
    likeliest = scores.argmax(axis=1) // STATES_PER_PHONE
    bounds = np.flatnonzero(np.diff(likeliest, prepend=-1, append=-1))
    runs = likeliest[bounds[:-1]][np.diff(bounds) >= _SHORTEST_PHONE_FRAMES]
    return runs[runs > 0].tolist()
