"""Which person each pixel of a group belongs to."""

import cv2
import numpy as np

from portrait_style.filters import filled_from_nearest
from portrait_style.parsing.geometry import hull_mask, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region

SIDE = 640
# What is surely a person's own, in face sides from the middle of the face: the head, and the middle of the chest.
HEAD = np.array([(-0.35, -0.6), (0.35, -0.6), (0.35, 0.5), (-0.35, 0.5)])
CHEST = np.array([(-0.15, 0.5), (0.15, 0.5), (0.4, 1.6), (0.3, 3.2), (-0.3, 3.2), (-0.4, 1.6)])


def owners(photo: Portrait) -> np.ndarray:
    """A small map of face numbers. Each person spreads from head and chest until the picture's edges stop them."""
    small = photo.fitted(SIDE)
    shape, people = small.labels.shape, small.labels != Region.BACKGROUND
    seeds = np.zeros(shape, np.int32)
    frames = [face.frame for face in small.faces]
    # Whoever is lower in the picture is usually in front, and every head is in front of the chests.
    order = sorted(range(len(frames)), key=lambda number: frames[number].y)
    for number in order:
        frame = frames[number]
        seeds[hull_mask((CHEST * frame.side + (frame.x, frame.y)).astype(np.float32), shape) & people] = number + 1
    for number in order:
        seeds[hull_mask(transform(HEAD, frames[number].to_picture(1)), shape)] = number + 1
    nobody = len(frames) + 1
    seeds[~people & (seeds == 0)] = nobody
    # The background is set apart, or it would flood into people through any soft edge.
    colours = np.where(people[..., None], cv2.medianBlur(small.rgb, 5) // 2, 255).astype(np.uint8)
    flooded = cv2.watershed(colours, seeds)
    return filled_from_nearest(flooded, (flooded > 0) & (flooded != nobody), 1) - 1
