"""The reader of a recipe made by `earmark new-recipe`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.config import changed
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.utterance import Rejection, Utterance
from earmark.errors import InputError
from earmark.intake import toolkits
from earmark.intake.sheets import SUFFIXES, ScaleSettings, Sheets

LEXICON = "lexicon.txt"


def read_corpus(corpus: Path, settings: dict[str, Any]) -> Iterator[Utterance | Rejection | Lexicon]:
    """The spreadsheets at the top of the folder list the recordings, or add to those that a toolkit's files list."""
    scales = changed(ScaleSettings(), settings, "corpus.")
    listed = [*toolkits.read_kaldi(corpus), *toolkits.read_lhotse(corpus)]
    tables = [path for path in sorted(corpus.iterdir()) if path.suffix.lower() in SUFFIXES and path.name[0] not in ".~"]
    if not listed and not tables:
        raise InputError(
            f"{corpus} has no spreadsheet (CSV, TSV or xlsx), wav.scp or lhotse manifest. See docs/own-corpus.md."
        )
    if (corpus / LEXICON).exists():
        yield Lexicon.read(corpus / LEXICON)
    yield from (entry for entry in listed if isinstance(entry, Rejection))
    if not tables:
        yield from (entry for entry in listed if isinstance(entry, Utterance))
        return
    yield from Sheets(tables, scales).applied_to(listed)
