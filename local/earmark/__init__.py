"""Judges second-language pronunciation, and measures how each human assessor is biased."""

import importlib
from typing import TYPE_CHECKING, Any

from earmark.errors import InputError

if TYPE_CHECKING:
    from earmark import audit
    from earmark.comparison.comparer import Comparer, compare
    from earmark.comparison.results import Comparison
    from earmark.scoring.request import Request
    from earmark.scoring.results import Assessment
    from earmark.scoring.scorer import Scorer

__all__ = ["Assessment", "Comparer", "Comparison", "InputError", "Request", "Scorer", "audit", "compare"]

_HOMES = {"Assessment": "scoring.results", "Request": "scoring.request", "Scorer": "scoring.scorer"}
_HOMES |= {"Comparer": "comparison.comparer", "compare": "comparison.comparer", "Comparison": "comparison.results"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command loads only what it needs."""
    if name in _HOMES:
        return getattr(importlib.import_module(f"earmark.{_HOMES[name]}"), name)
    if name == "audit":
        return importlib.import_module("earmark.audit")
    raise AttributeError(f"module 'earmark' has no attribute '{name}'")
