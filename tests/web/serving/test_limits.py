"""Large and many requests, on a real server."""

import http.client
import json
import re
import socket
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from workbench.formats.io.source import MAX_UPLOAD

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="sets the limits of a Linux process")

FORM = "multipart/form-data; boundary=between"


def under_limit(name, soft, hard=None):
    """The `workbench` program, with one of the system's limits lowered."""
    hard = hard or f"resource.getrlimit(resource.{name})[1]"
    script = f"import resource, runpy; resource.setrlimit(resource.{name}, ({soft}, {hard}))"
    return sys.executable, "-c", f"{script}; runpy.run_module('workbench', run_name='__main__')"


def form(files, **fields):
    parts = [(f'name="{name}"', value.encode()) for name, value in fields.items()]
    parts += [(f'name="files"; filename="{name}"', content) for name, content in files.items()]
    start = "--between\r\nContent-Disposition: form-data; {}\r\n\r\n"
    pieces = [
        piece for about, data in parts for piece in (start.format(about).encode(), data, b"\r\n")
    ]
    return [*pieces, b"--between--\r\n"]


def post(server, token, path, pieces, length=None, content_type="text/plain", chunked=False):
    """Sends everything before it reads the reply, as most clients do. `length` may promise more."""
    headers = {"Content-Type": content_type}
    if not chunked:
        headers["Content-Length"] = length or sum(map(len, pieces))
    if token:
        headers["Authorization"] = f"Bearer {token}"
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
        connection.request("POST", path, iter(pieces), headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


@on_linux
def test_an_upload_of_many_large_files_needs_few_open_files(cli, serve, invite, tmp_path):
    cli("init")
    server = serve(program=under_limit("RLIMIT_NOFILE", 256, 256))
    # Each is just too large for werkzeug to keep in memory.
    files = {f"{number}.txt": b"%04d" % number * 130_000 for number in range(300)}
    sent = form(files, kind="documents", request_id="1")
    assert post(server, invite("boss", "coordinator"), "/upload", sent, content_type=FORM)[0] == 303
    staged = {path.name: path for path in tmp_path.rglob("*.txt")}
    assert staged.keys() == files.keys()
    assert all(staged[name].read_bytes() == content for name, content in files.items())


@on_linux
@pytest.mark.parametrize(("hard_limit", "idle"), [(None, 600), (256, 150)])
def test_idle_connections_keep_nobody_out(cli, serve, invite, hard_limit, idle):
    cli("init")
    server = serve(program=under_limit("RLIMIT_NOFILE", 256, hard_limit))
    with ExitStack() as stack:
        for number in range(idle):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            if number % 2:
                connection.sendall(b"GET / HTTP/1.1\r\n")
        assert server.call(invite("ann"), "/api/next")[0] == 200


@pytest.mark.parametrize(
    ("role", "path", "length", "status"),
    [
        (None, "/api/runs", 500_000_000, 401),
        ("assessor", "/api/runs", 500_000_000, 403),
        ("assessor", "/api/judgments", 1_000_001, 413),
        ("team", "/api/runs", MAX_UPLOAD + 1, 413),
    ],
)
@pytest.mark.parametrize("content_type", ["text/plain", FORM])
def test_a_body_is_refused_in_json_before_it_is_sent(
    cli, serve, invite, role, path, length, status, content_type
):
    cli("init")
    reply = post(serve(), role and invite("ann", role), path, [], length, content_type)
    assert reply[0] == status
    assert ("at most" in json.loads(reply[1])["error"]) == (status == 413)


@on_linux
def test_a_strangers_body_never_reaches_the_disk(cli, serve):
    cli("init")
    server = serve()

    def bytes_written():
        return int(
            re.search(r"wchar: (\d+)", Path(f"/proc/{server.process.pid}/io").read_text())[1]
        )

    before = bytes_written()
    for chunked in (False, True):
        assert post(server, None, "/api/runs", [b"x" * 1_000_000] * 20, chunked=chunked)[0] == 401
    assert bytes_written() - before < 1_000_000


def test_a_large_run_may_be_sent_in_chunks(cli, serve, invite):
    cli("init")
    lines = b"".join(b"t%d Q0 d%d 1 %d mine\n" % (n // 1000, n, n) for n in range(100_000))
    pieces = [lines[start : start + 50_000] for start in range(0, len(lines), 50_000)]
    assert post(serve(), invite("lab", "team"), "/api/runs", pieces, chunked=True)[0] == 201


@on_linux
def test_a_full_disk_gives_a_team_503(cli, serve, invite):
    cli("init")
    token, server = invite("lab", "team"), serve(program=under_limit("RLIMIT_FSIZE", 900_000))
    # Waitress holds the first in memory, and would store the second.
    for size in (1_000_000, 5_000_000):
        for path in ("/api/runs", "/team"):
            status, text = post(server, token, path, form({"run": b"x" * size}), content_type=FORM)
            assert status == 503 and "space" in text, (size, path)
    assert post(server, token, "/api/runs", [b"t1 Q0 d1 1 1 mine\n"])[0] == 201
