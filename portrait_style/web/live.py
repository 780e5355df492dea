"""The cameras that pages are showing live. A view holds only its latest frames, in memory, while it is used."""

import threading
import time

from fastapi import HTTPException, Response

from portrait_style.errors import InputError
from portrait_style.images import read_picture
from portrait_style.stylizer import Stylizer
from portrait_style.video.live import LiveStylizer
from portrait_style.web.uploads import Upload
from portrait_style.web.views import compressed

MOST_VIEWS = 4
IDLE_SECONDS = 10
LONGEST_SIDE = 1280
NOT_BEGUN = 409


class LiveView:
    def __init__(self, stylizer: Stylizer) -> None:
        self.last_seen = time.monotonic()
        self._paint, self._painting = LiveStylizer(stylizer), threading.Lock()

    def answer(self, content: bytes) -> Response:
        """The painted frame. There is none before the first face, or for a frame that comes during another."""
        if not self._painting.acquire(blocking=False):
            return Response(status_code=204)
        try:
            frame = read_picture(Upload("The camera's frame", content).open())
            if max(frame.rgb.shape) > LONGEST_SIDE:
                raise InputError(f"{frame.name}: a side is over the live view's limit of {LONGEST_SIDE} pixels")
            picture, faces = self._paint(frame)
        finally:
            self.last_seen = time.monotonic()
            self._painting.release()
        headers = {"X-Faces": str(faces)}
        if picture is None:
            return Response(status_code=204, headers=headers)
        media_type, painted = compressed(picture, LONGEST_SIDE)
        return Response(painted, 200, headers, media_type)


class LiveViews:
    """By their pages' secrets. Only the server's event loop uses it."""

    def __init__(self) -> None:
        self._views: dict[str, LiveView] = {}

    def begin(self, key: str, stylizer: Stylizer) -> None:
        self.end_idle()
        if len(self._views.keys() - {key}) >= MOST_VIEWS:
            raise HTTPException(429, f"The studio is already painting {MOST_VIEWS} cameras, which is its limit.")
        self._views[key] = LiveView(stylizer)

    def __getitem__(self, key: str) -> LiveView:
        if key not in self._views:
            raise HTTPException(NOT_BEGUN, "This page has no live view.")
        self._views[key].last_seen = time.monotonic()
        return self._views[key]

    def end(self, key: str) -> None:
        self._views.pop(key, None)

    def end_idle(self) -> None:
        oldest = time.monotonic() - IDLE_SECONDS
        self._views = {key: view for key, view in self._views.items() if view.last_seen >= oldest}
