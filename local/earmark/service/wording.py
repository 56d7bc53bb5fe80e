"""What the practice page says about sounds and scores. It is all taken from `feedback`, as every other output's is."""

import tomllib
from importlib.resources import files
from typing import Any

import msgspec

from earmark.feedback import meanings
from earmark.feedback.delivery import delivery
from earmark.feedback.marks import mark_of, marked_letters, usual_sounds
from earmark.feedback.sounds import SOUNDS
from earmark.scoring.results import Assessment, WordResult


def worded(result: Assessment) -> bytes:
    """The result's JSON, in which it and each of its words have one more field, `shown`."""
    fields = msgspec.to_builtins(result)
    for entry, word in zip(fields["words"], result.words, strict=True):
        entry["shown"] = _word(word)
    explained = meanings.explained(result.scores) if result.scores else []
    overall = next((round(value, 1) for kind, value in explained if kind.best > 1), None)  # the total, if there is one
    scores = [
        {"label": kind.label, "text": kind.shown(value), "share": value / kind.best, "explanation": kind.explanation}
        for kind, value in explained
    ]
    return msgspec.json.encode(fields | {"shown": {"overall": overall, "scores": scores, "remarks": delivery(result)}})


def drills() -> dict[str, dict[str, Any]]:
    """For each sound of English, by its ARPAbet: its name, how to make it, and sentences that are full of it."""
    sentences = tomllib.loads((files("earmark") / "data/practice_sentences.toml").read_text(encoding="utf-8"))
    return {
        phone: {"name": SOUNDS[phone].as_in(), "tip": f"{SOUNDS[phone].tip.capitalize()}.", "sentences": own}
        for phone, own in sentences.items()
    }


def _word(word: WordResult) -> dict[str, Any]:
    score = None if word.total is None else meanings.WORD_SCORES["total"].shown(word.total)
    return {
        "mark": mark_of(word),
        "meaning": meanings.MARKS[mark_of(word)],
        "notes": list(filter(None, [score, word.guessed and meanings.GUESSED])),
        "letters": marked_letters(word),
        "sounds": [{"phone": one.phone, "ipa": one.ipa, "verdict": one.verdict} for one in usual_sounds(word)],
    }
