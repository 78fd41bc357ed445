"""Behind a real nginx, with TLS and a path prefix, configured as the manual says."""

import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.paths import ROOT

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = pytest.mark.skipif(
    not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl"
)

FRAME = """
daemon off; master_process off; pid nginx.pid; error_log error.log info; events {}
http {
    access_log access.log;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    %s
}"""
FAILING_SIGN_IN = """
from workbench.campaign.contents import people
from workbench.cli import main
def fail(store, token):
    raise RuntimeError(f"cannot look up {token}")
people.with_token = fail
main()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def documented_server(port, upstream_port):
    manual = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
    text = re.search(r"```nginx\n(.*?)```", manual, re.S)[1]
    for written, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/example.org/": "",
        "example.org": "localhost",
        "127.0.0.1:8000": f"127.0.0.1:{upstream_port}",
    }.items():
        assert written in text
        text = text.replace(written, here)
    return text


@pytest.fixture
def proxied(pooled, serve, write):
    """`proxied()` serves a campaign behind nginx. Its `logs()` are nginx's and the server's."""
    started = []

    def start(**options):
        pooled()
        port = free_port()
        url = f"https://localhost:{port}/judging"
        server = serve("serve", "--url", url, **options)
        certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        files = "-subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
        subprocess.run(f"openssl {certificate} {files}".split(), check=True, capture_output=True)
        write("nginx.conf", FRAME % documented_server(port, server.port))
        started.append(
            subprocess.Popen([NGINX, "-p", Path.cwd(), "-c", "nginx.conf", "-e", "error.log"])
        )
        while not Path("nginx.pid").exists():
            assert started[0].poll() is None, Path("error.log").read_text()
            time.sleep(0.02)

        def logs():
            started[0].terminate()
            started[0].wait()
            return Path("access.log").read_text() + Path("error.log").read_text() + server.output()

        return SimpleNamespace(url=url, server=server, logs=logs)

    yield start
    for nginx in started:
        nginx.terminate()
        nginx.wait()


def test_a_campaign_runs_behind_it(proxied, cli, visit, exported):
    site = proxied()
    _, row = cli("invite boss --role coordinator --format tsv").stdout.splitlines()
    link, token = row.split("\t")[2:]
    assert link == f"{site.url}/invitation/{token}"
    page = visit(site, token, ignore_https_errors=True)
    assert page.url == f"{site.url}/"
    (cookie,) = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/judging")

    page.goto(f"{site.url}/judge")
    expect(page.get_by_text(re.compile(r"Text of t\d-d\d")).first).to_be_visible()
    with page.expect_response(f"{site.url}/api/judgments*"):
        page.keyboard.press("1")
    page.goto(f"{site.url}/releases")
    page.get_by_label("Name", exact=True).fill("first")
    page.get_by_role("button", name="Freeze").click()
    expect(page.get_by_role("heading", name="Release first")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download qrels").click()
    ((topic, document),) = exported()
    assert Path(download.value.path()).read_text() == f"{topic} 0 {document} 1\n"

    assert page.request.get(f"{site.url}/", headers={"Host": "other.example"}).status == 400
    logs = site.logs()
    assert "/judging/static/style.css" in logs and '" 404 ' not in logs
    assert token not in logs


def test_no_token_is_logged_while_the_server_is_down(proxied, invite, visit):
    site, token = proxied(), invite("ann")
    site.server.kill()
    page = visit(site, token, ignore_https_errors=True)
    expect(page.get_by_text("502 Bad Gateway")).to_be_visible()
    page.evaluate("fetch('/judging/icon')")  # as a browser fetches an icon, from that page
    logs = site.logs()
    assert "GET /judging/icon" in logs and "connect() failed" in logs
    assert token not in logs


def test_no_token_is_logged_when_a_view_raises(proxied, invite, visit):
    site, token = proxied(program=(sys.executable, "-c", FAILING_SIGN_IN)), invite("ann")
    page = visit(site, token, ignore_https_errors=True)
    expect(page.get_by_role("alert")).to_be_visible()
    page.goto(f"{site.url}/invitation/{token}/mistyped")
    logs = site.logs()
    assert "cannot look up TOKEN" in logs and "/judging/static/style.css" in logs
    assert token not in logs
    site.server.kill()
    site.server.log.write_text("")  # its traceback was meant
