"""The nodes, called as ComfyUI's executor calls them, in a stand-in for the two modules that they import from it."""

import dataclasses
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal

import portrait_style as ps
from portrait_style.comfyui import NODE_CLASS_MAPPINGS, inputs
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.regions import PALETTE

EXEMPLAR, GAN, PARSE = "PortraitStyleExemplar", "PortraitStyleGan", "PortraitStyleParse"
CONVERSIONS = {"INT": int, "FLOAT": float, "STRING": str, "BOOLEAN": bool}


@pytest.fixture(autouse=True)
def host(monkeypatch, tmp_path):
    folders, state = {}, SimpleNamespace(shares=[], cancelled=False, models=tmp_path / "portrait_style")

    def report(share):
        if state.cancelled:
            raise InterruptedError
        state.shares.append(share)

    folder_paths = SimpleNamespace(
        models_dir=str(tmp_path), add_model_folder_path=folders.__setitem__, get_folder_paths=lambda key: [folders[key]]
    )
    utils = SimpleNamespace(ProgressBar=lambda total: SimpleNamespace(update_absolute=lambda at: report(at / total)))
    for name, module in {"folder_paths": folder_paths, "comfy": SimpleNamespace(), "comfy.utils": utils}.items():
        monkeypatch.setitem(sys.modules, name, module)
    return state


@pytest.fixture(scope="module")
def heads(photo):
    head = shrink(photo[:220, 50:240], 95, 110)
    return np.stack([head, head[:, ::-1]])


def batch(pixels):
    return torch.from_numpy(pixels / np.float32(255))


def levels(tensor):
    return np.rint(tensor.numpy() * 255)


def declared(key):
    types = NODE_CLASS_MAPPINGS[key].INPUT_TYPES()
    return types["required"] | types["optional"]


def widgets(key):
    return {name: entry for name, entry in declared(key).items() if entry[0] not in ("IMAGE", "MASK")}


def execute(key, **given):
    """Every widget is sent, converted to its type; a socket only if it is connected."""
    node = NODE_CLASS_MAPPINGS[key]
    assert given.keys() <= declared(key).keys()
    for name, (kind, options) in widgets(key).items():
        given[name] = CONVERSIONS.get(str(kind), str)(given.get(name, options["default"]))
    with torch.inference_mode():
        outputs = getattr(node(), node.FUNCTION)(**given)
    assert isinstance(outputs, tuple)
    for kind, output in zip(node.RETURN_TYPES, outputs, strict=True):
        assert output.dtype == torch.float32 and 0 <= output.min() <= output.max() <= 1
        assert output.shape[3:] == {"IMAGE": (3,), "MASK": ()}[kind] and output.ndim >= 3
    return outputs


