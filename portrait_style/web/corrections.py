"""A picture's regions, with the brush strokes that correct them."""

from typing import Annotated

import cv2
import numpy as np
from pydantic import BaseModel, Field

from portrait_style import Portrait, Region
from portrait_style.threads import cached

EDITING_SIDE = 1024

Share = Annotated[float, Field(ge=0, le=1)]


class Stroke(BaseModel):
    """Points are shares of the picture's width and height, and `width` is a share of its longer side."""

    region: Region
    width: Share
    points: Annotated[list[tuple[Share, Share]], Field(min_length=1)]


class Corrections:
    def __init__(self, portrait: Portrait) -> None:
        self.portrait = portrait
        self.strokes: list[Stroke] = []

    @cached
    def small(self) -> Portrait:
        return self.portrait.fitted(EDITING_SIDE)

    def labels(self) -> np.ndarray:
        labels = self.small.labels.copy()
        for stroke in self.strokes:
            # The first point twice, so that a tap leaves a dot.
            points = np.array([stroke.points[0], *stroke.points]) * labels.shape[::-1]
            thickness = max(round(stroke.width * max(labels.shape)), 1)
            cv2.polylines(labels, [points.astype(np.int32)], False, (int(stroke.region),), thickness)
        return labels
