"""Paints a camera's frames as they come, without ever waiting for a key painting once a shot has begun."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from portrait_style.engine import KeyPainting
from portrait_style.images import Picture
from portrait_style.parsing.portrait import parse
from portrait_style.stylizer import Stylizer
from portrait_style.video.frames import VideoStylizer


class LiveFrame(NamedTuple):
    picture: Picture | None  # None until a face has been seen.
    faces: int


class LiveStylizer:
    """For one caller at a time. It paints everyone in sight."""

    def __init__(self, stylizer: Stylizer) -> None:
        self._stylizer = stylizer
        self._video: VideoStylizer | None = None
        self._coming: Future[KeyPainting | None] | None = None

    def __call__(self, frame: Picture) -> LiveFrame:
        if self._video is None:
            sitter = parse(frame, **self._stylizer.settings.parsing)
            if not sitter.faces:
                return LiveFrame(None, 0)
            self._video = VideoStylizer(self._stylizer, sitter)
        video, coming = self._video, self._coming
        step, key = video.track(frame, is_busy=coming is not None), None
        if step.drift is None:  # A new shot, or nothing to paint.
            wait([coming] if coming else [])
            self._coming, key = None, video.paint_key(step)
        elif step.is_key:
            painter = ThreadPoolExecutor(1, thread_name_prefix="portrait-style")
            self._coming = painter.submit(video.paint_key, step)
            painter.shutdown(wait=False)  # Its thread ends with the job, so a view that is dropped leaves none.
        elif coming is not None and coming.done():
            self._coming, key = None, coming.result()
        return LiveFrame(video.show(step, key), len(step.photo.faces))
