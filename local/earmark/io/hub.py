"""Pretrained models from the Hugging Face hub, which is asked only for what is not on this machine yet."""

import os
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from earmark.console import log
from earmark.errors import InputError
from earmark.io.cache import writable_cache_folder

_LONGEST_WAIT_SECONDS = 86_400  # the hub's client overflows on a timeout of weeks, as people set to mean "never"
_PINNED = {
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-tiny.en": "87c7102498dcde7456f24cfd30239ca606ed9063",
    "openai/whisper-base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "openai/whisper-small.en": "e8727524f962ee844a7319d92be39ac1bd25655a",
}


def pinned_revision(name: str) -> str | None:
    """Any other model stays at the revision that it had when it was first fetched."""
    return _PINNED.get(name)


def identity(name: str) -> str:
    """Changes when the model does, so that what was made from it can be cached."""
    if not Path(name).is_dir():
        return f"{name}@{pinned_revision(name)}"
    files = [Path(name, file).stat() for file in ("config.json", "model.safetensors")]
    return repr([Path(name).resolve(), *((file.st_size, file.st_mtime_ns) for file in files)])


def locate(name: str, files: Sequence[str]) -> Path:
    """The folder that holds the files of a model on the hub, all of one revision; or `name`, if that is a folder."""
    if Path(name).is_dir():
        return Path(name)
    hub, revision = _client(), pinned_revision(name)
    for file in files:
        try:
            path = hub.try_to_load_from_cache(name, file, revision=revision)
            if not isinstance(path, str):
                log(f"Downloading {name}/{file}; this happens once.")
                path = hub.hf_hub_download(name, file, revision=revision)
        except Exception as error:  # its HTTP client's errors have no common base, and the client varies by version
            raise InputError(
                f"{name}: this model is not a folder, is not cached, and its {file} could not be downloaded "
                f"({type(error).__name__}). Connect and run again, or name a folder that holds the model."
            ) from error
        folder = Path(path).parents[len(Path(file).parts) - 1]
        revision = folder.name
    return folder


def fetch_span(name: str, revision: str, file: str, span: range) -> Path:
    """A file that holds those bytes of a file on the hub."""
    from earmark.io.download import download

    hub = _client()
    path = writable_cache_folder() / "downloads" / name.replace("/", "--") / revision / f"{span.start}-{span.stop}"
    if hub.constants.HF_HUB_OFFLINE and not path.exists():
        raise InputError(f"{name}: its {file} is not cached, and HF_HUB_OFFLINE is set. Unset it, and connect once.")
    url = hub.hf_hub_url(name, file, revision=revision)
    download(url, path, size=len(span), sha256=None, offset=span.start, token=hub.get_token())
    return path


def _client() -> ModuleType:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
    return huggingface_hub
