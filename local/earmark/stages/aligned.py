"""Alignments as the stages exchange them: on the supervisions of CutSets, and exported as CTM and TextGrid."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from lhotse import MonoCut
from lhotse.supervision import AlignmentItem

from earmark.acoustic.alignment import Alignment
from earmark.acoustic.graph import Variants
from earmark.corpus import kaldi, manifests
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import PhoneSet
from earmark.corpus.textgrid import write_textgrid
from earmark.corpus.utterance import Split, Utterance
from earmark.features import store
from earmark.features.frames import FRAME_SECONDS
from earmark.files import write_text

LEXICON, PHONES = "lexicon.txt", "phones.txt"


class Language:
    """The lexicon and phone set that stage 2 settled. Words are filed as Kaldi keys, which keeps their punctuation."""

    def __init__(self, data: Path) -> None:
        self.phones = PhoneSet.read(data / PHONES)
        self._lexicon = Lexicon.read(data / LEXICON) if (data / LEXICON).stat().st_size else Lexicon({})

    def variants(self, utterance: Utterance) -> list[Variants]:
        return variants_of(utterance, lambda word: self._lexicon.variants(kaldi.key_of(word)))


def variants_of(utterance: Utterance, look_up: Callable[[str], Variants]) -> list[Variants]:
    return [[phones] for phones in utterance.phones] if utterance.phones else list(map(look_up, utterance.words))


def utterance_of(cut: MonoCut) -> Utterance:
    return manifests.utterance_of(cut.supervisions[0])


def attach(cut: MonoCut, alignment: Alignment, phone_scores: np.ndarray | None = None) -> None:
    def item(symbol: str, start: int, end: int, score: float | None = None) -> AlignmentItem:
        return AlignmentItem(symbol, round(start * FRAME_SECONDS, 2), round((end - start) * FRAME_SECONDS, 2), score)

    scores = [None] * len(alignment.symbols) if phone_scores is None else phone_scores.astype(float).round(4).tolist()
    words = zip(utterance_of(cut).words, alignment.word_frames(), strict=True)
    cut.supervisions[0].alignment = {
        "word": [item(word, int(start), int(end)) for word, (start, end) in words],
        "phone": list(map(item, alignment.symbols, alignment.starts.tolist(), alignment.ends.tolist(), scores)),
    }


def alignment_of(cut: MonoCut) -> Alignment:
    def frames(tier: str) -> np.ndarray:
        seconds = np.array([(item.start, item.end) for item in cut.supervisions[0].alignment[tier]])
        return (seconds / FRAME_SECONDS).round().astype(int).T

    (starts, ends), (word_starts, _) = frames("phone"), frames("word")
    symbols = [item.symbol for item in cut.supervisions[0].alignment["phone"]]
    bounds = np.append(np.searchsorted(starts, word_starts), len(symbols))
    return Alignment([symbols[first:last] for first, last in pairwise(bounds)], starts, ends)


def phone_scores_of(cut: MonoCut) -> np.ndarray:
    return np.array([item.score for item in cut.supervisions[0].alignment["phone"]])


def export(folder: Path, split: Split, cuts: Sequence[MonoCut]) -> None:
    store.write_cuts(folder, split, cuts)
    for tier in ("word", "phone"):
        items = ((cut.id, item) for cut in cuts for item in cut.supervisions[0].alignment[tier])
        lines = (kaldi.ctm_line(name, item.start, item.end, item.symbol) for name, item in items)
        write_text(folder / f"{split}.{tier}s.ctm", "".join(lines))
    for cut in cuts:
        tiers = {
            f"{tier}s": [(item.start, round(item.end, 2), item.symbol) for item in items]
            for tier, items in cut.supervisions[0].alignment.items()
        }
        write_textgrid(folder / "textgrids" / f"{kaldi.key_of(cut.id)}.TextGrid", cut.duration, tiers)
