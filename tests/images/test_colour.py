import struct

import numpy as np
import pillow_heif
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms

from portrait_style.images import read_picture
from portrait_style.images.profiles import ADOBE_RGB, DISPLAY_P3


def linear(rgb):
    values = rgb / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def in_display_p3(rgb):
    light = linear(rgb) @ np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]]).T
    return Image.fromarray(np.rint(255 * (1.055 * light ** (1 / 2.4) - 0.055)).astype(np.uint8))


def in_adobe_rgb(rgb):
    light = linear(rgb) @ np.array([[0.7152, 0.2848, 0], [0, 1, 0], [0, 0.0412, 0.9588]]).T
    return Image.fromarray(np.rint(255 * light ** (1 / 2.2)).astype(np.uint8))


def lookup_profile(space, channels, lightness):
    """A printer's profile that maps the corners of its ink cube to neutral Lab colours."""
    ramp = bytes(range(256))
    corners = b"".join(bytes([value, 128, 128]) for value in lightness)
    matrix = struct.pack(">9i", *(np.eye(3, dtype=int).ravel() << 16))
    table = struct.pack(">4s4x3Bx", b"mft1", channels, 3, 2) + matrix + ramp * channels + corners + ramp * 3
    header = struct.pack(">I4xI4s4s4s12x4s88x", 144 + len(table), 0x02100000, b"prtr", space, b"Lab ", b"acsp")
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp", ".jpg", ".avif"])
@pytest.mark.parametrize(("convert", "space"), [(in_display_p3, "Display P3"), (in_adobe_rgb, "Adobe RGB")])
def test_wide_gamuts_become_srgb(tmp_path, rgb, profiles, convert, space, suffix):
    path = tmp_path / f"a{suffix}"
    options = {} if suffix == ".tif" else {"quality": 100, "lossless": True, "subsampling": "4:4:4"}
    convert(rgb).save(path, icc_profile=profiles[space], **options)
    assert np.abs(np.asarray(convert(rgb), int) - rgb).mean() > 3
    assert np.abs(read_picture(path).rgb.astype(int) - rgb).mean() < 1


def test_a_cameras_adobe_rgb_is_known_without_a_profile(tmp_path, rgb):
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    in_adobe_rgb(rgb).save(tmp_path / "a.jpg", exif=exif, quality=100, subsampling=0)
    assert np.abs(read_picture(tmp_path / "a.jpg").rgb.astype(int) - rgb).mean() < 1


def test_a_phones_display_p3_is_known_without_a_profile(tmp_path, rgb):
    codes = {"color_primaries": 12, "transfer_characteristics": 13, "matrix_coefficients": 6, "full_range_flag": 1}
    pillow_heif.from_pillow(in_display_p3(rgb)).save(tmp_path / "a.heic", quality=-1, chroma=444, **codes)
    assert np.abs(read_picture(tmp_path / "a.heic").rgb.astype(int) - rgb).mean() < 1


@pytest.mark.parametrize(("name", "space"), [("Display P3", DISPLAY_P3), ("Adobe RGB", ADOBE_RGB)])
def test_a_named_space_is_converted_as_its_profile_would_be(profiles, name, space):
    colours = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    image = Image.fromarray(colours)
    image.info["icc_profile"] = profiles[name]
    assert_allclose(space.to_srgb(colours), read_picture(image).rgb, atol=2)


def test_an_srgb_profile_changes_nothing(rgb):
    image = Image.fromarray(rgb)
    image.info["icc_profile"] = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert_array_equal(read_picture(image).rgb, rgb)


def test_a_cmyk_profile_is_applied(tmp_path):
    # On this press one full ink prints L* = 50, which is sRGB 119.
    profile = lookup_profile(b"CMYK", 4, [255] + [128] * 14 + [0])
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(tmp_path / "a.jpg", icc_profile=profile)
    assert_allclose(read_picture(tmp_path / "a.jpg").rgb, 119, atol=3)


@pytest.mark.parametrize(("mode", "suffix"), [("CMYK", ".jpg"), ("CMYK", ".tif"), ("LAB", ".tif"), ("YCbCr", ".jpg")])
def test_other_colour_models_become_srgb(tmp_path, rgb, mode, suffix):
    Image.fromarray(rgb).convert(mode).save(tmp_path / f"a{suffix}")
    assert_allclose(read_picture(tmp_path / f"a{suffix}").rgb, rgb, atol=10)


@pytest.mark.parametrize(("dtype", "suffix"), [("<u2", ".png"), ("<u2", ".tif"), (">u2", ".tif"), ("<u2", ".pgm")])
def test_16_bit_grey_keeps_its_tones(tmp_path, rgb, dtype, suffix):
    Image.fromarray((rgb[..., 0].astype(int) * 257).astype(dtype)).save(tmp_path / f"a{suffix}")
    assert_array_equal(read_picture(tmp_path / f"a{suffix}").rgb, rgb[..., :1].repeat(3, 2))


def test_a_16_bit_scan_with_white_as_zero(tmp_path):
    Image.fromarray(np.uint16([[0, 65535]])).save(tmp_path / "a.tif", tiffinfo={262: 0})
    assert read_picture(tmp_path / "a.tif").rgb[0, :, 0].tolist() == [255, 0]


@pytest.mark.parametrize("mode", ["1", "L", "LA", "I", "P", "PA", "RGBX", "RGBa", "HSV"])
def test_every_pillow_mode_is_read(mode):
    pixels = np.uint8([[[0, 0, 0], [255, 255, 255]]])
    assert_array_equal(read_picture(Image.fromarray(pixels).convert(mode)).rgb, pixels)


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "key", "second"),
    [
        (1, 0, b"\x80", b"\0\1", 0),
        (2, 0, b"\x60", b"\0\1", 170),
        (4, 0, b"\x12", b"\0\1", 34),
        (8, 0, b"\1\2", b"\0\1", 2),
        (16, 0, b"\1\5\2\2", b"\1\5", 2),
        (8, 2, b"\1\1\1\2\2\2", b"\0\1" * 3, 2),
        (16, 2, b"\1\5" * 3 + b"\2\2" * 3, b"\1\5" * 3, 2),
        (8, 4, b"\1\0\2\xff", b"", 2),
        (16, 4, b"\1\1\0\0\2\2\xff\xff", b"", 2),
        (16, 6, b"\1" * 6 + b"\0\0" + b"\2" * 6 + b"\xff\xff", b"", 2),
    ],
)
def test_every_form_of_png_transparency(raw_png, depth, colour_type, row, key, second):
    picture = read_picture(raw_png((2, 1), depth, colour_type, [row], key))
    assert picture.alpha.tolist() == [[0, 255]]
    assert picture.rgb.tolist() == [[[255] * 3, [second] * 3]]


@pytest.mark.parametrize(
    ("suffix", "transparency", "expected"),
    [(".png", b"\0\x80", [0, 128]), (".png", 0, [0, 255]), (".gif", 0, [0, 255])],
)
def test_palette_transparency(tmp_path, suffix, transparency, expected):
    image = Image.fromarray(np.uint8([[0, 1]]))
    image.putpalette([1, 2, 3, 40, 50, 60])
    image.save(tmp_path / f"a{suffix}", transparency=transparency)
    picture = read_picture(tmp_path / f"a{suffix}")
    assert picture.alpha.tolist() == [expected]
    assert picture.rgb.tolist() == [[[255, 255, 255], [40, 50, 60]]]
