"""One scorer and one browser of each kind, and a learner who uses them."""

import base64
import http.server
import os
import re
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import httpx
import numpy as np
import pytest
import uvicorn
from playwright.sync_api import Error, expect

from earmark.io.audio import SAMPLE_RATE, encode
from earmark.scoring.scorer import Scorer
from earmark.service.app import application
from earmark.service.limits import Limits

PATIENCE_MS = 120_000
TRAILING_SILENCE_SECONDS = 20  # as in microphone.js
SIZES = {"desktop": {"width": 1200, "height": 860}, "phone": {"width": 360, "height": 740}}
# Neither browser can look up a name, so neither can call home.
CHROMIUM = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", "--disable-gpu"]
CHROMIUM += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
FIREFOX = {"media.navigator.streams.fake": True, "media.navigator.permission.disabled": True}
FIREFOX |= {"network.dns.disabled": True}


@pytest.fixture(scope="module")
def serve():
    """Starts the application on loopback, and gives its address."""
    scorer = Scorer.load(recogniser="openai/whisper-tiny.en")
    scorer.warm_up()

    def start(*options):
        listener = socket.create_server(("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(application(scorer, Limits(megabytes=3), *options), log_level="error"))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        servers.callback(thread.join)
        servers.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}/"

    with ExitStack() as servers:
        yield start


@pytest.fixture(scope="module")
def site(serve):
    return serve()


@pytest.fixture(scope="module")
def browsers(driver):
    @cache
    def launch(kind):
        if not (program := shutil.which(kind) or shutil.which(f"{kind}-esr")):
            pytest.skip(f"{kind} is not on PATH")
        if kind == "chromium":
            return opened.enter_context(driver.chromium.launch(executable_path=program, args=CHROMIUM))
        try:  # the channel is for a stock Firefox, and not Playwright's own build
            firefox = driver.firefox.launch(channel="moz-firefox", executable_path=program, firefox_user_prefs=FIREFOX)
        except Error as error:
            pytest.skip(f"Playwright cannot drive {program}: {error.message.splitlines()[0]}")
        return opened.enter_context(firefox)

    expect.set_options(timeout=PATIENCE_MS)
    with ExitStack() as opened:
        yield launch


@pytest.fixture
def visit(browsers, say, tmp_path):
    """Opens an address as a new learner. EARMARK_SCREENSHOTS names a folder for pictures of the visit."""

    def open_page(address, kind, size):
        context = contexts.enter_context(browsers(kind).new_context(viewport=SIZES[size], ignore_https_errors=True))
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(path=Path(__file__).with_name("microphone.js"))
        learners.append(Learner(context.new_page(), address, say, f"{kind}-{size}"))
        return learners[-1]

    learners = []
    with ExitStack() as contexts:
        yield open_page
    for learner in learners:
        assert not learner.errors
        assert all(url.removeprefix("blob:").startswith((learner.origin, "data:")) for url in learner.requested)


class Learner:
    def __init__(self, page, address, say, name):
        self.page, self.say, self.name, self.errors, self.requested = page, say, name, [], []
        self.origin, self.status = "/".join(address.split("/")[:3]), page.get_by_role("status")
        self.sentence, self.card = page.get_by_label("Your sentence"), page.locator(".word-card")
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("request", lambda request: self.requested.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        self.wait_until_ready()

    def wait_until_ready(self):
        self.page.wait_for_selector("#page:not([inert])")

    def reload(self):
        self.page.reload()
        self.wait_until_ready()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=isinstance(name, str))

    def press(self, name):
        self.button(name).click()

    def is_told(self, words):
        expect(self.status).to_contain_text(words)

    def start_recording(self, speech):
        samples = np.pad(np.pad(self.say(speech), SAMPLE_RATE // 5), (0, TRAILING_SILENCE_SECONDS * SAMPLE_RATE))
        self.page.evaluate("flac => microphone.prepare(flac)", base64.b64encode(encode(samples, "flac")).decode())
        self.button("Record").press("Enter")
        self.is_told("Recording.")

    def finish_recording(self):
        self.page.evaluate("microphone.speak()")
        self.button("Stop").press("Enter")
        expect(self.button("Record")).to_be_visible()
        assert not self.page.evaluate("microphone.isOn")

    def record(self, speech):
        self.start_recording(speech)
        self.finish_recording()

    def upload(self, name, data):
        self.page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": data})

    def hear(self, name):
        """Presses a button, and gives the seconds of sound that it starts."""
        speaker = self.page.locator("audio")  # the only one, or this would fail
        speaker.evaluate("speaker => delete speaker.dataset.seconds")
        self.press(name)
        expect(speaker).to_have_attribute("data-seconds", re.compile("."))
        return float(speaker.get_attribute("data-seconds"))

    def look(self, moment):
        """Nothing may stick out of the page or of its card, and no word may be broken in two."""
        if folder := os.environ.get("EARMARK_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{self.name}-{moment}.png"), full_page=True)
        assert self.page.evaluate(Path(__file__).with_name("layout.js").read_text()) == []


@pytest.fixture
def proxy(tmp_path):
    """Starts an HTTPS proxy that serves a site under /class/. It can be made to refuse uploads, or to hold them."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *kind, "-keyout", key, "-out", certificate], check=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    with (
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as server,
        httpx.Client(trust_env=False) as client,
    ):
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.address, server.client = f"https://127.0.0.1:{server.server_port}/class/", client
        server.refusal, server.gate = None, threading.Event()
        server.gate.set()
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.gate.set()
        server.shutdown()


class Forwarder(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        proxy, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if body:
            proxy.gate.wait()
        if proxy.refusal == "hang up":
            return
        if (body and proxy.refusal) or not self.path.startswith("/class/"):
            self.send_error(proxy.refusal or 404)  # as a page of HTML
            return
        address = proxy.site + self.path.removeprefix("/class/")
        answer = proxy.client.request(self.command, address, content=body, headers=dict(self.headers), timeout=None)
        self.send_response_only(answer.status_code)
        for header in answer.headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer.content)

    do_POST = do_GET
