import sys

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from portrait_style.errors import InputError, MissingExtraError
from portrait_style.images import read_picture


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.jpg", "no such file"),
        ("text.jpg/a.jpg", "no such file"),
        ("folder", "is a folder"),
        ("empty.jpg", "file is empty"),
        ("text.jpg", "not a picture"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, name, cause):
    (tmp_path / "folder").mkdir()
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("<html>Not found</html>")
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_picture(tmp_path / name)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".avif", ".gif", ".bmp", ".heic"])
def test_a_truncated_file_is_refused(tmp_path, suffix, share):
    path = tmp_path / f"a{suffix}"
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))
    (pillow_heif.from_pillow(image) if suffix == ".heic" else image).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(InputError, match=f"a{suffix}: .*truncated"):
        read_picture(path)


def test_heic_without_the_extra_names_it(tmp_path, rgb, monkeypatch):
    pillow_heif.from_pillow(Image.fromarray(rgb)).save(tmp_path / "a.jpg")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(MissingExtraError, match=r"a\.jpg.*portrait-style\[heif\]"):
        read_picture(tmp_path / "a.jpg")


def test_too_many_pixels_are_refused_from_the_header(raw_png):
    with pytest.raises(InputError, match=r"60000×50000 .* 256 megapixels"):
        read_picture(raw_png((60_000, 50_000), 8, 2, []))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".avif"])
def test_pillows_own_limit_is_neither_applied_nor_changed(tmp_path, rgb, monkeypatch, suffix):
    Image.fromarray(rgb).save(tmp_path / f"a{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_picture(tmp_path / f"a{suffix}").rgb.shape == rgb.shape
    assert Image.MAX_IMAGE_PIXELS == 10


def test_the_preview_in_a_raw_file_is_not_taken_for_the_photo(tmp_path, rgb):
    Image.fromarray(rgb).save(tmp_path / "a.dng", "TIFF", tiffinfo={254: 1})
    with pytest.raises(InputError, match="camera raw"):
        read_picture(tmp_path / "a.dng")


@pytest.mark.parametrize("format_name", ["GIF", "PNG", "WEBP", "TIFF", "MPO"])
def test_the_first_frame_is_read(tmp_path, format_name):
    first, second = (Image.new("RGB", (8, 8), colour) for colour in ("white", "black"))
    first.save(tmp_path / "a", format_name, save_all=True, append_images=[second])
    assert read_picture(tmp_path / "a").rgb.min() > 250
