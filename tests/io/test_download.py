import hashlib
import io
import random
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from earmark.errors import InputError
from earmark.io import download as module
from earmark.io.download import MAX_FAILURES, download, unpack

BODY = random.Random(0).randbytes(100_000)
KNOWN = {"size": len(BODY), "sha256": hashlib.sha256(BODY).hexdigest()}
UNKNOWN = {"size": None, "sha256": None}


class Handler(BaseHTTPRequestHandler):
    """Misbehaves as the server's `script` says, one entry a request, and then behaves."""

    def do_GET(self):
        action = self.server.script.pop(0) if self.server.script else "serve"
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(start)
        if action == "stall":
            self.rfile.read(1)  # until the client hangs up
        elif isinstance(action, int) or start >= len(BODY):
            self.send_error(action if isinstance(action, int) else 416)
        else:
            start = {"ignore range": 0, "wrong range": 5}.get(action, start)
            self.send_response(206 if start else 200)
            self.send_header("Content-Range", f"bytes {start}-{len(BODY) - 1}/{len(BODY)}")
            self.send_header("Content-Length", str(len(BODY) - start))
            self.end_headers()
            self.wfile.write(BODY[start : start + 10_000 if action == "cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(module, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.starts, server.url = [], [], f"http://127.0.0.1:{server.server_port}/corpus.tar.gz"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("checks", [KNOWN, UNKNOWN])
@pytest.mark.parametrize(
    ("script", "starts"),
    [
        ([], [0]),
        (["cut"] * 7, list(range(0, 80_000, 10_000))),
        (["cut", "ignore range"], [0, 10_000]),
        (["cut", "wrong range"], [0, 10_000, 0]),
        (["cut", 416], [0, 10_000, 0]),
        ([503, 429], [0, 0, 0]),
    ],
)
def test_the_file_arrives_whole(server, tmp_path, script, starts, checks):
    server.script = list(script)
    download(server.url, tmp_path / "file", **checks)
    download(server.url, tmp_path / "file", **checks)
    assert (tmp_path / "file").read_bytes() == BODY
    assert server.starts == starts


def test_a_later_call_resumes(server, tmp_path):
    server.script = ["cut", 404]
    with pytest.raises(InputError, match="404"):
        download(server.url, tmp_path / "file", **KNOWN)
    assert not (tmp_path / "file").exists()
    download(server.url, tmp_path / "file", **KNOWN)
    assert server.starts == [0, 10_000, 10_000]


def test_a_silent_server_times_out(server, tmp_path):
    server.script = ["stall"] * MAX_FAILURES
    with pytest.raises(InputError, match="timed out"):
        download(server.url, tmp_path / "file", **KNOWN, timeout_seconds=0.05)


@pytest.mark.parametrize(("wrong", "cause"), [({"size": 7}, "bytes instead of 7"), ({"sha256": "0" * 64}, "SHA-256")])
def test_the_wrong_file_is_refused(server, tmp_path, wrong, cause):
    with pytest.raises(InputError, match=cause):
        download(server.url, tmp_path / "file", **KNOWN | wrong)
    assert not (tmp_path / "file").exists()
    (tmp_path / "file").write_bytes(BODY)
    with pytest.raises(InputError, match=f"{cause}.*Delete it"):
        download(server.url, tmp_path / "file", **KNOWN | wrong)


def make_archive(folder, name="corpus/a b.wav", kind=tarfile.REGTYPE):
    member = tarfile.TarInfo(name)
    member.type, member.linkname, member.size = kind, "other", len(BODY) if kind == tarfile.REGTYPE else 0
    with tarfile.open(folder / "corpus.tar.gz", "w:gz") as tar:
        tar.addfile(tarfile.TarInfo("./empty"))
        tar.addfile(member, io.BytesIO(BODY))
    return folder / "corpus.tar.gz"


def assert_refused(archive, cause, **options):
    with pytest.raises(InputError, match=cause):
        unpack(archive, archive.parent / "out", **options)
    assert [path for path in archive.parent.iterdir() if path.suffix != ".lock"] == [archive]


def test_unpacking_clears_leftovers_and_never_overwrites(tmp_path):
    (tmp_path / ".partial-out/stale").mkdir(parents=True)
    unpack(make_archive(tmp_path), tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["corpus", "empty"]
    assert (tmp_path / "out/corpus/a b.wav").read_bytes() == BODY
    with pytest.raises(InputError, match="already exists"):
        unpack(make_archive(tmp_path), tmp_path / "out")


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "{folder}/escaped"])
def test_paths_out_of_the_folder(tmp_path, name):
    assert_refused(make_archive(tmp_path, name.format(folder=tmp_path)), "out of the folder")


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE, tarfile.FIFOTYPE])
def test_links_and_devices(tmp_path, kind):
    assert_refused(make_archive(tmp_path, kind=kind), "a link, a device")


def test_the_size_limit(tmp_path):
    assert_refused(make_archive(tmp_path), "over 99,999 bytes", max_bytes=99_999)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:50_000],
        lambda data: data[:-3],
        lambda data: data[:-8] + bytes(4) + data[-4:],  # the CRC
        lambda data: b"<html>",
    ],
)
def test_damaged_archives(tmp_path, damage):
    archive = make_archive(tmp_path)
    archive.write_bytes(damage(archive.read_bytes()))
    assert_refused(archive, "not a whole .tar.gz")
