"""Parts of a checkpoint, from a hub on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub.constants
import numpy as np
import pytest
from safetensors.numpy import save

from earmark.errors import InputError
from earmark.io import download
from earmark.io.checkpoint import Checkpoint

TENSORS = {name: np.random.default_rng(ord(name)).random((100, 50), np.float32) for name in "abcdef"}
FILES = {"config.json": b"{}", "model.safetensors": save(TENSORS)}
REVISION, TENSOR_BYTES = "1" * 40, 20_000


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        body = FILES[name := self.path.rpartition("/")[2]]
        span = self.headers.get("Range") if self.server.ranges else None
        first, last = map(int, span[6:].split("-")) if span else (0, len(body) - 1)
        self.send_response(206 if span else 200)
        self.send_header("Content-Range", f"bytes {first}-{last}/{len(body)}")
        self.send_header("Content-Length", str(last + 1 - first))
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", f'"{len(name)}"')
        self.end_headers()
        return body[first : last + 1]

    def do_GET(self):
        server, body = self.server, self.do_HEAD()
        if "safetensors" in self.path:
            server.revisions.add(self.path.split("/")[-2])
            body = body[: min(server.most, server.allowance - server.sent)]
            server.sent += len(body)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.ranges, server.sent, server.most, server.allowance, server.revisions = True, 0, 10**9, 10**9, set()
        address, constants = f"http://127.0.0.1:{server.server_port}", huggingface_hub.constants
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(download, "FIRST_WAIT_SECONDS", 0)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(names):
    np.testing.assert_equal(dict(Checkpoint("some/model").tensors(names)), {name: TENSORS[name] for name in names})


@pytest.mark.parametrize("most", [10**9, 7000], ids=["steady", "dropping"])
def test_only_the_wanted_bytes_are_fetched_once_from_one_revision(hub, most):
    hub.most = most
    fetch("ebc")
    fetch("ebc")
    assert (hub.sent, hub.revisions) == (len(FILES["model.safetensors"]) - 3 * TENSOR_BYTES, {REVISION})


def test_a_lost_connection_is_named_and_the_next_run_carries_on(hub):
    hub.allowance = 30_000
    with pytest.raises(InputError, match="run again: it carries on"):
        fetch("abcdef")
    hub.allowance = 10**9
    fetch("abcdef")
    assert hub.sent == len(FILES["model.safetensors"])


def test_a_mirror_without_ranges_gives_the_whole_file(hub):
    hub.ranges = False
    fetch("b")
