"""The measuring networks, each loaded when first needed, with their answers kept by the pixels that they saw."""

import functools
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style.evaluation.avatar_likeness import HeadDescriptor
from portrait_style.evaluation.diversity import Lpips, diversity
from portrait_style.evaluation.likeness import FaceDescriptor
from portrait_style.evaluation.methods import contents
from portrait_style.evaluation.samples import View
from portrait_style.evaluation.style_gain import GramMatrices, style_gain
from portrait_style.evaluation.workspace import Workspace, array_digest
from portrait_style.metrics.distribution import InceptionFeatures


class Instruments:
    def __init__(self, workspace: Workspace, device: str = "cpu", inception: Path | None = None) -> None:
        self.labels: dict[str, str] = {}  # The weights behind each measure that was taken.
        self._workspace, self._device = workspace, device
        self._inception = inception and contents(inception)
        builders: dict[str, Callable[[], Any]] = {
            "likeness": lambda: FaceDescriptor(device),
            "style": lambda: GramMatrices(device),
            "avatar-likeness": lambda: HeadDescriptor(device),
            "fid": lambda: InceptionFeatures(device, inception),
            "diversity": lambda: Lpips(device),
        }
        self._network = functools.cache(lambda measure: builders[measure]())
        # A pair's photo and style serve all methods in turn. At 1.4 MB each, Gram matrices are not stored.
        self._grams = functools.lru_cache(128)(lambda view: self._network("style")(view.rgb, view.landmarks))

    def check_device(self, measures: Collection[str]) -> None:
        """ONNX Runtime may have a GPU where torch has none, which would show only after the stylizing."""
        if self._device != "cpu" and {"style", "avatar-likeness", "fid", "diversity"}.intersection(measures):
            from portrait_style.networks.pretrained import torch_device

            torch_device(self._device)

    def descriptor(self, view: View) -> np.ndarray:
        seen = array_digest(view.rgb, view.landmarks)
        return np.array(self._ask("likeness", seen, lambda network: network(view.rgb, view.landmarks).tolist()))

    def head_descriptor(self, head: np.ndarray) -> np.ndarray:
        return np.array(self._ask("avatar-likeness", array_digest(head), lambda network: network(head).tolist()))

    def style_gain(self, output: np.ndarray, photo: View, style: View) -> float:
        def measure(network: GramMatrices) -> float:
            assert photo.landmarks is not None
            return style_gain(network(output, photo.landmarks), self._grams(photo), self._grams(style))

        seen = array_digest(output, photo.rgb, photo.landmarks, style.rgb, style.landmarks)
        return float(self._ask("style", seen, measure))

    def features(self, pictures: list[np.ndarray]) -> np.ndarray:
        def of(rgb: np.ndarray) -> list[float]:
            return list(self._ask("fid", array_digest(rgb), lambda network: network([rgb])[0].tolist()))

        return np.array([of(rgb) for rgb in pictures])

    def diversity(self, outputs: list[np.ndarray]) -> float:
        return float(self._ask("diversity", array_digest(*outputs), lambda network: diversity(outputs, network)))

    def _ask(self, measure: str, seen: str, question: Callable[[Any], Any]) -> Any:
        def answer() -> list[Any]:
            return [self._network(measure).label, question(self._network(measure))]

        weights = self._inception if measure == "fid" else None
        self.labels[measure], value = self._workspace.remembered([measure, weights, seen], answer)
        return value
