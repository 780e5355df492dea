import json
import shutil

import numpy as np
import onnx
import pytest

from portrait_style.errors import InputError
from portrait_style.onnx_files import read_model
from portrait_style.runtime import SHIPPED_WEIGHTS, load_network, shipped_weights

UPSCALER = shipped_weights("upscaler")


def overwrite(path, share, filling=b"\xff" * 4096):
    with path.open("r+b") as file:
        file.seek(int(path.stat().st_size * share))
        file.write(filling)


@pytest.fixture
def split(tmp_path):
    """The weights with their tensors in a second file."""
    options = {"location": "tensors.bin", "size_threshold": 0, "convert_attribute": True}
    onnx.save(onnx.load(UPSCALER), tmp_path / "split.onnx", save_as_external_data=True, **options)
    return tmp_path / "split.onnx"


@pytest.mark.parametrize("path", sorted(SHIPPED_WEIGHTS.glob("*.onnx")), ids=lambda path: path.stem)
def test_shipped_weights_pass_when_whole_and_not_with_one_bit_changed(path, tmp_path):
    content = bytearray(path.read_bytes())
    assert read_model(path) == content
    content[len(content) // 2] ^= 1
    (tmp_path / "a.onnx").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.onnx: damaged"):
        read_model(tmp_path / "a.onnx")


@pytest.mark.parametrize("filling", [b"\xff" * 4096, bytes(4096)], ids=["ones", "zeros"])
@pytest.mark.parametrize("share", [0, 0.02, 0.3, 0.6, 0.9, 0.99])
def test_overwritten_weights_are_refused_by_name(tmp_path, share, filling):
    overwrite(shutil.copy(UPSCALER, tmp_path / "a.onnx"), share, filling)
    with pytest.raises(InputError, match=r"a\.onnx: damaged"):
        load_network("upscaler", tmp_path / "a.onnx")


def test_external_data_is_found_from_another_folder(split):
    assert split.stat().st_size < UPSCALER.stat().st_size / 2
    pictures = np.random.default_rng(0).random((1, 3, 128, 128), np.float32)
    assert np.array_equal(load_network("upscaler", split)(pictures), load_network("upscaler")(pictures))


def test_damaged_short_and_missing_external_data_are_refused(split):
    data = split.with_name("tensors.bin")
    for harm, cause in [
        (lambda: overwrite(data, 0.5), "damaged"),
        (lambda: data.write_bytes(b"short"), r"tensors\.bin is cut short"),
        (data.unlink, r"tensors\.bin: No such file"),
    ]:
        harm()
        with pytest.raises(InputError, match=rf"split\.onnx: .*{cause}"):
            load_network("upscaler", split)


def test_external_data_must_lie_in_the_weights_folder(split):
    inner = split.parent / "inner/split.onnx"
    inner.parent.mkdir()
    inner.write_bytes(split.read_bytes().replace(b"tensors.bin", b"../sors.bin"))
    split.with_name("tensors.bin").rename(split.with_name("sors.bin"))
    with pytest.raises(InputError, match="outside its folder"):
        load_network("upscaler", inner)


def test_weights_that_were_edited_on_purpose_open_under_a_fingerprint_of_their_own(tmp_path):
    model = onnx.load(UPSCALER)
    model.graph.name = "edited"
    [entry] = model.metadata_props
    entry.value = json.dumps(json.loads(entry.value) | {"fingerprint": "mine"})
    onnx.save(model, tmp_path / "a.onnx")
    assert load_network("upscaler", tmp_path / "a.onnx").description["fingerprint"] == "mine"
