"""Paints a run of frames so that each agrees with the last: a few in full, and the others by moving those."""

import dataclasses
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.compositing import finish
from portrait_style.engine import KeyPainting, Shot, result_size
from portrait_style.filters import blend
from portrait_style.images import Picture, PictureSource, read_picture
from portrait_style.motion import Watcher
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.parsing.regions import Region
from portrait_style.result import Trace
from portrait_style.settings import Settings
from portrait_style.stylizer import Stylizer, require_faces
from portrait_style.threads import resolve_threads
from portrait_style.video.drift import Drift
from portrait_style.video.easel import Easel
from portrait_style.video.tracking import Sighting, Tracker, background_of, watcher_for

# Where nothing but the keys is drawn from the landmarks, they are measured only every so many frames.
MEASURING_PERIOD = 4


@dataclass(frozen=True, eq=False)
class Step:
    """A frame, and how it is to be painted."""

    photo: Portrait
    settings: Settings  # Its `faces` count within this frame.
    is_blank: bool = False
    only_others: bool = False  # Those in sight were not chosen.
    shot: Shot | None = None  # None where there is nothing that the engine can paint.
    frame: Portrait | None = None  # The photo in the painting's frame.
    drift: Drift | None = None  # From the last key frame. None as a shot begins.
    is_key: bool = False


class VideoStylizer:
    """Takes one video's frames in order. `sitter` is a frame that shows the face, and picks a folder's artwork.

    A call is `track`, `paint_key` and `show`. Each of these may have a thread, and run ahead of the next.
    """

    def __init__(self, stylizer: Stylizer, sitter: PictureSource | Portrait) -> None:
        self.settings = settings = stylizer.settings
        self.trace = Trace()  # Sums up all frames.
        self._sitter = parse(sitter, **settings.parsing)
        require_faces(self._sitter, settings)
        self._stylizer = stylizer
        # Its networks run beside the painting, and threads that wait for a busy core burn time.
        tracking = settings.replace(threads=max(resolve_threads(settings.threads) // 2, 1))
        needs_landmarks = settings.chosen_frame not in settings.kind.faceless_frames
        self._tracker = Tracker(tracking, 1 if needs_landmarks else MEASURING_PERIOD)
        # What `track` remembers.
        self._shot: Shot | None = None
        self._watcher: Watcher | None = None
        self._drift: Drift | None = None
        self._numbers: tuple[int, ...] = ()
        # What `show` remembers.
        self._easel: Easel
        self._last: Picture | None = None

    def __call__(self, frame: PictureSource) -> Picture:
        step = self.track(frame)
        return self.show(step, self.paint_key(step))

    def track(self, frame: PictureSource, is_busy: bool = False) -> Step:
        """While the painter `is_busy`, only a shot's first frame is made a key."""
        with self.trace.stage("tracking"):
            sighting = self._tracker.follow(read_picture(frame, "frame"))
            if sighting.motion is None:
                self._shot = None
            step = self._followed(sighting)
            if step.shot is None or step.frame is None:
                return step
            if step.drift is not None:
                is_due = step.drift.needs_key or sighting.numbers != self._numbers
                if is_busy or (not is_due and step.shot.can_touch_up(step.frame)):
                    return step
            # The networks may move the painting's frame, or lose the face.
            sighting = self._tracker.parsed(sighting)
            step = self._followed(sighting, again=True)
            if step.shot is None or step.frame is None:
                return step
            step.shot.expect_key(step.frame)
            self._drift, self._numbers = Drift.at_key(step.frame), sighting.numbers
            return dataclasses.replace(step, is_key=True)

    def _followed(self, sighting: Sighting, again: bool = False) -> Step:
        photo, settings = sighting.portrait, self.settings
        wanted = settings.faces[:1] if settings.avatar else settings.faces
        present = tuple(sighting.numbers.index(number) for number in wanted if number in sighting.numbers)
        settings = dataclasses.replace(settings, faces=present) if wanted else settings
        has_subject = present if wanted else photo.faces
        if sighting.is_blank or not (has_subject or settings.chosen_frame in settings.kind.faceless_frames):
            self._shot = None
            return Step(photo, settings, sighting.is_blank)
        if self._shot is None:
            self._shot, self._watcher, self._drift = self._stylizer.engine.start_shot(self._sitter), None, None
        frame = self._shot.framed(photo, settings)
        if frame is photo:
            motion = None if again else sighting.motion
        else:
            self._watcher = self._watcher or watcher_for(frame.rgb)
            motion = self._watcher.see(frame.rgb, background_of(frame.probabilities))
        if self._drift is not None and motion is not None:
            self._drift = self._drift.after(motion, frame)
        # With no face in sight, whoever is there is taken for person 0.
        only_others = bool(wanted and not present and (photo.faces or 0 not in wanted))
        return Step(photo, settings, False, only_others, self._shot, frame, self._drift)

    def paint_key(self, step: Step) -> KeyPainting | None:
        if not step.is_key:
            return None
        assert step.shot is not None and step.frame is not None
        motion = None if step.drift is None else step.drift.motion
        key = step.shot.paint_key(step.photo, step.frame, motion, step.settings, self.trace)
        self.trace.notes = list(dict.fromkeys(self.trace.notes))
        return key

    def show(self, step: Step, key: KeyPainting | None) -> Picture:
        """`key` is the painting of the latest key frame, given once. Only a shot's first must come with its frame."""
        photo, settings, frame = step.photo, step.settings, step.frame
        if step.is_blank:
            return self._blank(photo)
        size = result_size(photo, settings)
        if step.shot is None or frame is None:
            if not settings.avatar:
                return finish(shrink(photo.rgb, *size), photo, settings)
            self._last = self._last or self._stylizer.render(self._sitter).picture
            return self._last
        with self.trace.stage("finishing"):
            if step.drift is None:
                assert key is not None
                self._easel, painting = Easel(key, step.shot.fade_frames), key.rgb
            else:
                painting = self._easel.next_frame(frame, step.drift, step.is_key, key)
            if painting.shape[1::-1] != size:
                painting = cv2.resize(painting, size, interpolation=cv2.INTER_CUBIC)
            shown = dataclasses.replace(frame if settings.avatar else photo, known_matte=self._easel.matte)
            if step.only_others:
                painting = _with_people_as_filmed(painting, shown)
            self._last = finish(painting, shown, settings)
        return self._last

    def _blank(self, frame: Portrait) -> Picture:
        size, alpha = result_size(frame, self.settings), frame.picture.alpha
        if self.settings.background == "clear":
            alpha = np.zeros(size[::-1], np.uint8)
        return Picture(shrink(frame.rgb, *size), None if alpha is None else shrink(alpha, *size))


def _with_people_as_filmed(painting: np.ndarray, shown: Portrait) -> np.ndarray:
    photo = shown.resized(*painting.shape[1::-1])
    return blend(photo.rgb, painting, photo.mask(Region.BACKGROUND, softness=max(painting.shape) / 900))
