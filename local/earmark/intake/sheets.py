"""Spreadsheets of recordings, transcripts and ratings. All rows about one recording are merged, from any table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import pandas as pd

from earmark.config import Section
from earmark.console import log
from earmark.corpus.lexicon import fold
from earmark.corpus.mark_sheets import FIELDS, KNOWN, read_sheet
from earmark.corpus.marks import LEVELS, Marks
from earmark.corpus.notes import transcript_words
from earmark.corpus.phones import ARPABET, without_stress
from earmark.corpus.scales import Scale
from earmark.corpus.split import split_named_in
from earmark.corpus.utterance import Rating, Rejection, Utterance
from earmark.errors import InputError

SUFFIXES = (".csv", ".tsv", ".xlsx")

Row = tuple[Path, int, dict[str, str]]  # its table, line and cells


class ScaleSettings(Section, frozen=True):
    """Each is the marks from worst to best: [1, 5], or ["weak", "fair", "strong"]."""

    phone_scale: tuple[float | str, ...] = ()
    word_scale: tuple[float | str, ...] = ()
    sentence_scale: tuple[float | str, ...] = ()


class Sheets:
    def __init__(self, tables: Sequence[Path], settings: ScaleSettings) -> None:
        given = {level: Scale.named(marks) for level in LEVELS if (marks := getattr(settings, f"{level}_scale"))}
        self._frames = {table: read_sheet(table, list(given.values())) for table in tables}
        _settle_letter_case(list(self._frames.values()))
        self._marks = Marks(self._frames, given, {level: f"{level}_scale, under [corpus]" for level in LEVELS})

    def applied_to(self, listed: Sequence[Utterance | Rejection]) -> Iterator[Utterance | Rejection]:
        by_recording, by_speaker = self._grouped()
        entries: list[Utterance] = []
        extras: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # column -> speaker -> values
        bases = [(entry.id, entry) for entry in listed if isinstance(entry, Utterance)]
        for name, base in bases + [(name, None) for name in sorted(by_recording.keys() - {e.id for e in listed})]:
            try:
                entries.append(self._merged(name, base, by_recording[name]))
            except InputError as error:
                yield Rejection(name, str(error))
                continue
            speaker = entries[-1].speaker
            for _, _, cells in by_recording[name] + by_speaker[speaker]:
                for column in cells.keys() - set(KNOWN):
                    extras[column][speaker] |= {cells[column]} - {""}
        steady = sorted(column for column, seen in extras.items() if all(len(own) < 2 for own in seen.values()))
        for columns, fate in ((steady, "describe the speakers"), (sorted(extras.keys() - set(steady)), "are not used")):
            if columns:
                log(f"These columns {fate}: {', '.join(columns)}.")
        for utterance in entries:
            utterance.metadata |= {column: value for column in steady for value in extras[column][utterance.speaker]}
            yield utterance

    def _grouped(self) -> tuple[dict[str, list[Row]], dict[str, list[Row]]]:
        tables = {table: zip(own.index, own.to_dict("records"), strict=True) for table, own in self._frames.items()}
        rows: list[Row] = [(table, line, cells) for table, own in tables.items() for line, cells in own]
        names, by_recording, by_speaker = _names([cells for _, _, cells in rows]), defaultdict(list), defaultdict(list)
        for table, line, cells in rows:
            if "id" not in cells and "audio" not in cells:
                by_speaker[cells["speaker"]].append((table, line, cells))
                continue
            key = cells.get("id") or cells.get("audio", "")
            name = names.get(key, key)
            if not name:
                raise InputError(f"{table}, line {line} names no recording. Fill in its audio or id.")
            by_recording[name].append((table, line, cells))
        return by_recording, by_speaker

    def _merged(self, name: str, base: Utterance | None, rows: list[Row]) -> Utterance:
        utterance, fields = base or Utterance(name, "", "", []), _agreed(rows)
        if "audio" in fields and base is None:
            utterance.audio = str(rows[0][0].parent / fields["audio"])
        if "text" in fields:
            utterance.words = transcript_words(fields["text"])
        if "phones" in fields:
            utterance.phones = [word.split() for word in fields["phones"].split("|")]
        if "split" in fields:
            utterance.split = split_named_in(fields["split"]) or fields["split"]  # type: ignore[assignment]
        # Unrated speech is never evaluated, so it need not be kept apart by speaker.
        utterance.speaker = fields.get("speaker", utterance.speaker) or ("" if self._marks.scales else name)
        if not utterance.audio:
            raise InputError(f"{rows[0][0]}, line {rows[0][1]}: no recording has this id; correct it, or add its audio")
        ratings: dict[str, Rating] = defaultdict(Rating)
        for table, line, cells in rows:
            try:
                self._marks.add(table, cells, ratings[cells.get("assessor", "assessor")], utterance)
            except InputError as error:
                raise InputError(f"{table}, line {line}: {error}") from error
            if ratings.get("", Rating()) != Rating():
                raise InputError(f"{table}, line {line} has marks but no assessor; name one")
        utterance.ratings |= {assessor: rating for assessor, rating in ratings.items() if rating != Rating()}
        return utterance


def _settle_letter_case(frames: Sequence[pd.DataFrame]) -> None:
    """Ann and ann are one person, spelt as they first were. ARPAbet is in capitals, but other phones may not be."""
    first: dict[tuple[str, str], str] = {}
    for frame, column in product(frames, ("speaker", "assessor", "split")):
        if column in frame:
            frame[column] = [first.setdefault((column, fold(name)), name) for name in frame[column]]
    with_phones = [frame for frame in frames if "phones" in frame]
    symbols = " ".join(cell for frame in with_phones for cell in frame["phones"]).upper().replace("|", " ").split()
    for frame in with_phones if set(without_stress(symbols)) <= ARPABET else ():
        frame["phones"] = frame["phones"].str.upper()


def _names(rows: Sequence[dict[str, str]]) -> dict[str, str]:
    """From what a row may call a recording (its path, or a file name that is its own) to its id.

    One with no id goes by its path, without the extension.
    """
    paths = [(cells["audio"], cells.get("id")) for cells in rows if cells.get("audio")]
    ids = {path: path.removesuffix(Path(path).suffix) for path, _ in paths} | {p: name for p, name in paths if name}
    stems = Counter(Path(path).stem for path in ids)
    short = {Path(path).stem: name for path, name in ids.items() if stems[Path(path).stem] == 1}
    return short | ids | {name: name for name in ids.values()}


def _is_same(field: str, first: str, second: str) -> bool:
    """Texts may differ in their case, spacing and punctuation, and phones in their spacing."""
    if field == "text":
        return re.findall(r"\w+", fold(first)) == re.findall(r"\w+", fold(second))
    return first.replace("|", " | ").split() == second.replace("|", " | ").split()


def _agreed(rows: list[Row]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for table, line, cells in rows:
        for field in FIELDS[1:]:
            if (value := cells.get(field)) and not _is_same(field, fields.setdefault(field, value), value):
                raise InputError(
                    f"{table}, line {line}: its {field} is {value!r}, but {fields[field]!r} in an earlier row; keep one"
                )
    return fields
