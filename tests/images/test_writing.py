import resource
import zlib
from io import BytesIO

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms

from portrait_style.errors import OutputError
from portrait_style.images import (
    OUTPUT_SUFFIXES,
    Picture,
    check_picture_output,
    read_picture,
    to_pil,
    write_picture,
)
from portrait_style.images.png import png_pieces


@pytest.mark.parametrize("suffix", [*sorted(OUTPUT_SUFFIXES), ".PNG"])
def test_pixels_and_dpi_survive_and_camera_data_does_not(tmp_path, rgb, suffix):
    exif = Image.Exif()
    exif.update({0x010F: "SecretCamera", 0x8825: {1: "N", 2: (51.0, 30.0, 0.0)}})
    Image.fromarray(rgb).save(tmp_path / "in.png", exif=exif, dpi=(300, 150))
    path = tmp_path / f"out{suffix}"
    with Image.open(tmp_path / "in.png") as photo:
        write_picture(path, photo)
    picture = read_picture(path)
    assert_allclose(picture.rgb, rgb, atol=6)
    assert picture.dpi == pytest.approx((300, 150), abs=0.02)
    assert b"SecretCamera" not in path.read_bytes()
    with Image.open(path) as image:
        assert image.format == Image.registered_extensions()[suffix.lower()]
        assert 0x8825 not in image.getexif()


@pytest.mark.parametrize("suffix", [".png", ".webp", ".tif", ".avif"])
def test_alpha_survives(tmp_path, rgb, alpha, suffix):
    write_picture(tmp_path / f"a{suffix}", Picture(rgb, alpha))
    assert_allclose(read_picture(tmp_path / f"a{suffix}").alpha, alpha, atol=2 if suffix == ".avif" else 0)


@pytest.mark.parametrize("suffix", [".jpg", ".bmp"])
def test_a_format_without_alpha_gets_the_picture_on_white(tmp_path, rgb, alpha, suffix):
    write_picture(tmp_path / f"a{suffix}", Picture(rgb, alpha))
    assert_allclose(read_picture(tmp_path / f"a{suffix}").rgb, 255 - (255 - rgb) * (alpha[..., None] / 255), atol=4)


def test_a_png_holds_exactly_the_pil_image(tmp_path, rgb, alpha):
    image = to_pil(Picture(rgb, alpha, (300, 300)))
    assert image.info == {"dpi": (300, 300)}
    write_picture(tmp_path / "a.png", image)
    with Image.open(tmp_path / "a.png") as written:
        assert_array_equal(written, np.dstack([rgb, alpha]))


@pytest.mark.parametrize(
    ("name", "cause"), [("a.xyz", r"\.xyz.*\.png"), ("a", "no extension"), ("b/a.png", "no folder")]
)
def test_a_bad_output_is_refused_before_the_work(tmp_path, name, cause):
    with pytest.raises(OutputError, match=cause):
        check_picture_output(tmp_path / name)


@pytest.mark.parametrize(("suffix", "longest", "instead"), [(".webp", 16383, ".png"), (".png", 1_000_000, ".tif")])
def test_a_picture_too_wide_for_its_format_is_refused(tmp_path, suffix, longest, instead):
    write_picture(tmp_path / f"a{suffix}", Image.new("RGB", (longest, 1)))
    with pytest.raises(OutputError, match=f"{longest} pixels a side.*write a {instead}"):
        write_picture(tmp_path / f"a{suffix}", Image.new("RGB", (longest + 1, 1)))
    write_picture(tmp_path / f"a{instead}", Image.new("RGB", (longest + 1, 1)))


@pytest.mark.parametrize("suffix", sorted(OUTPUT_SUFFIXES))
def test_running_out_of_room_at_the_last_bytes_leaves_nothing(tmp_path, rgb, suffix):
    path = tmp_path / f"a{suffix}"
    write_picture(path, Picture(rgb))
    size = path.stat().st_size
    path.unlink()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size - 5, limits[1]))
    try:
        with pytest.raises(OutputError, match="cannot be written"):
            write_picture(path, Picture(rgb))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", sorted(OUTPUT_SUFFIXES - {".bmp"}))
def test_a_file_says_that_it_is_srgb_and_not_when_it_was_made(tmp_path, rgb, suffix):
    write_picture(tmp_path / f"a{suffix}", Picture(rgb))
    with Image.open(tmp_path / f"a{suffix}") as image:
        if suffix == ".png":
            assert image.info["srgb"] == 0
        else:
            profile = ImageCms.ImageCmsProfile(BytesIO(image.info["icc_profile"])).profile
            assert "sRGB" in profile.profile_description
            assert image.info["icc_profile"][24:26] == (2000).to_bytes(2)


@pytest.mark.parametrize("dpi", [1.5, 300, 10_000])
@pytest.mark.parametrize("suffix", sorted(OUTPUT_SUFFIXES))
def test_any_dpi_that_can_be_set_is_stored(tmp_path, rgb, suffix, dpi):
    write_picture(tmp_path / f"a{suffix}", Picture(rgb, dpi=(dpi, dpi)))
    assert read_picture(tmp_path / f"a{suffix}").dpi == pytest.approx((dpi, dpi), abs=0.5)


@pytest.mark.parametrize("clear", [False, True])
def test_a_png_of_many_strips_is_exact_at_any_thread_count(tmp_path, monkeypatch, clear):
    monkeypatch.setattr("portrait_style.filters.STRIP_PIXELS", 100)
    pixels = np.random.default_rng(0).integers(0, 4, (101, 33, 3 + clear), np.uint8) * np.uint8(85)
    picture = Picture(pixels[..., :3].copy(), pixels[..., 3].copy() if clear else None)
    for threads in (1, 3):
        write_picture(tmp_path / f"{threads}.png", picture, threads=threads)
    assert (tmp_path / "1.png").read_bytes() == (tmp_path / "3.png").read_bytes()
    with Image.open(tmp_path / "1.png") as written:
        assert_array_equal(written, pixels)
    # libpng tests the checksum of each chunk, and zlib that of the stream.
    assert_array_equal(cv2.imread(str(tmp_path / "1.png"))[..., ::-1], picture.rgb)
    assert zlib.decompress(b"".join(piece[8:-4] for piece in png_pieces(picture) if piece[4:8] == b"IDAT"))
