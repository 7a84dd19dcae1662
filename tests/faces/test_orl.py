import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from numpy.testing import assert_array_equal

from pls_core.faces import fetch_orl, is_orl, load_faces, make_faces, orl

from .files import allocating_under, pgm_bytes, write

STAND_IN = make_faces(11, 10, (12, 8))


def archive(images=STAND_IN.images, prefix="", extra=()):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as members:
        for name, content in [(f"{prefix}README", b"faces"), *extra]:
            members.writestr(name, content)
        for i, image in enumerate(images):
            members.writestr(f"{prefix}s{i // 10 + 1}/{i % 10 + 1}.pgm", pgm_bytes(image))
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        if self.server.length is not None:
            self.send_header("Content-Length", self.server.length)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(orl, "ORL_SHAPE", STAND_IN.images.shape)
    monkeypatch.setattr(orl, "ORL_CHECKSUM", orl.checksum(STAND_IN))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/faces.zip"
        server.body, server.status, server.length, server.requests = archive(), 200, None, 0
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.mark.parametrize("prefix", ["", "att_faces/", "../../"])
def test_the_faces_are_downloaded_once_and_only_into_the_cache(
    server, tmp_path, monkeypatch, prefix
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    server.body = archive(prefix=prefix)
    assert_array_equal(fetch_orl(url=server.url).images, STAND_IN.images)
    assert_array_equal(fetch_orl(4, url=server.url).images, STAND_IN.block_average(4).images)
    assert server.requests == 1
    homes = {path.parent.parent for path in tmp_path.rglob("*") if path.is_file()}
    assert homes == {tmp_path / "pls_core" / "orl"}


@pytest.mark.parametrize(
    "fault, kind, message",
    [
        ({"status": 404}, OSError, "404.*offline"),
        ({"length": 1_000_000}, OSError, "closed after .* of 1,000,000 bytes"),
        ({"body": b"<html>Sign in</html>"}, ValueError, "not a zip file"),
        ({"body": archive(STAND_IN.images[::-1])}, ValueError, "checksum"),
        ({"body": archive(STAND_IN.images[:-1])}, ValueError, "checksum"),
        ({"length": 10**12}, ValueError, "limit of 64,000,000"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_how_to_proceed(
    server, tmp_path, fault, kind, message
):
    vars(server).update(fault)
    with pytest.raises(kind, match=f"{message}.*unpack its folders"):
        fetch_orl(cache=tmp_path, url=server.url)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "body",
    [bytes(100_001), archive(extra=[("s1/11.pgm", bytes(10**7))])],
    ids=["packed", "unpacked"],
)
def test_an_archive_above_the_limit_is_not_unpacked(server, tmp_path, monkeypatch, body):
    monkeypatch.setattr(orl, "MAX_ARCHIVE_BYTES", 100_000)
    server.body = body
    with allocating_under(5e6), pytest.raises(ValueError, match="limit of 100,000"):
        fetch_orl(cache=tmp_path, url=server.url)


def test_a_changed_cache_is_refused(server, tmp_path):
    fetch_orl(cache=tmp_path, url=server.url)
    write(tmp_path / "orl/s3/3.pgm", pgm_bytes(STAND_IN.images[0]))
    with pytest.raises(ValueError, match="delete it"):
        fetch_orl(cache=tmp_path, url=server.url)


def test_only_the_exact_photographs_are_orl(data_dir):
    faces = load_faces(data_dir / "orl")
    assert is_orl(faces)
    assert not is_orl(faces.block_average(4))
    assert not is_orl(replace(faces, target=faces.target[::-1]))
    faces.images[-1, -1, -1] += 1
    assert not is_orl(faces)
