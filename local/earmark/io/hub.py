"""Pretrained models from the Hugging Face hub, which is asked only for files that are not on this machine yet."""

from collections.abc import Sequence
from pathlib import Path

from earmark.console import log
from earmark.errors import InputError


def locate(name: str, files: Sequence[str]) -> Path:
    """The folder that holds the files of a model on the hub, or `name` itself if that is a folder."""
    if Path(name).is_dir():
        return Path(name)
    import huggingface_hub as hub

    try:
        for file in files:
            path = hub.try_to_load_from_cache(name, file)
            if not isinstance(path, str):
                log(f"Downloading {name}/{file}; this happens once.")
                path = hub.hf_hub_download(name, file)
    except (OSError, ValueError, hub.errors.HfHubHTTPError) as error:
        raise InputError(
            f"{name}: this model is not a folder, is not cached, and its {file} could not be downloaded "
            f"({type(error).__name__}). Connect once, or name a folder that holds {' and '.join(files)}."
        ) from error
    return Path(str(path).removesuffix(file))
