import struct
import sys
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, PngImagePlugin

from portrait_style.errors import InputError, MissingExtraError
from portrait_style.images import decoding, read_picture
from portrait_style.images.pillow_settings import at_least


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


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".avif", ".webp", ".gif"])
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


def test_a_vast_gif_is_refused_before_it_takes_memory():
    vast = struct.pack("<HH", 65535, 65535)
    clearing_frame = b"!\xf9\4\x08\0\0\0\0" + b",\0\0\0\0" + vast + b"\0\2\0;"
    with pytest.raises(InputError, match="photo: over the limit of 256 megapixels"):
        read_picture(b"GIF89a" + vast + b"\0\0\0" + clearing_frame)


def test_a_setting_returns_to_its_value_whichever_block_ends_last(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    first, second = (at_least(Image, "MAX_IMAGE_PIXELS", value) for value in (None, 20))
    first.__enter__()
    with second:
        assert Image.MAX_IMAGE_PIXELS is None
        first.__exit__(None, None, None)
        assert Image.MAX_IMAGE_PIXELS == 20
    assert Image.MAX_IMAGE_PIXELS == 10


@pytest.mark.parametrize("kind", ["xmp", "text", "profile"])
def test_a_png_may_have_megabytes_of_metadata_up_to_the_limit(tmp_path, rgb, monkeypatch, kind):
    info, words = PngImagePlugin.PngInfo(), "ancestor " * 400_000
    if kind != "profile":
        (info.add_itxt if kind == "xmp" else info.add_text)("XML:com.adobe.xmp", words, zip=True)
    Image.fromarray(rgb).save(tmp_path / "a.png", pnginfo=info, icc_profile=words.encode() * (kind == "profile"))
    before = PngImagePlugin.MAX_TEXT_CHUNK
    assert_array_equal(read_picture(tmp_path / "a.png").rgb, rgb)
    assert before == PngImagePlugin.MAX_TEXT_CHUNK
    monkeypatch.setattr(decoding, "MAX_METADATA_BYTES", 2_000_000)
    with pytest.raises(InputError, match=r"a\.png: its metadata is over the limit of 2 MB"):
        read_picture(tmp_path / "a.png")


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}], ids=str)
def test_a_jpeg_may_lack_its_end_marker_but_no_picture_data(mode, options):
    file, noise = BytesIO(), np.random.default_rng(0).integers(0, 256, (16, 32, 3), np.uint8)
    Image.fromarray(noise).convert(mode).save(file, "JPEG", quality=50, dpi=(300, 300), **options)
    jpeg, whole = file.getvalue(), read_picture(file)
    for cut in (jpeg[:-2], jpeg[:-1], Image.open(BytesIO(jpeg[:-2]))):
        assert_array_equal(read_picture(cut).rgb, whole.rgb)
        assert read_picture(cut).dpi == (300, 300)
    for length in range(jpeg.index(b"\xff\xda"), len(jpeg) - 3):
        with pytest.raises(InputError, match="truncated"):
            read_picture(jpeg[:length])


@pytest.mark.parametrize("layout", [{}, {"tile": (16, 16)}, {"byteorder": ">"}, {"compression": "zlib"}], ids=str)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("model", ["rgb", "rgba", "cmyk"])
def test_a_tiff_may_have_separate_planes(tmp_path, rgb, model, dtype, layout):
    planes = [*np.moveaxis(rgb, 2, 0), *([] if model == "rgb" else [np.full_like(rgb[..., 0], 255)])]
    planes = (255 - np.array(planes) if model == "cmyk" else np.array(planes)).astype(dtype)
    tifffile.imwrite(
        tmp_path / "a.tif",
        planes if dtype == np.uint8 else planes * 256 + 128,
        photometric="separated" if model == "cmyk" else "rgb",
        planarconfig="separate",
        **layout,
    )
    with Image.open(tmp_path / "a.tif") as image:
        for source in (tmp_path / "a.tif", image, image):
            assert_array_equal(read_picture(source).rgb, rgb)