def test_the_manual_s_file_gives_comfyui_its_tables():
    page = (Path(__file__).parents[2] / "docs/comfyui.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], module := {})
    assert module["NODE_CLASS_MAPPINGS"].keys() == module["NODE_DISPLAY_NAME_MAPPINGS"].keys() == {EXEMPLAR, GAN, PARSE}


@pytest.mark.parametrize("key", NODE_CLASS_MAPPINGS)
def test_the_declarations_are_json_and_their_defaults_valid(key):
    node = NODE_CLASS_MAPPINGS[key]
    json.dumps(node.INPUT_TYPES(), allow_nan=False)
    assert len(node.RETURN_TYPES) == len(node.RETURN_NAMES) == len(node.OUTPUT_TOOLTIPS)
    for kind, options in widgets(key).values():
        if isinstance(kind, list):
            assert options["default"] in kind
        elif kind in ("INT", "FLOAT"):
            assert options["min"] <= options["default"] <= options["max"]
        else:
            assert isinstance(options["default"], CONVERSIONS[kind])


def test_every_setting_has_its_place_and_saved_workflows_keep_theirs():
    names = {entry.name for entry in dataclasses.fields(ps.Settings)}
    assert names == {*inputs.WIDGET_ORDER, *inputs.NOT_INPUTS}, "add a new setting at the end of WIDGET_ORDER"
    first = "style preset strength seed frame size faces background"
    saved = {
        EXEMPLAR: f"{first} colours brush guide_weights style_points vgg appearance_layer landmarks networks threads",
        GAN: f"{first} skin blend_with blend weights landmarks networks threads device",
        PARSE: "softness landmarks networks threads device background skin hair",
    }
    for key, order in saved.items():
        assert " ".join(widgets(key)).startswith(order)


def test_a_batch_gets_the_library_s_pixels_and_reports_progress(heads, host):
    images, masks = execute(EXEMPLAR, image=batch(heads), style="sketch")
    assert_array_equal(levels(images), [ps.stylize(head, "sketch") for head in heads])
    assert masks.shape == images.shape[:3] and not masks.any()
    assert 0.5 in host.shares and host.shares[-1] == 1


def test_settings_sockets_and_transparency_reach_the_engine(heads):
    retake = np.zeros(heads.shape[1:3], np.uint8)
    retake[60:] = 255
    plain = {"seed": 2**53 - 1, "strength": 0, "size": 64, "background": "clear"}
    sockets = {"style_image": batch(heads[1:]), "hair_style": batch(255 - heads[:1]), "retake": batch(retake)}
    images, masks = execute(EXEMPLAR, image=batch(heads[:1]), faces="0,", guide_weights=" tone = 2", **sockets, **plain)
    special = {"faces": [0], "guide_weights": {"tone": 2}, "region_styles": {"hair": 255 - heads[0]}}
    wanted = ps.stylize(heads[0], heads[1], retakes=[retake], **plain, **special)
    assert_array_equal(np.dstack([levels(images[0]), levels(1 - masks[0])]), wanted)


def test_one_photo_goes_with_each_style_of_a_batch(heads):
    styles = np.stack([heads[0], heads[0][..., ::-1]])
    images, _ = execute(GAN, image=batch(heads[:1]), style_image=batch(styles), blend_with="mint", size=64)
    assert_array_equal(levels(images), [ps.stylize(heads[0], one, "gan", blend_with="mint", size=64) for one in styles])


def test_half_precision_overshoot_an_empty_mask_and_a_nudged_widget_are_taken(heads):
    images, _ = execute(EXEMPLAR, image=(batch(heads[:1]) * 1.1).half(), retake=torch.zeros(1, 64, 64), strength=-0.95)
    assert images.shape == (1, 110, 95, 3)


def test_parse_gives_masks_and_labels_that_stylize_obeys(heads):
    chosen = {region.name.lower(): region == ps.Region.HAIR for region in ps.Region}
    masks, labels = execute(PARSE, image=batch(heads), **chosen)
    wanted = np.stack([ps.parse(head).labels for head in heads])
    assert_array_equal(masks, wanted == ps.Region.HAIR)
    assert_array_equal(levels(labels), PALETTE[wanted])
    assert masks.any()
    images, _ = execute(EXEMPLAR, image=batch(heads[:1]), labels=labels[:1] * 0, background="keep")
    assert_array_equal(levels(images[0]), heads[0])


def test_only_files_in_the_models_folder_can_be_chosen(heads, host):
    (host.models / "trained").mkdir(parents=True)
    (host.models / "mine.style").write_bytes(ps.builtin_styles()["mint"].path.read_bytes())
    assert declared(GAN)["style"][0][-1] == "mine.style"
    assert declared(GAN)["networks"][0] == ["auto", "trained"]
    images, _ = execute(GAN, image=batch(heads[:1]), style="mine.style", size=64)
    assert_array_equal(levels(images[0]), ps.stylize(heads[0], "mint", "gan", size=64))
    with pytest.raises(ps.SettingError, match="unknown style"):
        execute(GAN, image=batch(heads[:1]), style=host.models / "mine.style")


def test_mistakes_name_their_input(heads):
    with pytest.raises(ps.NoFaceError, match="image 1 of 2: no face"):
        execute(GAN, image=torch.ones(2, 64, 64, 3))
    with pytest.raises(ps.InputError, match="image: a batch of 2 does not go with one of 3"):
        execute(GAN, image=batch(heads), style_image=torch.ones(3, 8, 8, 3))
    with pytest.raises(ps.SettingError, match="faces takes a list"):
        execute(GAN, image=batch(heads), faces="first")


def test_cancelling_stops_the_batch(heads, host):
    host.cancelled = True
    with pytest.raises(InterruptedError):
        execute(EXEMPLAR, image=batch(heads))
