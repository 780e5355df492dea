"""White-box Cartoonization (Wang and Yu 2020), from a TensorFlow Lite file. It takes no reference."""

from pathlib import Path

import numpy as np

from portrait_style.errors import InputError, PortraitStyleError
from portrait_style.images import read_picture
from portrait_style.parsing.geometry import resized


class Cartoonizer:
    def __init__(self, model: Path) -> None:
        try:
            from ai_edge_litert.interpreter import Interpreter
        except ImportError:
            raise PortraitStyleError("this network needs LiteRT: pip install ai-edge-litert") from None
        try:
            self._network = Interpreter(str(model))
        except ValueError as error:
            raise InputError(f"{model}: not a readable TensorFlow Lite file ({str(error).strip()})") from None
        self._network.allocate_tensors()
        (self._input,), (self._output,) = self._network.get_input_details(), self._network.get_output_details()

    def __call__(self, photo: Path) -> np.ndarray:
        """At the one size that the file was exported for. The network works on BGR from −1 to 1."""
        _, height, width, _ = self._input["shape"].tolist()
        bgr = resized(read_picture(photo).rgb, width, height)[None, ..., ::-1]
        self._network.set_tensor(self._input["index"], bgr.astype(np.float32) / 127.5 - 1)
        self._network.invoke()
        drawn = self._network.get_tensor(self._output["index"])[0, ..., ::-1]
        return np.rint((drawn + 1) * 127.5).clip(0, 255).astype(np.uint8)
