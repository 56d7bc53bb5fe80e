"""Benefit of the doubt for weak readers: speech that the search could not place may still be an attempt at a word."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from earmark.alignment.aligner import fewest_frames
from earmark.alignment.graph import Variants
from earmark.alignment.search import Segment
from earmark.alignment.settings import DecodingPenalties

ATTEMPTS = ("word", "guess")
_OPENING_WORDS = 2  # a take that starts so near the beginning was probably meant to start there


def with_guesses(segments: Sequence[Segment], words: Sequence[Variants]) -> list[Segment]:
    """Speech in the place of missing words is an attempt at them, however poor, if there is enough of it."""
    result: list[Segment] = []
    for before, extra, after in between(segments, [i for i, segment in enumerate(segments) if segment.kind == "word"]):
        first, last = before.word + 1 if before else 0, after.word if after else len(words)
        if (
            before and after and last < first
        ):  # a restart, whose longest pause parts one take's end from the next's start
            pauses = [later.start - earlier.end for earlier, later in pairwise([before, *extra, after])]
            cut = len(extra) - pauses[::-1].index(max(pauses))
            result += _guessed(extra[:cut], range(first, min(first + 1, len(words))), words)
            result += _guessed(extra[cut:], range(last if last <= _OPENING_WORDS else 0), words)
        else:
            result += _guessed(extra, range(first, last), words)
        result += [after] if after else []
    return result


def between(
    segments: Sequence[Segment], kept: Sequence[int]
) -> Iterator[tuple[Segment | None, Sequence[Segment], Segment | None]]:
    """What lies before, between and after the kept segments, with the kept one on either side."""
    padded = [*segments, None]
    for before, after in pairwise([-1, *kept, len(segments)]):
        yield padded[before], segments[before + 1 : after], padded[after]


def is_garble(
    before: Segment | None, extra: Sequence[Segment], after: Segment | None, penalties: DecodingPenalties
) -> bool:
    """Brief speech beside a badly said word is part of that word, unless it has a whole word of its own."""
    return (
        sum(segment.end - segment.start for segment in extra) <= penalties.longest_garble_frames
        and all(segment.kind != "word" for segment in extra)
        and any(word.misfit > penalties.garbled_frame_cost for word in (before, after) if word)
    )


def _guessed(extra: Sequence[Segment], missing: range, words: Sequence[Variants]) -> Sequence[Segment]:
    frames = sum(segment.end - segment.start for segment in extra)
    if not 0 < len(missing) <= frames:
        return extra
    needed = [0, *accumulate(fewest_frames([words[word]]) for word in missing)]
    if needed[-1] > frames:
        return extra
    bounds = [extra[0].start + share * (extra[-1].end - extra[0].start) // needed[-1] for share in needed]
    misfit = max(segment.misfit for segment in extra)
    return [Segment("guess", word, *span, misfit) for word, span in zip(missing, pairwise(bounds), strict=True)]
