import socket

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from portrait_style.web.guard import MOST_MESSAGE_BYTES, Guard, is_loopback

JOIN = "/gradio_api/queue/join"


def guarded(password=None):
    """A client of an app in this process that would answer anything."""
    app = FastAPI()
    app.middleware("http")(Guard(password))
    app.api_route("/{path:path}", methods=["GET", "POST"])(lambda: "answered")
    return TestClient(app, "http://localhost:7860")


def test_the_page_is_let_in_and_held_to_its_own_server():
    response = guarded().post(JOIN, json={"data": ["oil", 0.5, None]}, headers={"origin": "http://localhost:7860"})
    assert response.json() == "answered"
    assert response.headers["content-security-policy"].startswith("default-src 'self'")


@pytest.mark.parametrize(
    ("path", "request_", "status"),
    [
        ("/", {"headers": {"host": "elsewhere.invalid"}}, 403),
        ("/", {"headers": {"origin": "http://elsewhere.invalid"}}, 403),
        ("/gradio_api/file=photo.png", {}, 404),
        ("/?deep_link=1", {}, 404),
        ("/visits/key/uploads/photo", {"content": iter([b"of no stated length"])}, 411),
        ("/visits/key/regions/labels", {"content": bytes(MOST_MESSAGE_BYTES + 1)}, 413),
        (JOIN, {"json": {"data": [{"path": "photo.png", "meta": {"_type": "gradio.FileData"}}]}}, 400),
        (JOIN, {"content": b"{"}, 400),
    ],
)
def test_refusals(path, request_, status):
    assert guarded().post(path, **request_).status_code == status


def test_a_password_is_needed_for_everything_and_opens_any_host_name():
    client = guarded("sésame:1")
    for path in ("/", "/theme.css", "/visits/key/download"):
        assert client.get(path).status_code == 401
        assert client.get(path, auth=("me", "sésame")).status_code == 401
        assert client.get(path, headers={"authorization": "Basic A"}).status_code == 401
        assert client.get(path, auth=("anyone", "sésame:1"), headers={"host": "studio.invalid"}).json() == "answered"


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
