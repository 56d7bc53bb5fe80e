"""`earmark serve` itself, on loopback."""

import io
import os
import re
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import numpy as np
import pytest
import soundfile

TEXT = "I think so"
QUEUE = 20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    command = [
        "earmark",
        "serve",
        "--port",
        "0",
        "--max-megabytes",
        "3",
        "--max-seconds",
        "20",
        "--max-queue",
        str(QUEUE),
        "--recogniser",
        "openai/whisper-tiny.en",
    ]
    environment = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=folder, env=environment) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()
    assert not [path for path in folder.rglob("*") if path.is_file()]


def wav(samples, kind="WAV", subtype=None):
    soundfile.write(file := io.BytesIO(), samples, 16_000, subtype, format=kind)
    return file.getvalue()


@pytest.fixture(scope="module")
def clip(say):
    return wav(np.pad(say("I S-IH1-NG-K so"), 4000))


def post(server, audio, **fields):
    return server.post("/v1/score", files={"audio": ("my clip.wav", audio)}, data={"text": TEXT} | fields)


def test_sixteen_clients_get_the_scores_of_one(server, clip):
    assert server.get("/healthz").status_code == 200
    alone = post(server, clip).json()
    assert (alone["id"], alone["status"], alone["words"][1]["phones"][0]["heard"]) == ("my clip", "ok", "S")
    with ThreadPoolExecutor(16) as clients:
        assert list(clients.map(lambda _: post(server, clip).json(), range(16))) == [alone] * 16
    schemas = server.get("/openapi.json").json()["components"]["schemas"]
    assert set(schemas["Assessment"]["properties"]) == set(alone)


def test_with_no_text_the_words_are_recognised(server, say):
    result = server.post("/v1/score", files={"audio": wav(say("good morning children"))}).json()
    assert (result["transcribed"], result["scores"]["completeness"]) == (True, None)
    assert [word["word"].lower() for word in result["words"]] == ["good", "morning", "children"]


def test_bad_requests_get_a_4xx_and_the_cause(server, clip):
    chunks = iter([b'--x\r\nContent-Disposition: form-data; name="audio"; filename="a"\r\n\r\n', bytes(3_100_000)])
    multipart = {"Content-Type": "multipart/form-data; boundary=x"}
    for status, cause, answer in [
        (422, "my clip.wav: cannot be read as audio", post(server, b"not audio")),
        (422, "cannot be read as audio", post(server, b"")),
        (422, "NaN", post(server, wav(np.full(8000, np.nan), subtype="FLOAT"))),
        (422, "no words", post(server, clip, text="...")),
        (422, "no assessor 'zed'", post(server, clip, assessor="zed")),
        (422, "accent must be one of any, us, uk", post(server, clip, accent="gb")),
        (422, "no field 'txet'", post(server, clip, txet="a")),
        (422, "leave the text out", post(server, clip, text="")),
        (422, "The audio is missing", server.post("/v1/score", files={"text": (None, TEXT)})),
        (413, "20 seconds", post(server, wav(np.zeros(21 * 16_000), "FLAC"))),
        (413, "3 MB", post(server, bytes(3_100_000))),
        (413, "3 MB", server.post("/v1/score", content=chunks, headers=multipart)),
        (413, "800 characters", post(server, clip, text="a " * 500)),
        (415, "multipart/form-data", server.post("/v1/score", json={"text": TEXT})),
        (400, "cannot be read", server.post("/v1/score", content=b"rubbish", headers=multipart)),
        (405, "Method", server.get("/v1/score")),
    ]:
        assert (answer.status_code, cause in answer.json()["message"]) == (status, True), answer.text
    assert post(server, wav(np.zeros(16_000))).json()["status"] == "no-speech"


def test_a_full_queue_refuses_and_then_recovers(server, clip):
    def answers(status):
        time.sleep(0.05)
        return post(server, b"").status_code == status

    def stall():
        stalled.enter_context(socket.create_connection(("127.0.0.1", server.base_url.port))).sendall(head)

    head = b"POST /v1/score HTTP/1.1\r\nHost: x\r\nContent-Type: multipart/form-data; boundary=x\r\n"
    head += b"Content-Length: 9\r\n\r\n"
    with ExitStack() as stalled:
        for _ in range(QUEUE):
            stall()
        assert any(answers(429) or stall() for _ in range(10))  # a probe may have taken a stalled request's place
        assert server.get("/healthz").status_code == 200
    assert any(answers(422) for _ in range(200))
