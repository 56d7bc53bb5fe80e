"""The application on a real socket, before a scorer that only counts."""

import socket
import threading
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
import uvicorn

from earmark.io.audio import write_audio
from earmark.scoring.results import Assessment
from earmark.service.app import application
from earmark.service.limits import Limits


def test_a_request_whose_client_has_gone_is_not_scored(tmp_path):
    scored, may_finish = [], threading.Event()

    def score(audio, text, **options):
        scored.append(text)
        may_finish.wait(60)
        return Assessment(id="", text=text, status="ok")

    write_audio(clip := tmp_path / "clip.wav", np.zeros(160_000))
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    server = uvicorn.Server(uvicorn.Config(application(SimpleNamespace(score=score), Limits()), log_level="error"))
    (thread := threading.Thread(target=server.run, args=([listener],))).start()

    def post(text, patience):
        timeout = httpx.Timeout(60, read=patience)
        form = {"files": {"audio": clip.read_bytes()}, "data": {"text": text}}
        return httpx.post(f"{url}/v1/score", **form, timeout=timeout, trust_env=False)

    try:
        httpx.get(f"{url}/healthz", trust_env=False, timeout=60)
        for text in ("in progress", "gone", "gone too"):
            with pytest.raises(httpx.ReadTimeout):
                post(text, 0.5)
        httpx.get(f"{url}/healthz", trust_env=False, timeout=60)  # by now the server has seen them go
        may_finish.set()
        assert post("waiting", 60).status_code == 200
    finally:
        may_finish.set()
        server.should_exit = True
        thread.join()
    assert [text for text in scored if text != "in progress"] == ["waiting"]
