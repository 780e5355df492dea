import gzip
import os
from io import BytesIO

import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from portrait_style.errors import InputError
from portrait_style.images import read_picture


@pytest.fixture
def file(tmp_path, rgb):
    Image.fromarray(rgb).save(tmp_path / "a.tif", compression="tiff_lzw")
    return tmp_path / "a.tif"


@pytest.mark.parametrize("form", [bytes, bytearray, memoryview, BytesIO])
def test_a_file_s_bytes_are_read_as_the_file_is(file, rgb, form):
    assert_array_equal(read_picture(form(file.read_bytes())).rgb, rgb)


def test_an_open_file_keeps_its_name_stays_open_and_can_be_read_again(file, rgb):
    with file.open("rb") as opened:
        for _ in range(2):
            picture = read_picture(opened)
            assert_array_equal(picture.rgb, rgb)
    assert picture.name == str(file)


def test_a_pipe_and_a_compressed_file_are_read(file, rgb):
    reading, writing = os.pipe()
    os.write(writing, file.read_bytes())
    os.close(writing)
    file.write_bytes(gzip.compress(file.read_bytes()))
    with os.fdopen(reading, "rb") as pipe, gzip.open(file) as compressed:
        assert_array_equal(read_picture(pipe).rgb, rgb)
        assert_array_equal(read_picture(compressed).rgb, rgb)


@pytest.mark.parametrize(("mode", "encoding"), [("r", "utf-8"), ("r", "latin-1"), ("ab", None)])
def test_a_file_in_the_wrong_mode_or_closed_is_named(file, mode, encoding):
    with file.open(mode, encoding=encoding) as opened, pytest.raises(InputError, match=r"a\.tif: .*(binary|be read)"):
        read_picture(opened)
    with pytest.raises(InputError, match=r"a\.tif: .*closed"):
        read_picture(opened)


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"a.jpg", "not a picture")])
def test_other_bytes_are_refused(content, cause):
    with pytest.raises(InputError, match=f"^photo: .*{cause}"):
        read_picture(content)
