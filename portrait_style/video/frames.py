"""Paints a run of frames so that each agrees with the last."""

import dataclasses

import cv2
import numpy as np

from portrait_style.compositing import finish
from portrait_style.engine import FrameChange, result_size
from portrait_style.filters import blend
from portrait_style.images import Picture, PictureSource, read_picture
from portrait_style.motion import Motion, Watcher, as_sharp_as
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.parsing.regions import Region
from portrait_style.result import Trace
from portrait_style.stylizer import Stylizer, require_faces
from portrait_style.threads import resolve_threads
from portrait_style.video.tracking import Sighting, Tracker

FLOW_SIDE = 384
# Where nothing has changed, this share of a frame is the last one, moved along the flow.
MEMORY = 0.6


class VideoStylizer:
    """Takes one video's frames in order. `sitter` is a frame that shows the face, and picks a folder's artwork."""

    def __init__(self, stylizer: Stylizer, sitter: PictureSource | Portrait) -> None:
        self.settings = stylizer.settings
        self.trace = Trace()  # Sums up all frames.
        self._sitter = parse(sitter, **self.settings.parsing)
        require_faces(self._sitter, self.settings)
        self._stylizer = stylizer
        # Its networks run beside the painting, and threads that wait for a busy core burn time.
        self._tracker = Tracker(self.settings.replace(threads=max(resolve_threads(self.settings.threads) // 2, 1)))
        self._last: Picture | None = None
        self._painting: np.ndarray | None  # The last one, before `finish`.
        self._begin_shot()

    def __call__(self, frame: PictureSource) -> Picture:
        return self.paint(self.track(frame))

    def track(self, frame: PictureSource) -> Sighting:
        """The first half of a call. One thread may track the next frame while another paints this one."""
        sighting = self._tracker.see(read_picture(frame, "frame"))
        if sighting.is_key:
            self._stylizer.engine.anticipate(sighting.portrait, self.settings)
        return sighting

    def paint(self, sighting: Sighting) -> Picture:
        portrait, settings = sighting.portrait, self.settings
        if sighting.starts_shot:
            self._begin_shot()
        if sighting.is_blank:
            return self._blank(portrait)
        wanted = settings.faces[:1] if settings.avatar else settings.faces
        present = tuple(sighting.numbers.index(number) for number in wanted if number in sighting.numbers)
        has_subject = present if wanted else portrait.faces
        # With no face in sight, whoever is there is taken for person 0.
        only_others = wanted and not present and (portrait.faces or 0 not in wanted)
        settings = dataclasses.replace(settings, faces=present)
        if not has_subject and settings.chosen_frame not in settings.kind.faceless_frames:
            self._begin_shot()
            if not settings.avatar:
                return finish(shrink(portrait.rgb, *result_size(portrait, settings)), portrait, settings)
            self._last = self._last or self._stylizer.render(self._sitter).picture
            return self._last
        self._watched = False
        painting, shown = self._shot.paint(
            portrait, FrameChange(self._motion_of, sighting.is_key), settings, self.trace
        )
        self.trace.notes = list(dict.fromkeys(self.trace.notes))
        with self.trace.stage("finishing"):
            self._painting = self._steadied(painting, self._motion_of(shown))
            painting = as_sharp_as(painting, self._painting)
            self._last = finish(_with_people_as_filmed(painting, shown) if only_others else painting, shown, settings)
        return self._last

    def _blank(self, frame: Portrait) -> Picture:
        size, alpha = result_size(frame, self.settings), frame.picture.alpha
        if self.settings.background == "clear":
            alpha = np.zeros(size[::-1], np.uint8)
        return Picture(shrink(frame.rgb, *size), None if alpha is None else shrink(alpha, *size))

    def _begin_shot(self) -> None:
        self._watcher = Watcher(FLOW_SIDE)
        self._watched = False
        self._motion: Motion | None = None
        self._shot = self._stylizer.engine.start_shot(self._sitter)
        self._painting = None

    def _motion_of(self, shown: Portrait) -> Motion | None:
        """In the painting's frame, which for an avatar follows the head. Every layer of a frame shares it."""
        if not self._watched:
            with self.trace.stage("flow"):
                background = np.ascontiguousarray(shown.probabilities[..., Region.BACKGROUND])
                self._motion, self._watched = self._watcher.see(shown.rgb, background), True
        return self._motion

    def _steadied(self, painting: np.ndarray, motion: Motion | None) -> np.ndarray:
        """Evens out changes, but only where the video itself stayed the same, so it leaves no trails."""
        if motion is None or self._painting is None or self._painting.shape != painting.shape:
            return painting
        memory = shrink(MEMORY * (1 - motion.novelty), *painting.shape[1::-1])
        return blend(painting, motion.carry(self._painting, cv2.INTER_CUBIC), memory)


def _with_people_as_filmed(painting: np.ndarray, shown: Portrait) -> np.ndarray:
    photo = shown.resized(*painting.shape[1::-1])
    return blend(photo.rgb, painting, photo.mask(Region.BACKGROUND, softness=max(painting.shape) / 900))
