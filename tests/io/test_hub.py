import socket

import pytest

from earmark.errors import InputError
from earmark.io.hub import locate


def test_an_endless_timeout_does_not_hide_why_a_download_failed(monkeypatch):
    from huggingface_hub import constants

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
        monkeypatch.setattr("time.sleep", lambda _: None)  # between its tries
        with pytest.raises(InputError, match=r"nobody/nothing.*\(LocalEntryNotFoundError\)"):
            locate("nobody/nothing", ["config.json"])
