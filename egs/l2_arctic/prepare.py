"""L2-ARCTIC: 24 speakers of six first languages, with every substitution, deletion and addition annotated.

Only the 3,600 or so files under annotation/ were labelled by people, so only those are read. Each had one annotator,
whom the corpus does not name; together they are the assessor "annotator".

Zhao et al., "L2-ARCTIC: A Non-native English Speech Corpus", Interspeech 2018.
https://psi.engr.tamu.edu/l2-arctic-corpus, CC BY-NC 4.0.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from praatio.textgrid import openTextgrid
from praatio.utilities.constants import Interval
from praatio.utilities.errors import PraatioException

from earmark.corpus.phones import ARPABET, base_phone
from earmark.corpus.utterance import Rating, Rejection, Split, Utterance
from earmark.errors import InputError

SPEAKERS = {  # two women, and then two men
    "Arabic": ("SKA", "ZHAA", "ABA", "YBAA"),
    "Hindi": ("SVBI", "TNI", "ASI", "RRBI"),
    "Korean": ("HJK", "YDCK", "HKK", "YKWK"),
    "Mandarin": ("LXC", "NCC", "BWC", "TXHC"),
    "Spanish": ("MBMPS", "NJS", "EBVS", "ERMS"),
    "Vietnamese": ("PNV", "THV", "HQTV", "TLV"),
}
METADATA = {name: {"l1": l1, "gender": "ffmm"[k]} for l1, names in SPEAKERS.items() for k, name in enumerate(names)}
SPLITS: dict[str, Split] = dict.fromkeys(("NJS", "TLV", "TNI", "TXHC", "YKWK", "ZHAA"), "test")
SPLITS |= dict.fromkeys(("MBMPS", "THV", "SVBI", "NCC", "YDCK", "YBAA"), "dev")
SILENCES = ("", "SIL", "SP", "SPN")


def read(corpus: Path) -> Iterator[Utterance | Rejection]:
    for path in sorted(path for depth in ("*", "*/*") for path in corpus.glob(f"{depth}/annotation/*.TextGrid")):
        folder = path.parents[1]
        speaker, name = folder.name, f"{folder.name}-{path.stem}"
        if speaker == "suitcase_corpus":  # spontaneous speech by the same speakers
            continue
        try:
            grid = openTextgrid(str(path), False, reportingMode="silence", duplicateNamesMode="rename")
            words = [word for word in grid.getTier("words").entries if word.label.strip().upper() not in SILENCES]
            phones, rating = _annotation(words, grid.getTier("phones").entries)
        except (PraatioException, InputError, LookupError, ValueError) as error:
            yield Rejection(name, f"{path} cannot be read ({error}); mend it in Praat, or remove it")
            continue
        yield Utterance(
            id=name,
            audio=str(folder / "wav" / f"{path.stem}.wav"),
            speaker=speaker,
            words=[word.label.strip() for word in words],
            split=SPLITS.get(speaker, "train"),
            phones=phones,
            ratings={"annotator": rating},
            metadata=METADATA.get(speaker, {}),
        )


def _annotation(words: list[Interval], labels: list[Interval]) -> tuple[list[list[str]], Rating]:
    """A label is a correct phone, or "expected,heard,kind", where either phone may be a silence."""
    phones: list[list[str]] = [[] for _ in words]
    scores: list[list[float | None]] = [[] for _ in words]
    heard: list[list[str | None]] = [[] for _ in words]
    insertions = []
    for start, end, label in labels:
        expected, *error = (_symbol(part) for part in label.split(","))
        word = max(range(len(words)), key=lambda k: min(words[k].end, end) - max(words[k].start, start))
        if expected in SILENCES:
            insertions += [(word, len(phones[word]))] if error and error[0] not in SILENCES else []
            continue
        if base_phone(expected) not in ARPABET:
            raise InputError(f"{label!r} at {start} s does not start with a phone")
        # A star marks a sound that only resembles that phone, and "err" one that the annotator could not name.
        said = "" if not error or error[0] in SILENCES else base_phone(error[0])
        accented = said.endswith("*") and base_phone(said[:-1]) == base_phone(expected)
        phones[word].append(expected)
        scores[word].append(2 if not error else 1 if accented else 0)
        heard[word].append(said if error and said in {"", *ARPABET} else None)
    return phones, Rating(phones=scores, insertions=insertions, heard=heard)


def _symbol(typed: str) -> str:
    return re.sub(r"^AX\d?", "AH0", re.sub(r"[^A-Z0-9*]", "", typed.upper()))
