import socket

import pytest
from fastapi.testclient import TestClient

from portrait_style.web.guard import is_loopback
from portrait_style.web.server import build_app


def test_the_page_is_let_in_and_held_to_its_own_server(client):
    response = client.get("/", headers={"origin": "http://127.0.0.1"})
    policy = response.headers["content-security-policy"]
    assert "<title>Portrait Style" in response.text
    assert policy.startswith("default-src 'self';") and "unsafe" not in policy


@pytest.mark.parametrize(
    ("path", "headers", "status", "kind"),
    [
        ("/", {"host": "elsewhere.invalid"}, 403, "text/html"),
        ("/api/styles", {"origin": "http://elsewhere.invalid"}, 403, "application/json"),
        ("/api/styles", {"host": "elsewhere.invalid", "accept": "text/html"}, 403, "text/html"),
        ("/docs", {}, 404, "text/html"),
        ("/static/..%2Fserver.py", {}, 404, "text/html"),
        ("/page/thumbnails/README.md", {}, 404, "application/json"),
    ],
)
def test_a_refused_person_gets_a_page_and_a_program_json(path, headers, status, kind, client):
    response = client.get(path, headers=headers)
    assert (response.status_code, response.headers["content-type"].partition(";")[0]) == (status, kind)


def test_a_password_is_needed_for_everything_and_opens_any_host_name():
    client = TestClient(build_app(1000, "sésame:1"), "http://localhost:7860")
    for path in ("/", "/static/main.js", "/api/styles", "/openapi.json", "/page/catalogue"):
        assert client.get(path).status_code == 401
        assert client.get(path, auth=("me", "sésame")).status_code == 401
        assert client.get(path, headers={"authorization": "Basic A"}).status_code == 401
        assert client.get(path, auth=("anyone", "sésame:1"), headers={"host": "studio.invalid"}).is_success
    assert "<p>The studio needs its password" in client.get("/").text


def test_what_counts_as_loopback():
    assert all(map(is_loopback, ["127.0.0.1", "::1", "localhost"]))
    assert not any(map(is_loopback, ["0.0.0.0", "::", "", "localhost.invalid"]))


def test_serve_refuses_another_address_without_a_password(command, monkeypatch):
    monkeypatch.delenv("PORTRAIT_STYLE_PASSWORD", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    status, _, complaint = command("serve", "--host", "0.0.0.0")
    assert status == 2 and "--password" in complaint


def test_serve_explains_a_busy_port(command):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        status, _, complaint = command("serve", "--port", busy.getsockname()[1])
    assert status == 2 and "another --port" in complaint
