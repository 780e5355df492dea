"""A parsed picture: all that an engine learns of it."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from portrait_style.errors import InputError, NoFaceError
from portrait_style.images import Picture, PictureSource, read_labels, read_picture
from portrait_style.parsing.faces import Face, find_faces
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.refine import draw_parts
from portrait_style.parsing.regions import COARSE, PALETTE, Region
from portrait_style.parsing.segment import decide_regions, region_shares
from portrait_style.runtime import load_network


@dataclass(frozen=True, eq=False)
class Portrait:
    """A picture, its faces (largest first) and its regions, which are worked out when first asked for."""

    picture: Picture
    faces: tuple[Face, ...]
    threads: int | None = None
    device: str = "cpu"
    # Regions that are already known, at any resolution: the network's probabilities, or a user's labels.
    known_shares: np.ndarray | None = None
    known_labels: np.ndarray | None = None

    @property
    def rgb(self) -> np.ndarray:
        return self.picture.rgb

    @cached_property
    def shares(self) -> np.ndarray:
        """float32 (h, w, 6), smaller than the picture: the probability of each region up to GLASSES."""
        if self.known_shares is not None:
            return self.known_shares
        return region_shares(self.rgb, self.faces, load_network("parser", threads=self.threads, device=self.device))

    @cached_property
    def labels(self) -> np.ndarray:
        """uint8 (H, W) of Region."""
        if self.known_labels is not None:
            return cv2.resize(self.known_labels, self.rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        labels = decide_regions(self.rgb, self.shares)
        for face in reversed(self.faces):
            draw_parts(labels, self.rgb, face)
        if self.picture.alpha is not None:
            labels[self.picture.alpha == 0] = Region.BACKGROUND
        return labels

    @cached_property
    def coarse(self) -> np.ndarray:
        """uint8 (H, W): 0 background, 1 skin with the facial parts and glasses, 2 hair, 3 cloth with hats."""
        return cv2.LUT(self.labels, np.resize(COARSE, 256))

    def mask(self, *regions: Region, softness: float | None = None) -> np.ndarray:
        """float32 (H, W) in 0–1 with a soft edge. `softness` is a σ in pixels, by default 1% of the largest face."""
        if softness is None:
            softness = 0.01 * (self.faces[0].frame.side if self.faces else min(self.rgb.shape[:2]))
        hard = cv2.LUT(self.labels, np.isin(np.arange(256), regions).astype(np.float32))
        return cv2.GaussianBlur(hard, (0, 0), softness) if softness > 0 else hard

    def largest_face(self) -> Face:
        if not self.faces:
            raise NoFaceError(f"{self.picture.name}: no face found")
        return self.faces[0]

    def resized(self, width: int, height: int) -> "Portrait":
        """The same portrait at another size, without running a network again."""
        if (height, width) == self.rgb.shape[:2]:
            return self
        alpha = self.picture.alpha
        picture = dataclasses.replace(
            self.picture,
            rgb=shrink(self.rgb, width, height),
            alpha=None if alpha is None else shrink(alpha, width, height),
        )
        scale = np.divide((width, height), self.rgb.shape[1::-1])
        faces = tuple(face.moved(np.column_stack([np.diag(scale), (scale - 1) / 2])) for face in self.faces)
        shares = self.shares if self.known_labels is None else None
        return dataclasses.replace(self, picture=picture, faces=faces, known_shares=shares)

    def with_labels(self, source: PictureSource) -> "Portrait":
        """With corrected labels: an array of Region, or a label file as an image editor saved it."""
        labels = read_labels(source, PALETTE)
        (height, width), (wanted_height, wanted_width) = labels.shape, self.rgb.shape[:2]
        if abs(width * wanted_height - height * wanted_width) > wanted_height + wanted_width:
            raise InputError(
                f"the labels are {width}×{height}, which is not the shape of "
                f"{self.picture.name} ({wanted_width}×{wanted_height})"
            )
        return dataclasses.replace(self, known_labels=labels)


def parse(
    photo: PictureSource | Portrait, *, largest_only: bool = False, threads: int | None = None, device: str = "cpu"
) -> Portrait:
    """Find the faces and regions of a photo or an artwork. `faces` is empty where it shows none."""
    if isinstance(photo, Portrait):
        return photo
    picture = read_picture(photo)
    detector, landmarker = (load_network(model, threads=threads, device=device) for model in ("detector", "landmarks"))
    return Portrait(picture, tuple(find_faces(picture, detector, landmarker, largest_only)), threads, device)
