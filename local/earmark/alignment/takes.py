"""Which attempt to score, where a reader said some words more than once.

    said      the cat sat | the cat sat on the the | mat         three takes: each goes forward through the text
    scored                  the cat sat on     the   mat

The choice moves to a later take only at that take's start, or at the end of the earlier one. So words that were said
twice come all from one take or all from the other, and are never picked one by one.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from earmark.alignment.attempts import ATTEMPTS, between, is_garble, with_guesses
from earmark.alignment.graph import Variants
from earmark.alignment.search import Segment, Span
from earmark.alignment.settings import DecodingPenalties

_BREAK_FRAMES = 5
_SQUEEZED = 1.1  # times a filler's misfit

# In the units of a segment's misfit. Having every word comes first, then an unbroken take, then the better fit.
_WORD_CREDIT = 1000.0
_GUESS_COST = 8.0
_REPAIR_WORDS = 3  # saying so few again is a repair, which is worth a break in a whole take if it is clearly better
_REPAIR_COST = 0.5  # for each word that is passed over
_BREAK_COST = 5.0
_EQUAL_WITHIN = 0.25  # the later take wins unless the earlier is better by this much a word
_RECENT_TAKES = 12  # that a take may follow on from, besides the best so far; it keeps the cost linear


def repeats(found: Sequence[Segment], words: Sequence[Variants], penalties: DecodingPenalties) -> list[Span]:
    """False starts, and the takes that are not to be scored, among what a search with restarts found."""
    # A word that fits worse than any sound would was only squeezed in, to save a skip.
    found = [s._replace(kind="fragment") if s.misfit > _SQUEEZED * penalties.filler_frame_cost else s for s in found]
    segments = with_guesses(found, words)
    attempts = [index for index, segment in enumerate(segments) if segment.kind in ATTEMPTS]
    kept = [attempts[index] for index in best_take([segments[index] for index in attempts])]

    spans = []
    for before, extra, after in between(segments, kept):
        if all(segment.kind == "filler" for segment in extra) or is_garble(before, extra, after, penalties):
            continue
        if _is_slur([segment for segment in (before, *extra, after) if segment], extra, penalties):
            continue
        words_are_missing = (after.word if after else len(words)) > (before.word + 1 if before else 0)
        if not words_are_missing or _is_phrase(extra):  # else it may be an attempt at them
            spans += [(segment.start, segment.end) for segment in extra]
    return spans


def _is_slur(with_neighbours: Sequence[Segment], extra: Sequence[Segment], penalties: DecodingPenalties) -> bool:
    """Readers draw breath to start again. Brief, unclear speech with no break around it is a word drawn out."""
    return (
        extra[-1].end - extra[0].start <= penalties.longest_garble_frames
        and all(later.start - earlier.end < _BREAK_FRAMES for earlier, later in pairwise(with_neighbours))
        and max(segment.misfit for segment in extra) > penalties.clear_frame_cost
    )


def _is_phrase(segments: Sequence[Segment]) -> bool:
    """Whether they mostly follow the text, and do not hop about in it."""
    follow_on = [a.kind == b.kind == "word" and b.word == a.word + 1 for a, b in pairwise(segments)]
    return 2 * sum(follow_on) > len(follow_on)


def best_take(attempts: Sequence[Segment]) -> list[int]:
    """Indices of the attempts to keep: at most one for each word, in the order of the text."""
    starts = [i for i in range(len(attempts)) if not i or attempts[i].word <= attempts[i - 1].word]
    if len(starts) < 2:
        return list(range(len(attempts)))
    takes = [range(start, end) for start, end in zip(starts, [*starts[1:], len(attempts)], strict=True)]
    words = [attempt.word for attempt in attempts]
    said: dict[int, list[int]] = defaultdict(list)  # the attempts so far at each word
    totals: list[float] = []  # of the best choice that ends with each attempt
    links: list[int] = []
    take_ends, leader = {take[-1] for take in takes}, 0

    for number, take in enumerate(takes):
        earlier = [*takes[max(number - _RECENT_TAKES, 0) : number], *([takes[leader]] if number else [])]
        for index in take:
            attempt = attempts[index]
            options = [(0.0, -1) if index == take.start else (totals[-1], index - 1)]
            lasts = {
                end - 1 for one in earlier if (end := bisect_left(words, attempt.word, one.start, one.stop)) > one.start
            }
            for last in lasts.union(said[attempt.word - 1][-_RECENT_TAKES:]):
                if last < take.start and (index == take.start or last in take_ends):
                    options.append((totals[last] - _cost_of_passing(index - last - 1), last))
            total, link = max(options)
            said[attempt.word].append(index)
            misfit = attempt.misfit + _GUESS_COST * (attempt.kind == "guess")
            totals.append(total + _WORD_CREDIT - misfit + _EQUAL_WITHIN * len(said[attempt.word]))
            links.append(link)
        leader = max(leader, number, key=lambda n: totals[takes[n][-1]])

    kept = [takes[leader][-1]]
    while links[kept[-1]] >= 0:
        kept.append(links[kept[-1]])
    return kept[::-1]


def _cost_of_passing(words: int) -> float:
    return min(words * (_REPAIR_COST if words <= _REPAIR_WORDS else _BREAK_COST), _WORD_CREDIT / 2)
