"""Which clips are studied, and who is compared with whom (paper 4.3)."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Literal, NamedTuple

from msgspec import Struct

from earmark.comparison.settings import VoteSettings
from earmark.corpus.utterance import Utterance
from earmark.errors import InputError

ExpertKind = Literal["recorded", "synthesised"]


class Pairing(Struct):
    expert: ExpertKind
    with_invalidated: bool
    notes: list[str]  # why the paper's own design was not followed
    format: int = 1


class Pair(NamedTuple):
    learner: Utterance
    expert: Utterance | None  # None is the synthesised one


def is_downvoted(clip: Utterance) -> bool:
    return bool(clip.votes and clip.votes[1])


def is_validated(clip: Utterance) -> bool:
    return bool(clip.votes and clip.votes[0] > clip.votes[1])


def sample(clips: Sequence[Utterance], settings: VoteSettings, can_synthesise: bool) -> tuple[list[Utterance], Pairing]:
    """The first design that the settings allow and that gives enough pairs. The paper's comes first."""
    experts: list[ExpertKind] = [kind for kind in ("recorded", "synthesised") if settings.expert in ("auto", kind)]
    if not can_synthesise and "recorded" not in experts:
        raise InputError("votes.expert: an expert can be synthesised only for the English recogniser.")
    widths = {"auto": (False, True), "validated": (False,), "with-invalidated": (True,)}[settings.clips]
    shortfalls: list[str] = []
    for expert, with_invalidated in product(experts if can_synthesise else experts[:1], widths):
        pool = [clip for clip in clips if with_invalidated or is_validated(clip)]
        chosen = _of_shared_sentences(pool, settings) if expert == "recorded" else pool
        pairs = draw_pairs(chosen, expert, settings)
        if len(pairs) >= settings.least_pairs:
            kept = chosen if expert == "recorded" else [pair.learner for pair in pairs]
            return kept, Pairing(expert, with_invalidated, shortfalls)
        shared = f", and {len(chosen):,} are of a sentence with {settings.least_speakers} speakers"
        shortfalls.append(
            f"Of {len(pool):,} {'' if with_invalidated else 'validated '}clips, {sum(map(is_downvoted, pool)):,} have "
            f"a down-vote{shared if expert == 'recorded' else ''}. With a {expert} expert that makes {len(pairs):,} "
            f"balanced pairs, and {settings.least_pairs:,} are needed."
        )
    raise InputError(
        f"The corpus has too few pairs. {' '.join(shortfalls)} Use a larger release; or under [votes], set expert and "
        'clips to "auto", or lower least_speakers or least_pairs.'
    )


def draw_pairs(clips: Sequence[Utterance], expert: ExpertKind, settings: VoteSettings) -> list[Pair]:
    """As many down-voted learners as others. An expert is another speaker of the sentence, with no down-vote."""
    pairs = [Pair(clip, None) for clip in clips if expert == "synthesised"]
    for readings in _by_sentence(clips) if expert == "recorded" else ():
        experts = [clip for clip in readings if not is_downvoted(clip)]
        pairs += [Pair(one, other) for one, other in product(readings, experts) if one.speaker != other.speaker]
    classes = [[pair for pair in pairs if is_downvoted(pair.learner) == voted] for voted in (False, True)]
    each, generator = min(settings.pairs // 2, *map(len, classes)), random.Random(settings.seed)
    return [pair for members in classes for pair in generator.sample(members, each)]


def _of_shared_sentences(clips: Sequence[Utterance], settings: VoteSettings) -> list[Utterance]:
    generator, most = random.Random(settings.seed), settings.most_readings
    shared = [own for own in _by_sentence(clips) if len({clip.speaker for clip in own}) >= settings.least_speakers]
    sentences = generator.sample(shared, min(settings.sentences, len(shared)))
    return [clip for readings in sentences for clip in generator.sample(readings, min(most, len(readings)))]


def _by_sentence(clips: Sequence[Utterance]) -> list[list[Utterance]]:
    readings = defaultdict(list)
    for clip in clips:
        readings[" ".join(clip.words).casefold()].append(clip)
    return list(readings.values())
