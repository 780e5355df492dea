import datetime

import numpy as np
import pytest
import timm
import torch
from skimage import data
from torch_fidelity import feature_extractor_inceptionv3, metric_fid, metric_kid

from portrait_style.errors import InputError, SettingError
from portrait_style.evaluation.distribution import InceptionFeatures, fid, kid


def samples(count, width, seed, shift=0.0):
    random = np.random.default_rng(seed)
    return random.normal(size=(count, width)) @ random.normal(size=(width, width)) / width**0.5 + shift


@pytest.mark.parametrize(("count", "width"), [(300, 16), (20, 64)])
def test_fid_agrees_with_torch_fidelity(count, width):
    a, b = samples(count, width, 0), samples(count + 7, width, 1, 0.3)
    statistics = [metric_fid.fid_features_to_statistics(torch.from_numpy(x)) for x in (a, b)]
    expected = metric_fid.fid_statistics_to_metric(*statistics, verbose=False)[metric_fid.KEY_METRIC_FID]
    assert fid(a, b) == pytest.approx(expected, rel=1e-6)
    assert fid(a, a) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("count", [2, 1100])
def test_kid_agrees_with_torch_fidelity(count):
    a, b = samples(count, 16, 0), samples(count, 16, 1, 0.3)
    assert kid(a, b) == pytest.approx(metric_kid.kernel_mmd(a, b), rel=1e-9)


def test_kid_is_unbiased_for_unequal_sets():
    values = [kid(*np.split(samples(25, 8, seed), [5])) for seed in range(1000)]
    assert abs(np.mean(values)) < 3 * np.std(values) / len(values) ** 0.5


@pytest.mark.parametrize("measure", [fid, kid])
@pytest.mark.parametrize(
    ("features", "cause"), [(np.ones((1, 4)), "at least 2"), (np.ones((3, 5)), "5"), (np.full((3, 4), np.nan), "NaN")]
)
def test_unusable_features_are_refused(measure, features, cause):
    with pytest.raises(InputError, match=cause):
        measure(np.ones((3, 4)), features)


def test_features_are_timms_and_leave_the_random_state():
    pictures = np.stack([data.astronaut()[:299, :299], data.chelsea()[:299, :299]])
    state = torch.get_rng_state()
    inception = InceptionFeatures()
    features = inception(pictures)
    assert torch.equal(state, torch.get_rng_state())
    assert inception.label == "timm/inception_v3.tv_in1k"

    model = timm.create_model("inception_v3.tv_in1k", pretrained=True, num_classes=0).eval().requires_grad_(False)
    pixels = (pictures / 255 - model.pretrained_cfg["mean"]) / model.pretrained_cfg["std"]
    np.testing.assert_allclose(features, model(torch.tensor(pixels).float().permute(0, 3, 1, 2)), atol=1e-3)
    assert inception([pictures[0, :64, :80], pictures[1, ::-2]]).shape == (2, 2048)
    with pytest.raises(InputError, match="float64"):
        inception(pictures / 255)


def test_a_file_of_tensorflow_weights_is_used(tmp_path, monkeypatch):
    # The published weights cannot be had offline, so this network keeps its random ones.
    with monkeypatch.context() as patch, torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        patch.setattr(feature_extractor_inceptionv3, "load_state_dict_from_url", lambda *_, **__: None)
        patch.setattr(torch.nn.Module, "load_state_dict", lambda *_: None)
        network = feature_extractor_inceptionv3.FeatureExtractorInceptionV3("inception", ["2048"])
        for weight in network.parameters():
            if weight.ndim == 4:
                torch.nn.init.kaiming_normal_(weight)
    torch.save(network.state_dict(), tmp_path / "weights.pth")
    pictures = data.astronaut()[None, :128, :128]
    inception = InceptionFeatures(weights=tmp_path / "weights.pth")
    expected = network(torch.tensor(pictures).permute(0, 3, 1, 2))[0]
    np.testing.assert_allclose(inception(pictures), expected, atol=1e-4 * float(expected.max()))
    assert "TensorFlow" in inception.label and "weights.pth" in inception.label


def test_a_weights_file_may_hold_only_tensors(tmp_path):
    torch.save({"made": datetime.date(2015, 12, 5)}, tmp_path / "objects.pth")
    with pytest.raises(InputError, match=r"objects\.pth: not TensorFlow") as refusal:
        InceptionFeatures(weights=tmp_path / "objects.pth")
    assert "datetime.date" in str(refusal.value.__cause__)
    with pytest.raises(InputError, match="No such file"):
        InceptionFeatures(weights=tmp_path / "missing.pth")


@pytest.mark.parametrize("device", ["abacus", "cuda:99"])
def test_a_missing_device_is_named(device):
    with pytest.raises(SettingError, match=device):
        InceptionFeatures(device)
