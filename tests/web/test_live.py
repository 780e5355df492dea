"""The live view: its routes, and then its page."""

import socket
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from portrait_style.web import intake, live
from portrait_style.web.server import listen

JOB = {"photo": {"file": "photo"}, "style": "oil"}
# A camera that shows whatever picture the test last gave it.
CAMERA = """() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 200 });
    window.sight = new Image();
    window.streams = [];
    setInterval(() => canvas.getContext("2d").drawImage(sight, 0, 0), 30);
    navigator.mediaDevices.getUserMedia = async () => streams[streams.push(canvas.captureStream()) - 1];
}"""


def key(number=0):
    return {"X-Visit": str(number) * 32}


def jpeg(rgb, size=(160, 200)):
    Image.fromarray(rgb).resize(size).save(file := BytesIO(), "jpeg", quality=92)
    return file.getvalue()


@pytest.fixture
def begin(client):
    return lambda number=0, **job: client.post("/page/live", json=JOB | job, headers=key(number))


@pytest.fixture
def send(client):
    return lambda frame, number=0, **headers: client.post(
        intake.FRAME_PATH, content=frame, headers=key(number) | headers
    )


@pytest.mark.parametrize(
    ("job", "shape"),
    [
        ({"settings": {"size": 16384, "faces": [3]}}, (200, 160, 3)),
        ({"style": "mint", "settings": {"engine": "gan", "background": "clear"}}, (512, 512, 4)),
    ],
)
def test_frames_are_painted_from_the_first_face_on(job, shape, begin, send, photo):
    assert begin(**job).status_code == 200
    nobody = send(jpeg(np.full_like(photo, 120)))
    assert (nobody.status_code, nobody.headers["X-Faces"]) == (204, "0")
    for _ in range(2):
        painted = send(jpeg(photo))
        assert (painted.headers["X-Faces"], painted.headers["Cache-Control"]) == ("1", "no-store")
        assert np.array(Image.open(BytesIO(painted.content))).shape == shape
    assert send(jpeg(np.zeros_like(photo))).headers["X-Faces"] == "0"


def test_bad_frames_and_other_sites_are_refused(begin, send, photo):
    begin()
    assert send(b"no picture").json()["detail"].startswith("The camera's frame: ")
    assert "limit of 1280 pixels" in send(jpeg(photo, (1281, 8))).json()["detail"]
    assert send(bytes(intake.MOST_FRAME_BYTES + 1)).status_code == 413
    assert send(jpeg(photo), origin="http://example.com").status_code == 403
    assert send(jpeg(photo), 1).status_code == live.NOT_BEGUN
    assert begin(settings={"networks": "folder"}).status_code == 422
    assert send(jpeg(photo)).status_code == 200


def test_views_are_few_and_end_with_their_page_or_when_idle(client, begin, send, monkeypatch):
    most = live.MOST_VIEWS
    assert [begin(number).status_code for number in (*range(most + 1), 0)] == [200] * most + [429, 200]
    for number, path in enumerate(("/page/live", "/page/visit")):
        client.delete(path, headers=key(number))
        assert send(b"", number).status_code == live.NOT_BEGUN
    assert send(b"", 2).status_code == 422
    monkeypatch.setattr(live, "IDLE_SECONDS", -1)
    begin()
    assert send(b"", 2).status_code == live.NOT_BEGUN


def test_an_answer_does_not_wait_for_the_last_packet_to_be_acknowledged():
    with (
        listen("127.0.0.1", 0, None) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_page_says_that_the_camera_is_refused_and_can_try_again(studio):
    studio.choose("Live")
    assert "does not let this page use the camera" in studio.text("#failure")
    studio.page.context.grant_permissions(["camera"])
    studio.click("Try again")
    assert studio.text("#failure").startswith("No face in sight")  # The make-believe camera shows a test card.


def test_the_page_paints_in_both_engines_one_frame_at_a_time_and_gives_the_camera_back(studio, photo):
    page, unanswered = studio.page, [0]
    for event, change in (("request", 1), ("response", -1)):
        page.on(event, lambda one, by=change: one.url.endswith("/frame") and unanswered.append(unanswered[-1] + by))
    studio.evaluate(CAMERA)
    show = "(bytes) => { sight.src = 'data:image/jpeg;base64,' + btoa(String.fromCharCode(...bytes)) }"
    studio.evaluate(show, list(jpeg(photo)))
    studio.choose("Live")
    expect(page.locator(".live canvas")).to_have_js_property("width", 160)
    studio.choose("Anime")
    expect(page.locator(".live canvas")).to_have_js_property("width", 512)
    assert studio.text("#failure") == ""
    studio.evaluate(show, list(jpeg(np.zeros_like(photo))))
    expect(page.locator("#failure")).to_contain_text("No face in sight")
    assert max(unanswered) == 1
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        studio.choose("Before and after")
    assert studio.evaluate("() => streams.map((stream) => stream.active)") == [False]
