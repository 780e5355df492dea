"""The contract between the Stylizer and an engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from portrait_style.motion import Motion
from portrait_style.parsing.bust import bust_frame, within_photo
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import Frame, avatar_frame
from portrait_style.parsing.portrait import Portrait
from portrait_style.result import Trace
from portrait_style.settings import Settings
from portrait_style.styles.files import Style

AVATAR_SIZE = 512


class Painting(NamedTuple):
    rgb: np.ndarray
    shown: Portrait  # The photo in the painting's frame, at any size.


@dataclass(frozen=True)
class FrameChange:
    """How a frame of video differs from the one before."""

    motion_of: Callable[[Portrait], Motion | None]  # Of the photo in the painting's frame; None as a shot begins.
    is_key: bool  # A key frame was parsed afresh, and is worth a new search.


class Shot:
    """One unbroken run of frames. This one paints each as a still; an engine with a memory has its own."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine

    def paint(self, photo: Portrait, change: FrameChange, settings: Settings, trace: Trace) -> Painting:
        return self._engine.paint(photo, settings, trace)


class Engine(ABC):
    """A prepared style, and a way to paint in it. Safe to share between threads."""

    @abstractmethod
    def __init__(self, style: Any, settings: Settings) -> None: ...

    @abstractmethod
    def paint(self, photo: Portrait, settings: Settings, trace: Trace) -> Painting:
        """The photo, in the frame and at the size that `settings` ask for."""

    @abstractmethod
    def prepared_style(self) -> Style:
        """What a style file stores."""

    def in_frame(self, area: np.ndarray, photo: Portrait, settings: Settings) -> np.ndarray:
        """A map that covers the photo, moved to cover its painting. Both may have any resolution."""
        if not settings.avatar:
            return area
        matrix = square_frame(photo, settings).to_picture(AVATAR_SIZE)
        return photo.view_of_map(area, matrix, (AVATAR_SIZE, AVATAR_SIZE))

    def style_portrait(self, photo: Portrait) -> Portrait | None:
        """The parsed artwork that would paint `photo`, for an engine that follows an artwork's regions."""
        return None

    def start_shot(self, sitter: Portrait) -> Shot:
        """`sitter` is one frame for the whole video, so that every shot makes the same choices."""
        return Shot(self)

    def anticipate(self, key_frame: Portrait, settings: Settings) -> None:  # noqa: B027
        """Work on a coming frame that another thread may do while this one paints."""


def chosen_face(photo: Portrait, settings: Settings) -> Face:
    """Whose avatar it is."""
    return photo.faces[settings.faces[0] if settings.faces else 0]


def square_frame(photo: Portrait, settings: Settings) -> Frame:
    face = chosen_face(photo, settings)
    if settings.frame != "bust":
        return avatar_frame(face.anchors)
    frame = bust_frame(photo, face)
    return frame if settings.kind.completes_sitters else within_photo(frame, photo, face)


def result_size(photo: Portrait, settings: Settings) -> tuple[int, int]:
    if settings.avatar:
        return (settings.size or AVATAR_SIZE,) * 2
    return photo.size_with_longer_side(settings.size or max(photo.rgb.shape[:2]))
