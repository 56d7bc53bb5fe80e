"""An assessment as JSON, as a TextGrid and as a page."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from earmark.errors import InputError
from earmark.feedback.advice import substitute
from earmark.feedback.averages import Averages
from earmark.feedback.gradebook import Gradebook
from earmark.feedback.meanings import GUESSED
from earmark.io.files import write_text
from earmark.io.kaldi import key_of
from earmark.report import class_words
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment, PhoneResult, WordResult

_TIMES_ONLY = ("word", "phone", "start", "end", "guessed", "phones")
_OF_SCORING = ("scores", "pauses", "rate", "pitch")
_INSERTED = ("verdict", "inserted")  # the one verdict that times need


def as_json(result: Assessment, times_only: bool) -> str:
    def times_of(entry: dict[str, Any]) -> dict[str, Any]:
        kept = {name: value for name, value in entry.items() if name in _TIMES_ONLY or (name, value) == _INSERTED}
        return kept | ({"phones": [times_of(phone) for phone in kept["phones"]]} if "phones" in kept else {})

    fields = msgspec.to_builtins(result)
    if times_only:
        fields = {name: value for name, value in fields.items() if name not in _OF_SCORING}
        fields["words"] = [times_of(word) for word in fields["words"]]
    return msgspec.json.format(msgspec.json.encode(fields), indent=0).decode()


def remark(phone: PhoneResult) -> str:
    """A short note on one sound, for a table; nothing if it was right."""
    if phone.verdict == "mispronounced":
        return f"heard {phone.heard}, expected {phone.phone}" if substitute(phone) else f"{phone.phone} unclear"
    return {"omitted": f"{phone.phone} missing", "accented": f"{phone.phone} accented"}.get(phone.verdict or "", "")


def remarks(word: WordResult) -> str:
    whole = {"omitted": "not read", "inserted": "not in the text"}.get(word.verdict or "")
    parts = [whole] if whole else [remark(phone) for phone in word.phones]
    return "; ".join(filter(None, [*parts, GUESSED if word.guessed else ""]))


def textgrid_paths(target: Path, requests: Sequence[Request], is_folder: bool) -> list[Path]:
    if not is_folder:
        return [target]
    name, copies = Counter(request.name.casefold() for request in requests).most_common(1)[0]
    if copies > 1:
        raise InputError(
            f"{copies} rows are named '{name}', so their TextGrids would overwrite each other. Give each an id."
        )
    return [target / f"{key_of(request.name)}.TextGrid" for request in requests]


def write_grid(path: Path, result: Assessment) -> None:
    from earmark.io.textgrid import write_textgrid

    def tier(
        entries: Sequence[WordResult | PhoneResult], labels: Sequence[str | None]
    ) -> list[tuple[float, float, str]]:
        pairs = zip(entries, labels, strict=True)
        return [(e.start, e.end, label or "<extra>") for e, label in pairs if e.start is not None and e.end is not None]

    words, phones = result.words, [phone for word in result.words for phone in word.phones]
    tiers = {"words": tier(words, [w.word for w in words]), "phones": tier(phones, [p.phone for p in phones])}
    if result.scores:
        tiers["word verdicts"] = tier(words, [word.verdict for word in words])
        tiers["phone verdicts"] = tier(phones, [phone.verdict for phone in phones])
    write_textgrid(path, result.duration or 0.0, tiers)


def write_page(path: Path, book: Gradebook, audio: Sequence[str | None]) -> None:
    """`audio` has a URI for each of the book's results, or None where the recording could not be read."""
    from earmark.report.pages import render

    uris = dict(zip(map(id, book.results), audio, strict=True))
    anchors = {id(pupil): f"pupil-{number}" for number, pupil in enumerate(book.pupils, 1)}
    anchors |= {id(result): f"recording-{number}" for number, result in enumerate(book.results, 1)}
    helpers = {"audio": lambda result: uris[id(result)], "anchor": lambda entry: anchors[id(entry)]}
    write_text(path, render("assessment.html", book=book, words=class_words, averages=Averages.of, **helpers))
