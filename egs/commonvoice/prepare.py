"""Common Voice: sentences read by volunteers, and the crowd's votes on whether each clip is of its sentence.

Columns come and go between releases, so they are read by name. A vote is not a pronunciation score.

Ardila et al., "Common Voice: A Massively-Multilingual Speech Corpus", LREC 2020. https://commonvoice.mozilla.org, CC0.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from earmark.corpus.utterance import Rejection, Utterance
from earmark.errors import InputError

TABLES = ("validated.tsv", "invalidated.tsv")  # train, dev and test only repeat the first
COLUMNS = ("client_id", "path", "sentence", "up_votes", "down_votes")
METADATA = {"age": "age", "gender": "gender", "accent": "accent", "accents": "accent"}
GENDERS = {"male_masculine": "male", "female_feminine": "female"}  # renamed in release 17


def read(corpus: Path) -> Iterator[Utterance | Rejection]:
    languages = [path.parent for depth in ("", "*/", "*/*/") for path in sorted(corpus.glob(depth + TABLES[0]))]
    if len(languages) != 1:
        found = f"it holds {', '.join(map(str, languages))}" if languages else f"it has no {TABLES[0]}"
        raise InputError(f"{corpus}: {found}. Give the folder of one language of one release.")
    for table in (languages[0] / name for name in TABLES):
        if table.exists():
            yield from read_clips(table)


def read_clips(table: Path) -> Iterator[Utterance | Rejection]:
    with table.open(encoding="utf-8-sig", newline="") as file:
        # Sentences hold unbalanced quotes, which would swallow the rows after them.
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        try:
            if missing := [column for column in COLUMNS if column not in (rows.fieldnames or ())]:
                raise InputError(f"{table} has no column {missing[0]}. Use the release's own file.")
            for row in rows:
                yield _clip(row, table, rows.line_num)
        except (UnicodeDecodeError, csv.Error) as error:
            raise InputError(f"{table}, after line {rows.line_num}: {error}. Unpack the release again.") from error


def _clip(row: dict[str, str], table: Path, line: int) -> Utterance | Rejection:
    name, sentence = row["path"].removesuffix(".mp3"), row["sentence"]
    if re.fullmatch(r'"([^"]|"")*"', sentence):  # some are quoted as in CSV all the same
        sentence = sentence[1:-1].replace('""', '"')
    if not (name and sentence.strip() and row["up_votes"].isdecimal() and row["down_votes"].isdecimal()):
        return Rejection(name or f"{table.name}:{line}", f"line {line} of {table.name} lacks a clip, sentence or vote")
    return Utterance(
        id=name,
        audio=f"{table.parent}/clips/{row['path']}{'' if '.' in row['path'] else '.mp3'}",
        speaker=row["client_id"],
        words=sentence.split(),
        votes=(int(row["up_votes"]), int(row["down_votes"])),
        metadata={key: GENDERS.get(row[column], row[column]) for column, key in METADATA.items() if row.get(column)},
    )
