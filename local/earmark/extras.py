"""The parts of earmark that a plain install leaves out."""

from importlib.util import find_spec

from earmark.errors import InputError

_TRAIN = ("torch", "lhotse", "kaldiio", "sklearn", "threadpoolctl")
_MODULES = {"train": _TRAIN, "encoders": (*_TRAIN, "transformers"), "transcribe": ("ctranslate2", "tokenizers")}


def is_installed(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require(extra: str, purpose: str) -> None:
    if not is_installed(extra):
        raise InputError(f"{purpose} needs the `{extra}` extra. Run: pip install 'earmark[{extra}]'")
