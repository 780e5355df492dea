"""The contract between the Stylizer and an engine."""

from abc import ABC, abstractmethod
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


class KeyPainting:
    """A key frame's painting, which video moves along the flow until the next."""

    def __init__(self, painting: Painting) -> None:
        self.rgb, self.shown = painting  # It may be smaller than the result.

    def steered(self, motion: Motion, frame: Portrait) -> Motion:
        """How the painting moves, given how the photo has since the key frame."""
        return motion

    def touch_up(self, moved: np.ndarray, frame: Portrait, stale: np.ndarray | None) -> None:
        """In place, adds what moving cannot show, such as a blink.

        `frame` is from `Shot.framed`, and `stale` is a small uint8 map of where it differs from the moved key frame,
        or None for the key frame itself.
        """


class Shot(ABC):
    """One unbroken run of frames. One thread may paint its keys while another looks at later frames."""

    fade_frames: int  # Over how many a new key painting takes the last one's place.

    @abstractmethod
    def framed(self, photo: Portrait, settings: Settings) -> Portrait:
        """The photo in the painting's frame, at any size, with the faces that are painted."""

    def can_touch_up(self, frame: Portrait) -> bool:
        """Whether the keys so far can show this framed photo's faces."""
        return True

    def expect_key(self, frame: Portrait) -> None:  # noqa: B027
        """This framed photo is going to be painted."""

    @abstractmethod
    def paint_key(
        self, photo: Portrait, frame: Portrait, motion: Motion | None, settings: Settings, trace: Trace
    ) -> KeyPainting:
        """`frame` is the photo framed. `motion` is in that frame and since the last key, or None for the first."""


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

    @abstractmethod
    def start_shot(self, sitter: Portrait) -> Shot:
        """`sitter` is one frame for the whole video, so that every shot makes the same choices."""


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
