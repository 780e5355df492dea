"""Runs the exported networks on ONNX Runtime."""

import functools
import json
import os
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime as ort

from portrait_style.errors import InputError, SettingError, is_out_of_memory
from portrait_style.filters import to_bytes
from portrait_style.onnx_files import damaged, read_model
from portrait_style.threads import resolve_threads

WEIGHTS_FORMAT = 1
METADATA_KEY = "portrait_style"
SHIPPED_WEIGHTS = Path(__file__).parent / "weights"
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
# By default CUDA times every algorithm for each new picture size, and multiplies in TF32, whose rounding is far
# coarser than the ridge that keeps the appearance network's whitening from diverging.
PROVIDER_OPTIONS = {"cpu": {}, "cuda": {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}}

ort.disable_telemetry_events()  # For Windows, and for a program that loaded ONNX Runtime before us.


def shipped_weights(model: str) -> Path:
    return SHIPPED_WEIGHTS / f"{model}.onnx"


def read_description(metadata: dict[str, str], path: Path, model: str) -> dict[str, Any]:
    """What a weights file says of itself, once it is known to hold `model` in a format that we read."""
    try:
        description = json.loads(metadata[METADATA_KEY])
        version, held = int(description["format"]), description["model"]
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{path}: not a portrait-style weights file") from None
    if version > WEIGHTS_FORMAT:
        raise InputError(f"{path}: weights format {version} needs a newer portrait-style")
    if held != model:
        raise InputError(f"{path}: holds {held} weights, not {model} weights")
    return description


def to_batch(pictures: np.ndarray) -> np.ndarray:
    """uint8 (N, H, W, 3) as every network takes it: float32 (N, 3, H, W) in 0–1."""
    return np.ascontiguousarray(pictures.transpose(0, 3, 1, 2), dtype=np.float32) / np.float32(255)


def to_pictures(batch: np.ndarray) -> np.ndarray:
    return np.stack([cv2.merge([to_bytes(plane, 255, 0) for plane in picture]) for picture in batch])


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2


class Network:
    """One exported network. Safe to share between threads, and to use after a fork."""

    def __init__(self, model: str, path: Path, threads: int, device: str) -> None:
        if PROVIDERS.get(device) not in ort.get_available_providers():
            raise SettingError(
                f"device {device!r} is not available: use cpu, or cuda with onnxruntime-gpu in place of onnxruntime"
            )
        self.path = path
        self._threads, self._device = threads, device
        # A session's worker threads do not survive a fork, and freeing it in the child would wait for them.
        self._sessions: dict[int, ort.InferenceSession] = {}
        self.description = read_description(self._session().get_modelmeta().custom_metadata_map, path, model)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": {}}  # Each process opens its own.

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        session = self._session()
        return session.run(None, {slot.name: value for slot, value in zip(session.get_inputs(), inputs, strict=True)})

    def _session(self) -> ort.InferenceSession:
        process = os.getpid()
        if process not in self._sessions:
            self._sessions[process] = self._open(self._device)
        return self._sessions[process]

    def _open(self, device: str) -> ort.InferenceSession:
        options = ort.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = 4
        # Idle workers must give their cores to the next stage, and idle sessions their memory.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False
        providers = [(PROVIDERS[device], PROVIDER_OPTIONS[device])]
        model = read_model(self.path)
        try:
            session = ort.InferenceSession(model, options, providers=providers, enable_fallback=False)
        except Exception as error:  # ONNX Runtime's errors share no other base.
            if device == "cpu":
                raise (MemoryError() if is_out_of_memory(error) else damaged(self.path)) from error
            self._open("cpu")  # Raises if the file is at fault.
            raise _cannot_start(device, str(error).partition("\n")[0]) from error
        # onnxruntime-gpu lists its provider on any machine, and takes the CPU if the provider's libraries do not load.
        if PROVIDERS[device] not in session.get_providers():
            raise _cannot_start(device, "its CUDA or cuDNN libraries did not load")
        return session


def _cannot_start(device: str, cause: str) -> SettingError:
    return SettingError(f"device {device!r} cannot be used by onnxruntime-gpu: {cause}")


@functools.cache
def _shipped_network(model: str, threads: int, device: str) -> Network:
    return Network(model, shipped_weights(model), threads, device)


def load_network(
    model: str, weights: str | os.PathLike[str] | None = None, *, threads: int | None = None, device: str = "cpu"
) -> Network:
    """The network in `weights`, or else the shipped one, which is loaded once per process."""
    if weights is None:
        return _shipped_network(model, resolve_threads(threads), device)
    return Network(model, Path(weights), resolve_threads(threads), device)
