import pytest
import torch

from portrait_style.errors import InputError
from portrait_style.networks.architecture import ABLATIONS, PRESETS, choose_architecture
from portrait_style.networks.discriminator import DoubleBranchDiscriminator
from portrait_style.networks.generator import Generator
from portrait_style.networks.generator_files import read_released
from portrait_style.networks.inker import Inker


def released_shapes():
    """The weights of the authors' checkpoint, written out apart from the importer's own table."""
    shapes = {}
    for encoder in ("enc_content", "enc_class_model_com"):
        sizes = [(64, 3, 7, 7), (128, 64, 4, 4), (256, 128, 4, 4), (512, 256, 4, 4)]
        shapes |= {f"{encoder}.model.{index}.conv": size for index, size in enumerate(sizes)}
    shapes |= {
        "enc_class_model_com.para_model.0.conv": (512, 512, 4, 4),
        "enc_class_model_com.para_model.2": (64, 512, 1, 1),
    }
    shapes |= {f"mlp_com.model.{i}.fc": size for i, size in enumerate([(256, 64), (256, 256), (2944, 256)])}
    for a in (0, 1):
        for b in (0, 1):
            shapes[f"enc_content.model.4.model.{a}.model.{b}.conv"] = (512, 512, 3, 3)
            shapes[f"dec.AdaSILNBlock_{a + 1}.conv{b + 1}"] = (512, 512, 3, 3)
            shapes[f"dec.AdaSILNBlock_{a + 1}.norm{b + 1}.conv1x1"] = (512, 1024, 1, 1)
    for block, width in (("model_1", 256), ("model_2", 128), ("model", 64)):
        shapes[f"dec.{block}.1.conv"] = (width, 2 * width, 5, 5)
        shapes[f"dec.{block}.1.norm.conv1x1"] = (width, 2 * width, 1, 1)
        shapes[f"dec.{block}.2.conv"] = (width, width, 5, 5) if width > 64 else (3, 64, 7, 7)
    return shapes | {"dec.adaptive_norm_1.conv1x1": (256, 512, 1, 1), "dec.adaptive_norm_2.conv1x1": (128, 256, 1, 1)}


@pytest.fixture(scope="module")
def released():
    """Each tensor is filled with a number of its own."""
    shapes = {f"{layer}.weight": shape for layer, shape in released_shapes().items()}
    shapes |= {
        f"{layer}.bias": shape[:1] for layer, shape in released_shapes().items() if "dec.ada" not in layer.lower()
    }
    return {key: torch.tensor(float(index)).expand(shape) for index, (key, shape) in enumerate(shapes.items())}


def test_the_paper_preset_has_the_published_size():
    with torch.device("meta"):
        generator = Generator(PRESETS["paper"])
    assert sum(parameter.numel() for parameter in generator.parameters()) == 38_261_379
    assert len(generator.state_dict()) == 62


def test_every_released_tensor_lands_in_a_place_of_its_own(released, tmp_path):
    torch.save({"gen": {}, "gen_test": released}, tmp_path / "a.pt")
    generator = read_released(tmp_path / "a.pt")
    assert sorted(tensor.max().item() for tensor in generator.state_dict().values()) == list(range(62))
    assert generator.asc[1].first_norm.mix.weight.max() == released["dec.AdaSILNBlock_2.norm1.conv1x1.weight"].max()
    assert generator.content.second[0].bias.max() == released["enc_content.model.4.model.0.model.1.conv.bias"].max()


def test_a_checkpoint_that_lacks_a_tensor_is_refused(released, tmp_path):
    torch.save({"gen_test": dict(list(released.items())[1:])}, tmp_path / "a.pt")
    with pytest.raises(InputError, match=r"a\.pt.*does not fit"):
        read_released(tmp_path / "a.pt")


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Planted:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"gen_test": Planted()}, tmp_path / "a.pt")
    with pytest.raises(InputError, match="more than named tensors"):
        read_released(tmp_path / "a.pt")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("ablation", [name for name in ABLATIONS if name != "one-branch"])
def test_each_ablation_changes_the_generator_and_still_follows_both_inputs(preset, ablation):
    shape = PRESETS[preset]
    faces, references = torch.rand(2, shape.inputs, 128, 128), torch.rand(2, shape.reference_inputs, 128, 128)
    references[0] *= 0.3
    outputs = []
    for chosen in (None, ablation):
        torch.manual_seed(0)
        generator = (Inker if shape.inks else Generator)(choose_architecture(preset, chosen, 0.06)).requires_grad_(
            False
        )
        outputs.append(generator(faces, references))
    assert outputs[1].shape == (2, 3, 128, 128)
    for other in (outputs[0], generator(faces.flip(0), references), generator(faces, references.flip(0))):
        assert not torch.allclose(other, outputs[1], atol=1e-5)


def test_the_discriminators_branches_share_only_the_shallow_layers():
    discriminator, pictures = DoubleBranchDiscriminator(width=1 / 16), torch.rand(1, 3, 128, 128)
    photo, anime = discriminator({"photo": pictures, "anime": pictures}).values()
    assert [level.shape[1:] for level in photo.features] == [(8, 64, 64), (16, 32, 32), (64, 8, 8)]
    assert torch.allclose(photo.features[1], anime.features[1], atol=1e-5)
    assert not torch.allclose(photo.features[2], anime.features[2], atol=1e-3)
    # As in the authors' code, scale 3 is what the last convolution reads.
    assert torch.allclose(discriminator.scores["photo"][-1](photo.features[2]), photo.scores, atol=1e-5)
