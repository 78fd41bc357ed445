"""The host check, cookies and the options of `serve`."""

import socket

import pytest

from workbench.campaign.contents import edit_settings


@pytest.fixture
def public_at(cli, open_store, app):
    def configure_url(url):
        cli("init")
        edit_settings.change(open_store(), public_url=url)
        return app().test_client()

    return configure_url


@pytest.mark.parametrize(
    ("url", "host", "status"),
    [
        ("", "localhost:8000", 200),
        ("", "[::1]:8000", 200),
        ("", "other.example", 400),
        ("", "localhost.other.example", 400),
        ("", "", 400),
        ("https://Judging.Example.org/x", "judging.example.org", 200),
        ("https://example.org:8443", "example.org:8443", 200),
        ("https://example.org", "www.example.org", 400),
        ("http://[2001:db8::1]:8000", "[2001:db8::1]:8000", 200),
        ("https://bücher.example", "xn--bcher-kva.example", 200),
    ],
)
def test_only_our_own_names_are_answered(public_at, url, host, status):
    http = public_at(url)
    for path in ("/", "/static/style.css"):
        with http.get(path, environ_overrides={"HTTP_HOST": host}) as reply:
            assert reply.status_code == status


@pytest.mark.parametrize(
    ("origin", "status"),
    [("https://example.org", 303), ("http://example.org", 403), ("null", 403)],
)
def test_a_post_must_come_from_the_public_origin(public_at, origin, status):
    http = public_at("https://Example.org:443/judging")
    assert http.post("/sign-out", headers={"Origin": origin}).status_code == status


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_lasts_and_is_guarded(public_at, invite, scheme):
    http = public_at(f"{scheme}://example.org/judging")
    cookie = http.get(f"/invitation/{invite('ann')}").headers["Set-Cookie"]
    for attribute in ("HttpOnly", "SameSite=Lax", "Path=/judging", "Expires="):
        assert attribute in cookie
    assert ("Secure" in cookie) == (scheme == "https")


def test_a_network_needs_a_public_url(cli):
    cli("init")
    assert "--url" in cli("serve --host 0.0.0.0", fails=True).stderr


def test_a_busy_port_is_named(cli):
    cli("init")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = cli(f"serve --port {port}", fails=True).stderr
    assert f"port {port}" in said and "--port" in said


def test_a_prefix_may_be_in_any_script(cli, serve, invite):
    cli("init")
    token, server = invite("ann"), serve("serve", "--url", "http://localhost/평가")
    assert server.call(token, "/%ED%8F%89%EA%B0%80/api/next")[0] == 200
    assert "/invitation/" not in server.output()
