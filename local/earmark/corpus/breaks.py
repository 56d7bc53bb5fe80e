"""Where a text lets its reader pause."""

import re
from typing import Literal

from earmark.corpus.word import Word

Break = Literal["none", "phrase", "sentence"]
BREAKS: tuple[Break, ...] = ("none", "phrase", "sentence")  # the weakest first

_ELLIPSIS = re.compile(r"\.\.+|…")
_ENDS_SENTENCE = re.compile(r"[.!?。！？]|\n\s*\n")
_ENDS_PHRASE = re.compile(r"""[,;:…—―–()\[\]{}"“”«»、，；：（）【】|/\n]|\s-|-\s|--""")
_ENDS_WORD = re.compile(r"\W*$")
# The stop after a title or an initial ends nothing.
_SHORTENED = re.compile(r"(?i:mrs?|ms|dr|prof|st|mt|capt|sgt|lt|gov|rev|vs|e\.g|i\.e)|[A-HJ-Z]")


def break_between(before: Word, after: Word) -> Break:
    """A corpus's words may still have their punctuation on them."""
    stem = _ENDS_WORD.sub("", before.text)
    gap = _ELLIPSIS.sub("…", before.text[len(stem) :] + after.gap)
    if _SHORTENED.fullmatch(stem):
        gap = gap.removeprefix(".")
    return "sentence" if _ENDS_SENTENCE.search(gap) else "phrase" if _ENDS_PHRASE.search(gap) else "none"
