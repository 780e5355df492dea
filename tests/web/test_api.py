"""The HTTP API, as a service calls it."""

import base64
import json
import tempfile
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.images import encode_labels
from portrait_style.parsing.points import encode_points
from portrait_style.parsing.regions import PALETTE
from portrait_style.web.fields import FIELDS, PLAIN_FIELDS, fields_of

MINT = ps.builtin_styles()["mint"].path.read_bytes()


def png(pixels):
    file = BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def pixels(response):
    assert response.status_code == 200, response.text
    return np.array(Image.open(BytesIO(response.content)))


@pytest.fixture
def stylize(client, photo_file):
    return lambda files=None, **fields: client.post(
        "/api/stylize", data=fields, files={"photo": ("phone.jpg", photo_file.read_bytes())} | (files or {})
    )


@pytest.mark.parametrize(
    ("style", "settings"),
    [
        ("sketch", {"strength": 0.3, "seed": 2, "size": 160, "background": "clear", "faces": [0], "threads": 1}),
        ("mint", {"engine": "gan", "skin": "reference", "blend_with": "raven", "blend": 0.25}),
    ],
)
def test_the_pixels_are_those_of_the_python_api(style, settings, stylize, photo_file):
    response = stylize(style=style, **settings)
    assert (response.headers["content-type"], response.headers["cache-control"]) == ("image/png", "no-store")
    assert np.array_equal(pixels(response), ps.stylize(photo_file, style, **settings))


def test_files_for_the_style_and_the_corrections_are_used_and_not_kept(
    stylize, photo, portrait, photo_file, tmp_path, monkeypatch
):
    labels, mask = portrait.labels.copy(), np.zeros_like(photo)
    labels[300:], mask[:80] = ps.Region.HAIR, 255
    faces = [ps.Face(portrait.faces[0].landmarks + 2)]
    files = {
        "style": png(photo[:, ::-1]),
        "labels": encode_labels(labels, PALETTE),
        "points": encode_points(faces),
        "retakes": png(mask),
    }
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    response = stylize(files, size=100, guide_weights='{"tone": 3}', **{"region_styles.hair": "sketch"})
    assert not list(scratch.iterdir())
    corrections = {"labels": labels, "points": faces[0].landmarks, "retakes": [mask]}
    settings = {"size": 100, "guide_weights": {"tone": 3}, "region_styles": {"hair": "sketch"}}
    assert np.array_equal(pixels(response), ps.stylize(photo_file, files["style"], **corrections, **settings))


def test_a_builtin_style_brings_its_engine_and_a_format_can_be_chosen(stylize):
    named, sent = stylize(style="mint", format="tif"), stylize({"style": ("mine.style", MINT)}, engine="gan")
    assert named.headers["content-type"] == "image/tiff"
    assert np.array_equal(pixels(named), pixels(sent))


def test_a_note_calls_a_style_by_its_uploaded_name(stylize):
    response = stylize({"style": ("toile é.png", png(np.array(Image.linear_gradient("L"))))}, size=64)
    assert json.loads(response.headers["x-notes"])[0].startswith("toile é.png: no face")


@pytest.mark.parametrize(
    ("files", "fields", "cause"),
    [
        ({}, {"style": ""}, "style is missing"),
        ({}, {"style": "oyl"}, "did you mean oil?"),
        ({}, {"strenght": "1"}, "did you mean strength?"),
        ({}, {"strength": "much"}, "strength must be a number, not 'much'"),
        ({}, {"strength": "nan"}, "strength must be a number from 0 to 1"),
        ({}, {"seed": ["1", "2"]}, "seed is given 2 times"),
        ({}, {"guide_weights": "tone"}, "a JSON object"),
        ({}, {"faces": "3"}, "phone.jpg: has no face 3"),
        ({}, {"format": "gif"}, "unknown format"),
        ({}, {"skin": "reference"}, "a setting of the gan engine"),
        ({"seed": b"1"}, {}, "seed must be text"),
        ({"photo": ("empty.jpg", b"")}, {}, "empty.jpg: the file is empty"),
        ({"photo": ("../notes.txt", b"words")}, {}, "notes.txt: not a picture"),
        ({"photo": ("wall.png", png(np.zeros((64, 64), np.uint8)))}, {}, "wall.png: no face found"),
        ({"points": ("mine.json", b"[")}, {}, "mine.json: not a JSON file"),
        ({"style": ("mine.style", MINT)}, {"style": ""}, "mine.style is an anime style: use it with engine=gan"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_its_cause(files, fields, cause, stylize):
    response = stylize(files, **{"style": "oil"} | fields)
    assert response.status_code == 422 and cause in response.json()["detail"]


def test_a_body_that_is_no_form_is_explained(client):
    assert "multipart/form-data" in client.post("/api/stylize", json={"style": "oil"}).json()["detail"]
    broken = client.post("/api/parse", content=b"words", headers={"content-type": "multipart/form-data"})
    assert broken.status_code == 400


@pytest.mark.parametrize(
    "name", ["style", "labels", "points", "region_styles.hair", *sorted(FIELDS.keys() - PLAIN_FIELDS)]
)
def test_no_field_names_a_path(name, stylize, photo_file):
    """Whether the file exists makes no difference, so nothing has looked for it."""
    present = stylize(**{"style": "oil", name: str(photo_file)})
    absent = stylize(**{"style": "oil", name: f"{photo_file}x"})
    assert present.status_code == 422 and present.text == absent.text.replace("jpgx", "jpg")


@pytest.mark.parametrize("name", ["weights", "vgg", "networks"])
def test_nor_can_weights_be_uploaded(name, stylize):
    assert "cannot be set over HTTP" in stylize({name: b"bytes"}, style="oil").json()["detail"]


def test_a_new_setting_is_let_in_only_by_its_type():
    @dataclass
    class Later:
        share: Annotated[float | None, ""] = None
        frame: Annotated[str, "Text with a list of choices."] = "face"
        folder: Annotated[str, ""] = ""
        file: Annotated[Path | None, ""] = None
        either: Annotated[int | str, ""] = 0
        several: Annotated[tuple[str, ...], ""] = ()
        anything: Annotated[Any, ""] = None

    assert [name for name, field in fields_of(Later).items() if field.plain] == ["share", "frame"]


def test_parse_gives_the_faces_and_labels(client, pair, pair_file):
    files, parsed = {"photo": pair_file.read_bytes()}, ps.parse(pair)
    answer = client.post("/api/parse", files=files).json()
    labels = np.array(Image.open(BytesIO(base64.b64decode(answer["labels"]))))
    assert (answer["width"], answer["height"], answer["regions"][ps.Region.HAIR]) == (540, 375, "hair")
    assert np.array_equal([face["landmarks"] for face in answer["faces"]], [face.landmarks for face in parsed.faces])
    assert np.array_equal(labels, parsed.labels)
    assert np.array_equal(pixels(client.post("/api/parse", files=files, data={"format": "png"})), labels)


def test_styles_are_listed(client):
    listed = {style["name"]: style["engine"] for style in client.get("/api/styles").json()}
    assert listed == {name: style.engine for name, style in ps.builtin_styles().items()}


def test_the_openapi_file_is_current(client):
    stored = json.loads((Path(__file__).parents[2] / "docs" / "openapi.json").read_text(encoding="utf-8"))
    assert stored == client.get("/openapi.json").json(), "run scripts/write_openapi.py"
