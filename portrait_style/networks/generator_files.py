"""Writes a generator as a weights file, and reads the authors' released checkpoint."""

import dataclasses
from pathlib import Path
from typing import Any

import torch

from portrait_style.errors import InputError
from portrait_style.networks.architecture import PRESETS, SIZE
from portrait_style.networks.backbones import load_tensors, read_torch_file
from portrait_style.networks.export import export_network
from portrait_style.networks.generator import ExportedGenerator, Generator
from portrait_style.networks.inker import ExportedInker, Inker


def export_generator(generator: Generator | Inker, path: Path, **facts: Any) -> None:
    shape = generator.shape
    exported = ExportedInker(shape) if shape.inks else ExportedGenerator(shape)
    exported.load_state_dict(generator.state_dict())
    examples = [
        (torch.rand(2, shape.inputs, SIZE, SIZE), (0, 2, 3) if shape.inks else (0,)),
        (torch.rand(2, shape.code), (0,)),
        (torch.rand(3, shape.reference_inputs, SIZE, SIZE), (0,)),
    ]
    export_network(exported, examples, path, "gan", architecture=dataclasses.asdict(shape), **facts)


def released_layer_names() -> dict[str, str]:
    """Each layer of ours, and its name in the released checkpoint."""
    names = {
        "style.down.4": "enc_class_model_com.para_model.0.conv",
        "style.code": "enc_class_model_com.para_model.2",
        "last.first": "dec.model.1.conv",
        "last.first_norm.mix": "dec.model.1.norm.conv1x1",
        "to_rgb": "dec.model.2.conv",
    }
    for index in range(4):
        names[f"content.down.{index}"] = f"enc_content.model.{index}.conv"
        names[f"style.down.{index}"] = f"enc_class_model_com.model.{index}.conv"
    for index in range(3):
        names[f"mlp.{2 * index}"] = f"mlp_com.model.{index}.fc"
    for block in range(2):
        for index, half in enumerate(("first", "second")):
            names[f"content.{half}.{block}"] = f"enc_content.model.4.model.{block}.model.{index}.conv"
            names[f"asc.{block}.{half}"] = f"dec.AdaSILNBlock_{block + 1}.conv{index + 1}"
            names[f"asc.{block}.{half}_norm.mix"] = f"dec.AdaSILNBlock_{block + 1}.norm{index + 1}.conv1x1"
            names[f"fst.{block}.{half}"] = f"dec.model_{block + 1}.{index + 1}.conv"
        names[f"fst.{block}.first_norm.mix"] = f"dec.model_{block + 1}.1.norm.conv1x1"
        names[f"fst.{block}.second_norm.mix"] = f"dec.adaptive_norm_{block + 1}.conv1x1"
    return names


def read_released(path: Path) -> Generator:
    """The averaged generator in the authors' checkpoint."""
    released = read_torch_file(path).get("gen_test")
    if not isinstance(released, dict):
        raise InputError(f"{path}: not an AniGAN checkpoint: it has no gen_test")
    ours = {theirs: name for name, theirs in released_layer_names().items()}
    tensors = {}
    for key, tensor in released.items():
        layer, _, kind = str(key).rpartition(".")
        if layer not in ours or not isinstance(tensor, torch.Tensor):
            raise InputError(f"{path}: not the released AniGAN generator: it has {key}")
        # Their 1×1 convolution on a single pixel is our linear layer.
        tensors[f"{ours[layer]}.{kind}"] = tensor.squeeze() if ours[layer] == "style.code" else tensor
    generator = Generator(PRESETS["paper"])
    load_tensors(generator, tensors, path)
    return generator
