import tempfile
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
from fastapi.testclient import TestClient
from PIL import Image

import portrait_style as ps
from portrait_style.images import read_picture
from portrait_style.styles import builtin_styles
from portrait_style.web.server import build_app
from portrait_style.web.visit import Visits

LIMIT = 1_000_000
STROKE = {"region": 4, "width": 0.1, "points": [[0.5, 0.9]]}


@pytest.fixture(scope="module")
def visits():
    return Visits()


@pytest.fixture(scope="module")
def client(visits):
    return TestClient(build_app(visits, LIMIT), "http://127.0.0.1")


@pytest.fixture
def key(visits):
    return visits.begin()


def upload(client, key, slot, name, content):
    return client.put(f"/visits/{key}/uploads/{slot}", params={"name": name}, content=content)


def encoded(image, kind="PNG"):
    file = BytesIO()
    image.save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "HEIF"])
def test_an_upload_is_read_as_the_api_reads_it_and_then_removed(
    kind, client, visits, key, photo, tmp_path, monkeypatch
):
    path, scratch = tmp_path / "photo", tmp_path / "scratch"
    if kind == "HEIF":
        pillow_heif.from_pillow(Image.fromarray(photo)).save(path, quality=50)
    else:
        pixels = np.dstack([photo, photo[..., 0] | 128]) if kind == "PNG" else photo[..., 1].astype(np.uint16) * 257
        Image.fromarray(pixels).save(path, kind)
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    assert upload(client, key, "photo", "../photo", path.read_bytes()).json().startswith("data:image/")
    held, wanted = visits[key].photo.whole.picture, read_picture(path)
    assert np.array_equal(held.rgb, wanted.rgb) and np.array_equal(held.alpha, wanted.alpha)
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("slot", "name", "content", "cause"),
    [
        ("photo", "empty.jpg", b"", "empty"),
        ("photo", "wall.png", encoded(Image.new("RGB", (64, 64), "grey")), "no face"),
        ("photo", "large.png", bytes(LIMIT + 1), "upload limit of 1 MB"),
        ("exemplar", "mint.style", builtin_styles()["mint"].path.read_bytes(), "anime style"),
        ("gan", "broken.style", b"PK", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_is_named_and_changes_nothing(slot, name, content, cause, client, visits, key):
    before = visits[key].photo
    complaint = upload(client, key, slot, name, content).json()["detail"]
    assert complaint.startswith(name) and cause in complaint
    assert visits[key].photo is before and not visits[key].own_styles


def test_a_style_file_is_a_style(client, visits, key):
    assert upload(client, key, "gan", "mine.style", builtin_styles()["mint"].path.read_bytes()).is_success
    assert visits[key].style("gan", "own").name == "mine.style"


def test_strokes_can_be_undone_and_saved(client, key):
    address = f"/visits/{key}/regions/labels"

    def brushed():
        return Image.open(BytesIO(client.get(address).content)).getpixel((300, 675))

    original = brushed()
    for region in (ps.Region.HAT, ps.Region.IRIS, ps.Region.NOSE):
        client.post(address, json=STROKE | {"region": region})
    assert not client.post(address, json=STROKE | {"region": 13}).is_success
    assert brushed() == ps.Region.NOSE
    client.delete(address, params={"which": "last"})
    assert brushed() == ps.Region.IRIS
    client.delete(address, params={"which": "all"})
    assert brushed() == original


def test_a_download_belongs_to_its_visit_while_that_lasts(client, visits, key):
    visits[key].download = b"pixels"
    response = client.get(f"/visits/{key}/download")
    assert (response.content, response.headers["cache-control"]) == (b"pixels", "no-store")
    assert client.get(f"/visits/{visits.begin()}/download").status_code == 404
    client.delete(f"/visits/{key}")
    assert "Reload" in client.get(f"/visits/{key}/download").json()["detail"]


def test_no_file_is_served_or_stored_by_gradio(client, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    for route in ("gradio_api/file=", "static/", "assets/", "static/" + "..%2F" * 12):
        response = client.get(f"/{route}{tmp_path}/private.txt")
        assert response.is_client_error and response.text != "private"
    assert client.post("/gradio_api/upload", files={"files": b"data"}).status_code == 404
