"""A quick first look through a clip, for what no single frame can tell: its fades and its shots."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from portrait_style.ahead import ahead
from portrait_style.motion import Watcher
from portrait_style.video.fades import NO_FADE, Fade, Levels, find_fades, thumbnail
from portrait_style.video.footage import Clip, VideoFrame

THUMBNAIL = (96, 96)
# At a cut, this much more of the frame is new than in the frames around it. Quick movement makes much of all new.
CUT_EXCESS = 0.3
CERTAIN_CUT = 0.75
NEIGHBOURS = 3
EVEN_CONTRAST, MOST_GAIN = 45, 3


@dataclass(frozen=True)
class Survey:
    frames: int
    sizes: dict[int, tuple[int, ...]]  # By the frame from which each holds.
    fades: dict[int, Fade]
    shots: list[range]  # Blank frames are in none.

    def size(self, index: int) -> tuple[int, ...]:
        return self.sizes[max(start for start in self.sizes if start <= index)]

    def fade(self, index: int) -> Fade:
        return self.fades.get(index, NO_FADE)


def survey(clip: Clip, helpers: int = 0) -> Survey:
    """With a helper, one thread decodes while another looks."""
    watcher = Watcher(max(THUMBNAIL))
    levels: list[Levels] = []
    novelties: list[float] = []
    sizes: dict[int, tuple[int, ...]] = {}
    size = None

    def look(frame: VideoFrame) -> tuple[int, ...]:
        small = thumbnail(frame.picture.rgb, THUMBNAIL)
        motion = watcher.see(_evened(small))
        levels.append(Levels.of(small))
        novelties.append(0 if motion is None else float(motion.novelty.mean()))
        return frame.picture.rgb.shape[1::-1]

    for index, seen in enumerate(ahead(look, clip.frames(), helpers, 2)):
        if seen != size:
            size = sizes[index] = seen
    fades = find_fades(levels)
    starts = {*sizes, len(levels)}
    for index, novelty in enumerate(novelties):
        around = novelties[max(index - NEIGHBOURS, 1) : index] + novelties[index + 1 : index + 1 + NEIGHBOURS]
        if levels[index].is_blank:
            starts |= {index, index + 1}
        elif novelty > min(median(around or [0]) + CUT_EXCESS, CERTAIN_CUT) and not fades.keys() & {index - 1, index}:
            starts.add(index)
    shots = [range(start, stop) for start, stop in pairwise(sorted(starts)) if not levels[start].is_blank]
    return Survey(len(levels), sizes, fades, shots)


def _evened(rgb: np.ndarray) -> np.ndarray:
    """At one brightness and contrast, so that a change of exposure is no cut."""
    gain = min(EVEN_CONTRAST / (float(rgb.std()) + 1), MOST_GAIN)
    return cv2.addWeighted(rgb, gain, rgb, 0, 128 - gain * float(rgb.mean()))
