"""Alignments as the stages exchange them: on the supervisions of CutSets, and exported as CTM and TextGrid."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
from lhotse import MonoCut
from lhotse.supervision import AlignmentItem

from earmark.alignment.aligner import Alignment
from earmark.alignment.graph import Variants
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import PhoneSet
from earmark.corpus.stress import with_main_stress
from earmark.corpus.supervisions import from_custom
from earmark.corpus.utterance import Split, Utterance
from earmark.corpus.word import Word
from earmark.cuts import store
from earmark.features.frames import FRAME_SECONDS
from earmark.io import kaldi
from earmark.io.files import read_text, writing
from earmark.io.textgrid import write_textgrid

LEXICON, PHONES = "lexicon.txt", "phones.txt"
OWN_LEXICON = "own_lexicon.txt"  # the user's, whole; LEXICON has the corpus's words
GUESSED = "guessed.txt"  # those of them that no dictionary has; a folder of release 0.2.0 does not say


class Language:
    """The lexicon and phone set that stage 2 settled. Words are filed as Kaldi keys, which keeps their punctuation."""

    def __init__(self, data: Path) -> None:
        self.phones = PhoneSet.read(data / PHONES)
        self._lexicon = Lexicon.read(data / LEXICON) if (data / LEXICON).stat().st_size else Lexicon({})
        self._guessed = set(read_text(data / GUESSED).split()) if (data / GUESSED).exists() else set()

    def words(self, utterance: Utterance) -> list[Word]:
        pairs = zip(utterance.words, self.variants(utterance), strict=True)
        guessed = set() if utterance.phones else self._guessed
        return [Word(text, tuple(map(tuple, own)), kaldi.key_of(text) in guessed) for text, own in pairs]

    def variants(self, utterance: Utterance) -> list[Variants]:
        return variants_of(utterance, lambda word: self._lexicon.variants(kaldi.key_of(word)))


def variants_of(utterance: Utterance, look_up: Callable[[str], Variants]) -> list[Variants]:
    if not utterance.phones:
        return list(map(look_up, utterance.words))
    return [[list(with_main_stress(*pair))] for pair in zip(utterance.words, utterance.phones, strict=True)]


def utterance_of(cut: MonoCut) -> Utterance:
    return from_custom(cut.id, cut.supervisions[0].custom)


def attach(cut: MonoCut, alignment: Alignment, phone_scores: np.ndarray | None = None) -> MonoCut:
    def item(symbol: str, start: int, end: int, score: float | None = None) -> AlignmentItem:
        return AlignmentItem(symbol, round(start * FRAME_SECONDS, 2), round((end - start) * FRAME_SECONDS, 2), score)

    scores = [None] * len(alignment.symbols) if phone_scores is None else phone_scores.astype(float).round(4).tolist()
    words = zip(utterance_of(cut).words, alignment.word_frames(), strict=True)
    cut.supervisions[0].alignment = {
        "word": [item(word, int(start), int(end)) for word, (start, end) in words],
        "phone": list(
            map(item, alignment.symbols, alignment.starts.tolist(), alignment.ends.tolist(), scores, strict=True)
        ),
    }
    return cut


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


def export(folder: Path, split: Split, cuts: Iterable[MonoCut]) -> None:
    """In one pass, so that memory does not grow with the corpus."""

    def exported(cut: MonoCut) -> MonoCut:
        tiers = {
            f"{tier}s": [(item.start, round(item.end, 2), item.symbol) for item in items]
            for tier, items in cut.supervisions[0].alignment.items()
        }
        write_textgrid(folder / "textgrids" / f"{kaldi.key_of(cut.id)}.TextGrid", cut.duration, tiers)
        for tier, ctm in (("words", words), ("phones", phones)):
            ctm.writelines(kaldi.ctm_line(cut.id, *interval) for interval in tiers[tier])
        return cut

    with writing(folder / f"{split}.words.ctm") as words, writing(folder / f"{split}.phones.ctm") as phones:
        store.write_cuts(folder, split, map(exported, cuts))
