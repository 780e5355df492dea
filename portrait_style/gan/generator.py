"""What the engine needs of a generator, and the file that holds one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from portrait_style.engine import Painting
from portrait_style.errors import InputError
from portrait_style.models import Models
from portrait_style.networks.architecture import SIZE, Architecture
from portrait_style.parsing.portrait import Portrait
from portrait_style.result import Trace
from portrait_style.runtime import Network, to_batch, to_pictures
from portrait_style.settings import Settings
from portrait_style.styles.files import Style


class GeneratorFile:
    """An exported generator: its encoder and its decoder, side by side in one network."""

    def __init__(self, network: Network, device: str) -> None:
        self.network = network
        try:
            self.architecture = Architecture(**network.description["architecture"])
            self.fingerprint = str(network.description["fingerprint"])
            self.code_length = int(self.architecture.code)
        except (KeyError, TypeError, ValueError):
            raise self.undescribed() from None
        # An empty batch leaves one half idle.
        idle = 0 if device == "cpu" else 1  # cuDNN takes no empty batch.
        self._no_references = np.zeros((idle, self.architecture.reference_inputs, SIZE, SIZE), np.float32)
        self._no_faces = np.zeros((idle, self.architecture.inputs, SIZE, SIZE), np.float32)
        self._no_codes = np.zeros((idle, self.code_length), np.float32)

    def undescribed(self) -> InputError:
        return InputError(f"{self.network.path}: damaged weights file: it does not describe its generator")

    def encode(self, reference: np.ndarray) -> np.ndarray:
        return self.network(self._no_faces, self._no_codes, to_batch(reference[None]))[1][0]

    def decode(self, content: np.ndarray, code: np.ndarray) -> np.ndarray:
        """uint8 RGB, from uint8 (H, W, inputs)."""
        return to_pictures(
            self.network(to_batch(content[None]), code[None].astype(np.float32), self._no_references)[0]
        )[0]

    def stored_code(self, style: Style) -> np.ndarray | None:
        return style.array("code", np.float32, self.code_length) if style.fingerprint == self.fingerprint else None


class Generator(ABC):
    reference_size: int

    def __init__(self, file: GeneratorFile, models: Models) -> None:
        self.file, self.models = file, models

    @abstractmethod
    def prepare(self, style: Style) -> dict[str, np.ndarray]:
        """The numbers that stand for a reference, whose picture is aligned. Those that the style holds are kept."""

    @abstractmethod
    def paint(self, photo: Portrait, styles: Sequence[Style], settings: Settings, trace: Trace) -> Painting:
        """In one prepared style, or a blend of two."""

    @abstractmethod
    def in_frame(self, area: np.ndarray, photo: Portrait, styles: Sequence[Style], settings: Settings) -> np.ndarray:
        """As `Engine.in_frame`."""

    @abstractmethod
    def translate(self, face: Portrait, prepared: dict[str, np.ndarray]) -> np.ndarray:
        """Its own SIZE² picture of a crop in an avatar's frame."""


def blended(styles: Sequence[Style], name: str, settings: Settings) -> np.ndarray:
    first, last = styles[0].prepared[name], styles[-1].prepared[name]
    return first + (last - first) * np.float32(settings.blend)
