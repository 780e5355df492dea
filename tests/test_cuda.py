"""What can be checked of `--device cuda` without a GPU."""

import numpy as np
import onnxruntime as ort
import pytest
import torch
from PIL import Image
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import portrait_style as ps
from portrait_style import runtime
from portrait_style.evaluation.distribution import InceptionFeatures
from portrait_style.evaluation.diversity import Lpips
from portrait_style.evaluation.style_gain import GramMatrices

CPU, CUDA = runtime.PROVIDERS["cpu"], runtime.PROVIDERS["cuda"]


class PretendedCuda(ort.InferenceSession):
    """Computes on the CPU, and notes what it was asked for."""

    failure = None
    granted = (CUDA, CPU)

    def __init__(self, model, options, providers, **named):
        ((self.asked, _),) = providers
        if self.asked == CUDA and self.failure:
            raise RuntimeError(self.failure)
        super().__init__(model, options, providers=[CPU], **named)

    def get_providers(self):
        return list(self.granted)


@pytest.fixture
def cuda(monkeypatch):
    monkeypatch.setattr(ort, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(ort, "InferenceSession", PretendedCuda)
    # Uncached, so that no other test meets a pretended session.
    monkeypatch.setattr(runtime, "_shipped_network", runtime._shipped_network.__wrapped__)


@pytest.fixture
def commands(photo, tmp_path):
    (tmp_path / "in").mkdir()
    Image.fromarray(photo).save(me := tmp_path / "in/me.png")
    lines = {
        "stylize": [me, "--style", "oil", "-o", tmp_path / "out.png"],
        "parse": [me, "-o", tmp_path / "out.png"],
        "evaluate": ["--photos", me.parent, "--references", me.parent, "-o", tmp_path / "out"],
    }
    return {name: [name, *words, "--device", "cuda"] for name, words in lines.items()}


@pytest.mark.parametrize("name", ["stylize", "parse", "evaluate"])
@pytest.mark.parametrize(
    ("target", "attribute", "value", "words"),
    [
        (ort, "get_available_providers", lambda: [CPU], "onnxruntime-gpu in place of onnxruntime"),
        (PretendedCuda, "granted", (CPU,), "libraries did not load"),
        (PretendedCuda, "failure", "no CUDA-capable device is detected", "no CUDA-capable device"),
    ],
)
def test_commands_say_what_is_missing(name, target, attribute, value, words, cuda, commands, command, monkeypatch):
    monkeypatch.setattr(target, attribute, value)
    status, printed, complaint = command(*commands[name])
    assert (status, printed) == (2, "") and words in complaint


def test_a_damaged_file_is_not_blamed_on_the_gpu(cuda, tmp_path):
    (tmp_path / "gan.onnx").write_text("no weights")
    with pytest.raises(ps.InputError, match="damaged"):
        runtime.load_network("gan", tmp_path / "gan.onnx", device="cuda")


@pytest.mark.skipif(torch.cuda.is_available(), reason="torch has a GPU")
def test_evaluate_refuses_before_the_work_if_only_torch_lacks_the_gpu(cuda, commands, command, tmp_path):
    status, _, complaint = command(*commands["evaluate"])
    assert status == 2 and "by torch" in complaint
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("style", "settings"),
    [("oil", {}), ("sakura", {"engine": "gan"}), ("sakura", {"engine": "gan", "frame": "photo"})],
)
def test_every_network_of_a_job_gets_the_device(style, settings, photo, cuda, monkeypatch):
    runs, run = [], PretendedCuda.run

    def noted(session, outputs, inputs):
        runs.append((session.asked, all(value.size for value in inputs.values())))
        return run(session, outputs, inputs)

    monkeypatch.setattr(PretendedCuda, "run", noted)
    ps.stylize(photo, style, size=160, device="cuda", **settings)
    assert set(runs) == {(CUDA, True)}  # cuDNN takes no empty batch.


class OneDevice(TorchDispatchMode):
    """Holds the meta device to CUDA's rule, that no operation mixes it with the CPU. What is read back is ones."""

    computed = 0

    def __torch_dispatch__(self, operation, types, given=(), named=None):
        named = named or {}
        devices = {one.device.type for one in tree_leaves((given, named)) if isinstance(one, torch.Tensor) and one.ndim}
        assert len(devices) < 2, operation
        if operation is torch.ops.aten.convolution.default:
            assert devices == {"meta"}
            self.computed += 1
        if operation is torch.ops.aten._local_scalar_dense.default and given[0].is_meta:
            return 1.0
        if operation is torch.ops.aten._to_copy.default and named.get("device") == torch.device("cpu"):
            return torch.ones(given[0].shape)
        return operation(*given, **named)


def test_the_measures_keep_to_their_device(photo, portrait):
    inception, grams, lpips = InceptionFeatures("meta"), GramMatrices("meta"), Lpips("meta")
    with OneDevice() as watched:
        assert inception([photo, photo]).shape == (2, 2048)
        assert [len(gram) for gram in grams(photo, portrait.faces[0].landmarks)] == [64, 128, 256, 512]
        assert lpips.pairwise(np.stack([photo] * 3)).shape == (3,)
    assert watched.computed > 100
