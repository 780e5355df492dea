import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageCms, PngImagePlugin

from portrait_style.errors import InputError, OutputError
from portrait_style.images import read_labels, read_picture, write_labels

# Grey lies halfway between black and white, so a soft edge between those passes through it.
PALETTE = np.uint8([[0, 0, 0], [255, 255, 255], [130, 130, 130], [240, 0, 0], [0, 130, 40], [0, 110, 200]])


@pytest.fixture
def labels():
    labels = np.zeros((60, 80), np.uint8)
    labels[10:50, 10:40], labels[20:40, 50:70], labels[50:, 50:], labels[:8, 60:] = 1, 3, 4, 2
    return labels


def test_a_written_map_is_indexed_versioned_and_read_back(tmp_path, labels):
    write_labels(tmp_path / "a.png", labels.astype(np.int64), PALETTE)
    with Image.open(tmp_path / "a.png") as image:
        assert (image.mode, image.info["portrait-style labels"]) == ("P", "1")
        assert_array_equal(image, labels)
    for source in (tmp_path / "a.png", read_picture(tmp_path / "a.png")):
        assert_array_equal(read_labels(source, PALETTE), labels, strict=True)


def test_every_way_of_saving_it_again(tmp_path, labels, profiles):
    colours, grey = Image.fromarray(PALETTE[labels]), Image.fromarray(labels)
    exif = Image.Exif()
    exif[0x0112] = 6
    profile = profiles["Adobe RGB"]
    (tmp_path / "adobe.icc").write_bytes(profile)
    colours.save(tmp_path / "rgb.png")
    colours.convert("RGBA").save(tmp_path / "rgba.png")
    colours.quantize().save(tmp_path / "reordered.png")
    colours.rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    colours.save(tmp_path / "assigned.png", icc_profile=profile)
    converted = ImageCms.profileToProfile(colours, ImageCms.createProfile("sRGB"), str(tmp_path / "adobe.icc"))
    converted.save(tmp_path / "converted.png", icc_profile=profile)
    cv2.imwrite(tmp_path / "deep.png", PALETTE[labels][..., ::-1].astype(np.uint16) * 257)
    grey.save(tmp_path / "indices.png")
    grey.convert("RGB").save(tmp_path / "indices-rgb.png", icc_profile=profile)
    Image.fromarray(labels.astype(np.uint16)).save(tmp_path / "indices-deep.png")
    Image.fromarray(labels.astype(np.uint16) * 257).save(tmp_path / "indices-scaled.png")
    for path in tmp_path.glob("*.png"):
        assert_array_equal(read_labels(path, PALETTE), labels, err_msg=path.name, strict=True)


@pytest.mark.parametrize("form", [lambda a: a.astype(np.int64), lambda a: a.astype(float), lambda a: a[..., None]])
def test_index_arrays(labels, form):
    assert_array_equal(read_labels(form(labels), PALETTE), labels, strict=True)


@pytest.mark.parametrize("sigma", [0.6, 1.5, 2.5])
def test_soft_edges_bring_in_no_third_region(labels, sigma):
    labels[labels == 2] = 0
    read = read_labels(cv2.GaussianBlur(PALETTE[labels], (0, 0), sigma), PALETTE)
    assert set(np.unique(read)) == set(np.unique(labels))
    assert (read == labels).mean() > 0.99


def test_a_jpeg_of_it(tmp_path, labels):
    Image.fromarray(PALETTE[labels]).save(tmp_path / "a.jpg", quality=85)
    assert (read_labels(tmp_path / "a.jpg", PALETTE) == labels).mean() > 0.99


def test_a_colour_picked_by_eye_a_hairline_and_an_erased_area(labels):
    edited = np.dstack([PALETTE[labels], np.full_like(labels, 255)])
    edited[15:25, 15:25, :3], labels[15:25, 15:25] = (20, 120, 220), 5
    edited[45, 12:38, :3], labels[45, 12:38] = PALETTE[2], 2
    edited[30:40, 15:25, 3], labels[30:40, 15:25] = 0, 0
    assert_array_equal(read_labels(edited, PALETTE), labels)


def test_a_foreign_colour_is_named_with_its_place(labels):
    edited = PALETTE[labels]
    edited[15:25, 15:25] = (255, 0, 255)
    with pytest.raises(InputError, match="#ff00ff at x=16, y=16"):
        read_labels(edited, PALETTE)


def test_a_photo_is_refused_even_on_black(rgb):
    for photo in (rgb, np.pad(rgb, ((40, 40), (40, 40), (0, 0))), rgb[..., :1].repeat(3, 2)):
        with pytest.raises(InputError, match="label map: not a label map"):
            read_labels(photo, PALETTE)


@pytest.mark.parametrize("values", [[[0, 6]], [[-1, 0]], [[0.5, 1]], [[np.nan, 1]]])
def test_numbers_that_are_no_labels_are_refused(tmp_path, values):
    with pytest.raises(InputError, match="from 0 to 5"):
        read_labels(np.array(values), PALETTE)
    with pytest.raises(InputError, match="from 0 to 5"):
        write_labels(tmp_path / "a.png", np.array(values), PALETTE)


def test_a_newer_format_is_refused(tmp_path, labels):
    text = PngImagePlugin.PngInfo()
    text.add_text("portrait-style labels", "2")
    Image.fromarray(labels).save(tmp_path / "a.png", pnginfo=text)
    with pytest.raises(InputError, match="format 2"):
        read_labels(tmp_path / "a.png", PALETTE)


def test_only_png_is_written(tmp_path, labels):
    with pytest.raises(OutputError, match=r"must be a \.png"):
        write_labels(tmp_path / "a.jpg", labels, PALETTE)
