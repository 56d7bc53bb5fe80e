"""The application on a real socket, before a scorer that only counts."""

import inspect
import io
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
import soundfile
import uvicorn

from earmark import InputError, Scorer, parallel
from earmark.scoring.results import Assessment
from earmark.service.access import Access
from earmark.service.app import application
from earmark.service.limits import Limits

APP = "https://app.example.org"


def agree(audio, text, **options):
    return Assessment(id="", text=text or "", status="ok", message=repr(options))


@contextmanager
def serving(score=agree, access=None, prepare=lambda: None):
    recogniser = SimpleNamespace(prepare=prepare)
    model = SimpleNamespace(phones=SimpleNamespace(is_english=True))
    scorer = SimpleNamespace(score=score, model=model, assessors=["a1"], can_transcribe=True, recogniser=recogniser)
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    server = uvicorn.Server(uvicorn.Config(application(scorer, Limits(), access), log_level="error"))
    (thread := threading.Thread(target=server.run, args=([listener],))).start()
    try:
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            client.get("/healthz")
            yield client
    finally:
        server.should_exit = True
        thread.join()


def post(client, headers=None, patience=60, **fields):
    soundfile.write(clip := io.BytesIO(), np.zeros(160_000), 16_000, format="WAV")
    timeout = httpx.Timeout(60, read=patience)
    return client.post("/v1/score", files={"audio": clip.getvalue()}, data=fields, headers=headers, timeout=timeout)


def test_a_request_whose_client_has_gone_is_not_scored(monkeypatch):
    scored, may_finish = [], threading.Event()

    def score(audio, text, **options):
        scored.append(text)
        may_finish.wait(60)
        return agree(audio, text)

    monkeypatch.setattr(parallel, "all_cores", lambda: 1)
    with serving(score) as client:
        for text in ("in progress", "gone", "gone too"):
            with pytest.raises(httpx.ReadTimeout):
                post(client, text=text, patience=0.5)
        client.get("/healthz")  # by now the server has seen them go
        may_finish.set()
        assert post(client, text="waiting").status_code == 200
    assert [text for text in scored if text != "in progress"] == ["waiting"]


def test_a_lone_request_has_every_core_and_a_crowd_one_each(monkeypatch):
    cores, together = [], threading.Barrier(3, timeout=60)

    def score(audio, text, **options):
        cores.append(parallel.cores())
        if text == "crowd":
            together.wait()
        return agree(audio, text)

    monkeypatch.setattr(parallel, "all_cores", lambda: 3)
    with serving(score) as client, ThreadPoolExecutor(3) as clients:
        assert {answer.status_code for answer in clients.map(lambda _: post(client, text="crowd"), range(3))} == {200}
        post(client, text="alone")
    assert (min(cores), cores[-1]) == (1, 3)


def test_a_recogniser_that_cannot_be_loaded_stops_only_free_speech():
    def offline():
        raise InputError("/a/private/folder")

    with serving(prepare=offline) as client:
        assert ((refusal := post(client)).status_code, "private" in refusal.text) == (503, False)
        assert post(client, text="Hello").status_code == 200


def test_the_description_has_every_option_of_the_scorer_and_each_choice_works():
    arguments = inspect.signature(Scorer.score).parameters
    with serving() as client:
        operation = client.get("/openapi.json").json()["paths"]["/v1/score"]["post"]
        form = operation["requestBody"]["content"]["multipart/form-data"]["schema"]
        assert (set(form["properties"]), form["required"]) == (set(arguments) - {"self", "sample_rate"}, ["audio"])
        for name, field in form["properties"].items():
            assert field["description"]
            assert name == "audio" or field.get("default") == arguments[name].default
            for choice in field.get("enum", []):
                assert f"{name!r}: {choice!r}" in post(client, **{name: choice}).json()["message"]
        assert "'uk', 'force': True" in post(client, accent="UK", force="True", strictness="").json()["message"]


def test_by_default_there_is_no_key_and_no_other_origin():
    with serving() as client:
        answer = post(client, {"Origin": APP})
        assert (answer.status_code, answer.headers.get("access-control-allow-origin")) == (200, None)


def test_a_key_guards_all_but_the_page_the_health_and_the_description():
    with serving(access=Access(key="sesame")) as client:
        for wrong in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "sesame"}, {"X-API-Key": b"\xe9"}):
            assert post(client, wrong).status_code == 401
        for right in ({"Authorization": "bearer sesame"}, {"X-API-Key": "sesame", "Authorization": "Basic eDp5"}):
            assert post(client, right).status_code == 200
        assert client.post("/practice/voice").status_code == 401
        for path in ("/", "/page/main.js", "/healthz", "/openapi.json"):
            assert ((answer := client.get(path)).status_code, "sesame" in answer.text) == (200, False)
        assert answer.json()["paths"]["/v1/score"]["post"]["security"]


def test_an_allowed_origin_may_send_the_key_and_read_a_refusal():
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    with serving(access=Access(["HTTPS://App.example.org:443/"], "sesame")) as client:
        assert client.options("/v1/score", headers=asking | {"Origin": APP}).status_code == 200
        assert client.options("/v1/score", headers=asking | {"Origin": f"{APP}.uk"}).status_code == 400
        refusal = post(client, {"Origin": APP})
        assert (refusal.status_code, refusal.headers["access-control-allow-origin"]) == (401, APP)


@pytest.mark.parametrize("mistake", [{"origins": ["example.org"]}, {"origins": [f"{APP}/page"]}, {"key": ""}])
def test_a_setting_that_could_never_work_is_refused(mistake):
    with pytest.raises(InputError):
        Access(**mistake)
