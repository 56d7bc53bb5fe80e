"""The fields of a request beside its audio. The form's reader and its OpenAPI description both come from this type."""

from collections.abc import Mapping
from typing import Annotated, Literal, get_args, get_origin

from msgspec import Meta, Struct
from msgspec.structs import fields
from starlette.exceptions import HTTPException

from earmark.corpus.accents import Accent
from earmark.scoring.verdicts import Strictness

_TEXT = "What the speaker was asked to read. Leave the field out, not empty, to have the words recognised."


class Options(Struct):
    """Each is an argument of `Scorer.score`."""

    text: Annotated[str | None, Meta(description=_TEXT)] = None
    phones: Annotated[str | None, Meta(description="Fixes the text's pronunciation: AY1 | TH IH1 NG K")] = None
    assessor: Annotated[str | None, Meta(description="Mark as this assessor would, not as the panel")] = None
    strictness: Annotated[Strictness, Meta(description="How readily to flag")] = "normal"
    accent: Annotated[Accent, Meta(description="The accents to accept")] = "any"
    force: Annotated[bool, Meta(description="Score a recording that has no speech or is not of the text")] = False


def _choices(kind: object) -> dict[str, object]:
    if kind is bool:
        return {"true": True, "false": False}
    return {choice: choice for choice in get_args(kind)} if get_origin(kind) is Literal else {}


_CHOICES = {field.name: _choices(get_args(field.type)[0]) for field in fields(Options)}


def read_options(form: Mapping[str, str]) -> Options:
    """An empty field takes its default. An empty text does not, since it is more likely forgotten than free speech."""
    options = Options(form.get("text"))
    for name, value in form.items():
        if value and (choices := _CHOICES[name]):
            if value.lower() not in choices:
                raise HTTPException(422, f"{name} must be one of {', '.join(choices)}.")
            setattr(options, name, choices[value.lower()])
        elif value:
            setattr(options, name, value)
    return options
