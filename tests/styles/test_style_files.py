import json
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.gan.engine import open_generator
from portrait_style.gan.tracing import with_its_lines
from portrait_style.images import Picture, encode_png
from portrait_style.models import Models
from portrait_style.runtime import SHIPPED_WEIGHTS
from portrait_style.styles import files


def write_version_one(path, engine, picture, fingerprint="", version=1, **arrays):
    """As the first release wrote them, apart from today's writer."""
    with path.open("wb") as file:
        about = json.dumps({"format": version, "engine": engine, "fingerprint": fingerprint})
        np.savez(file, about=about, picture=picture, **arrays)
    return path


@pytest.mark.parametrize("engine", ["exemplar", "gan"])
def test_a_saved_style_paints_as_its_picture_does(engine, portrait, command, tmp_path):
    picture, saved = ps.builtin_styles()["watercolour"].path, tmp_path / "mine.style"
    assert command("save-style", picture, "--engine", engine, "-o", saved)[0] == 0
    assert ps.stylize(portrait, saved, engine) == ps.stylize(portrait, picture, engine)
    status, _, said = command("save-style", picture, "-o", saved)
    assert (status, "exists" in said) == (1, True)


def test_a_style_of_another_generator_is_encoded_again_from_its_picture(portrait, tmp_path):
    picture = np.load(ps.builtin_styles()["mint"].path)["picture"]
    old = write_version_one(tmp_path / "old.style", "gan", picture, "0" * 16, code=np.zeros(32, np.float32))
    code = ps.Stylizer(old, "gan").engine.prepared_style().prepared["code"]
    assert np.allclose(code, open_generator(None, Models()).file.encode(with_its_lines(picture)))
    small = write_version_one(tmp_path / "small.style", "gan", picture[::2, ::2], "0" * 16)
    assert np.median(np.array(ps.stylize(portrait, small, "gan"))[40:100, 150:350], (0, 1)).argmax() == 1


def test_a_version_one_exemplar_opens(portrait, tmp_path):
    stored = write_version_one(
        tmp_path / "a.style",
        "exemplar",
        portrait.rgb,
        landmarks=portrait.faces[0].landmarks,
        shares=portrait.probabilities,
    )
    assert ps.stylize(portrait, stored) == ps.stylize(portrait, portrait)


def test_the_built_in_codes_belong_to_the_shipped_generator():
    anime = [style for style in ps.builtin_styles().values() if style.engine == "gan"]
    assert len(anime) >= 8
    assert {files.read_style(style.path, style.name).fingerprint for style in anime} == {
        open_generator(None, Models()).file.fingerprint
    }


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "needs a newer"),
        ({"landmarks": np.full((68, 2), np.nan, np.float32)}, "landmarks"),
        ({"landmarks": np.full((68, 2), 1e9, np.float32)}, "do not fit"),
        ({"labels": np.full((9, 9), 200, np.uint8)}, "do not fit"),
        ({"shares": np.zeros((0, 4, 6), np.float32)}, "shares"),
        ({"shares": np.array([print], object)}, "damaged"),
    ],
)
def test_a_strangers_file_is_checked(photo, tmp_path, changes, message):
    with pytest.raises(ps.InputError, match=rf"a\.style.*{message}"):
        ps.Stylizer(write_version_one(tmp_path / "a.style", "exemplar", photo, **changes))


def test_a_file_that_unpacks_too_far_is_refused(photo, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    with pytest.raises(ps.InputError, match="limit"):
        ps.Stylizer(write_version_one(tmp_path / "a.style", "exemplar", photo))


def test_the_weights_fit_their_allowance():
    assert sum(file.stat().st_size for file in SHIPPED_WEIGHTS.iterdir()) < 40_000_000


@pytest.mark.parametrize(("engine", "name"), [("exemplar", "oil"), ("gan", "mint")])
def test_photos_and_styles_may_be_bytes_or_open_files(engine, name, photo):
    png, path = encode_png(Picture(photo[:220:2, 50:240:2].copy())), ps.builtin_styles()[name].path
    wanted = ps.stylize(Image.open(BytesIO(png)), name, engine)
    with path.open("rb") as style:
        assert ps.stylize(png, style, engine) == wanted
    assert ps.stylize(BytesIO(png), path.read_bytes(), engine) == wanted
