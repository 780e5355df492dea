import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import save_file
from torchvision.models.vgg import cfgs, make_layers

from portrait_style.datasets.faces import LabelledFace, write_faces
from portrait_style.networks.backbones import MOBILENET, VGG
from portrait_style.networks.whitening import FULL_WIDTHS, WhiteningPair
from portrait_style.styles import builtin_styles


@pytest.fixture(scope="session")
def data(tmp_path_factory, portrait):
    """A tiny training set of each kind, and untrained stand-ins for the downloaded networks."""
    root = tmp_path_factory.mktemp("data")
    for folder in ("photos", "anime", "traced", "networks"):
        (root / folder).mkdir()
    faces = []
    for index in range(3):
        path = root / "photos" / f"{index}.jpg"
        Image.fromarray((portrait.rgb * (1 - 0.2 * index)).astype(np.uint8)).save(path)
        Image.fromarray(portrait.labels).save(path.with_suffix(".png"))
        landmarks = portrait.faces[0].landmarks if index else None
        faces.append(LabelledFace(path, portrait.faces[0].anchors, landmarks, traits=[index / 2] * 6))
    Image.fromarray(portrait.rgb).save(root / "traced" / "a.png")
    Image.fromarray((255 - 255 * portrait.lines).astype(np.uint8)).save(root / "traced" / "a-sketch.png")
    write_faces(root / "faces.csv", faces)
    for style in [style for style in builtin_styles().values() if style.engine == "gan"][:3]:
        Image.fromarray(np.load(style.path)["picture"]).save(root / "anime" / f"{style.name}.png")
    torch.manual_seed(0)
    for name, network in (
        (MOBILENET, timm.create_model(MOBILENET)),
        (VGG, torch.nn.ModuleDict({"features": make_layers(cfgs["D"])[:16]})),
        ("wct_relu3_1", WhiteningPair(FULL_WIDTHS[:3])),
    ):
        save_file(network.state_dict(), root / "networks" / f"{name}.safetensors")
    return root
