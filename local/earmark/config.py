"""What every group of settings is made of. A config file is TOML, and states only what differs from the defaults."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from earmark.errors import InputError

Count = Annotated[int, Meta(ge=1)]
Natural = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Weight = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


def changed[Kind: Section](section: Kind, changes: dict[str, Any], where: str = "") -> Kind:
    """A checked copy of `section` with `changes` applied at any depth. `where` opens any error message."""
    values = msgspec.structs.asdict(section)
    for name, value in changes.items():
        if name not in values:
            raise InputError(f"{where}{name} is not a setting. The valid names are {', '.join(values)}.")
        nested = isinstance(values[name], Section) and isinstance(value, dict)
        values[name] = changed(values[name], value, f"{where}{name}.") if nested else value
    try:
        return msgspec.convert(msgspec.to_builtins(values), type(section))
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        setting = f"{where}{name}".rstrip("`.")
        raise InputError(f"{setting}: {problem}. See docs/settings.md.") from error
