from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from portrait_style.errors import InputError
from portrait_style.images import read_picture

# How a camera stores an upright scene under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a),
    7: lambda a: a[::-1, ::-1].swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def save(image, path, **options):
    if path.suffix == ".heic":
        pillow_heif.from_pillow(image).save(path, quality=95, **options)
    else:
        image.save(path, **options)
    return path


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".avif", ".heic"])
def test_every_orientation_comes_upright(tmp_path, rgb, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = save(Image.fromarray(STORED[orientation](rgb)), tmp_path / f"a{suffix}", exif=exif.tobytes())
    assert_allclose(read_picture(path).rgb, rgb, atol=12)
    if suffix != ".heic":
        with Image.open(path) as image:
            for _ in range(2):
                assert_allclose(read_picture(image).rgb, rgb, atol=12)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_the_dpi_turns_with_the_picture(tmp_path, rgb, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = save(Image.fromarray(rgb), tmp_path / f"a{suffix}", exif=exif, dpi=(300, 150))
    assert read_picture(path).dpi == pytest.approx((150, 300), abs=0.02)


def test_broken_metadata_does_not_cost_the_picture(tmp_path, rgb):
    path = save(Image.fromarray(rgb), tmp_path / "a.png", exif=b"Exif\0\0nonsense", icc_profile=b"junk", dpi=(0, 0))
    picture = read_picture(path)
    assert_array_equal(picture.rgb, rgb)
    assert picture.dpi is None


@pytest.mark.parametrize("name", ["a.JPG", "no extension", "写真 [1] (копия).webp"])
def test_the_name_does_not_matter(tmp_path, rgb, name):
    picture = read_picture(str(save(Image.fromarray(rgb), tmp_path / name, format="PNG")))
    assert_array_equal(picture.rgb, rgb)
    assert (picture.name, picture.alpha) == (str(tmp_path / name), None)


@pytest.mark.parametrize("suffix", [".png", ".webp", ".tif", ".avif", ".heic"])
def test_alpha_is_read(tmp_path, rgb, alpha, suffix):
    picture = read_picture(save(Image.fromarray(np.dstack([rgb, alpha])), tmp_path / f"a{suffix}"))
    assert_allclose(picture.alpha, alpha, atol=4)
    assert_allclose(picture.rgb[:, 20:], rgb[:, 20:], atol=12)


@pytest.mark.parametrize(("hidden_alpha", "most_change"), [(0, 0), (1, 4)])
def test_hidden_colours_do_not_leak(rgb, alpha, hidden_alpha, most_change):
    hidden = alpha == 0
    alpha[hidden] = hidden_alpha
    junk = np.where(hidden[..., None], np.random.default_rng(0).integers(0, 256, rgb.shape, np.uint8), rgb)
    clean, dirty = (read_picture(np.dstack([colours, alpha])) for colours in (rgb, junk))
    assert_allclose(dirty.rgb, clean.rgb, atol=most_change)
    assert_array_equal(dirty.rgb[~hidden], rgb[~hidden])


@pytest.mark.parametrize(
    "form",
    [
        lambda a: a,
        lambda a: a.astype(np.uint16) * 257,
        lambda a: (a.astype(np.uint16) * 257).astype(">u2"),
        lambda a: a / 255,
        lambda a: (a / 255).astype(np.float16),
        np.asfortranarray,
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.broadcast_to(a, a.shape),
    ],
)
def test_arrays_of_every_form_give_the_same_new_pixels(rgb, alpha, form):
    grey = rgb[..., :1]
    for given, expected in [(rgb, rgb), (grey, grey.repeat(3, 2)), (grey[..., 0], grey.repeat(3, 2))]:
        array = form(given)
        pixels = read_picture(array).rgb
        assert_array_equal(pixels, expected, strict=True)
        assert pixels.flags.c_contiguous and pixels.flags.writeable and not np.shares_memory(pixels, array)
    assert_array_equal(read_picture(form(np.dstack([rgb, alpha]))).alpha, alpha, strict=True)


@pytest.mark.parametrize("shape", [(1, 1, 3), (1500, 1001, 3), (2, 1_100_000, 3)])
def test_any_size_is_copied_whole(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert np.array_equal(read_picture(pixels).rgb, pixels)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros((8, 8, 3), np.int64), "int64"),
        (np.zeros((8, 8), bool), "bool"),
        (np.full((8, 8, 3), 200.0), "0 to 1.*200"),
        (np.full((8, 8, 3), -1.0), "0 to 1.*-1"),
        (np.full((8, 8, 3), np.nan), "NaN"),
        (np.zeros((3, 8, 8), np.uint8), r"\(3, 8, 8\)"),
        (np.zeros((8, 8, 2), np.uint8), r"\(8, 8, 2\)"),
        (np.zeros((1, 8, 8, 3), np.uint8), r"\(1, 8, 8, 3\)"),
        (np.zeros(8, np.uint8), r"\(8,\)"),
        (np.zeros((0, 8, 3), np.uint8), "empty"),
        (Image.new("RGB", (0, 0)), "empty"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), "256 megapixels"),
        (None, "NoneType"),
        ("", "path is empty"),
    ],
)
def test_anything_else_is_named_in_the_error(source, cause):
    with pytest.raises(InputError, match=f"^exemplar: .*{cause}"):
        read_picture(source, "exemplar")


def test_a_picture_is_returned_as_it_is(rgb):
    picture = read_picture(rgb)
    assert read_picture(picture) is picture


def test_threads_can_share_an_unloaded_image(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (600, 600, 3), np.uint8)
    with Image.open(save(Image.fromarray(pixels), tmp_path / "a.png")) as image, ThreadPoolExecutor(8) as pool:
        assert all(np.array_equal(picture.rgb, pixels) for picture in pool.map(read_picture, [image] * 8))
