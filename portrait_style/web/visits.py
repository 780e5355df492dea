"""What the server remembers for each open page. Any of it may be dropped, since the page can send its files again."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from portrait_style.images import Picture
from portrait_style.parsing.portrait import Portrait
from portrait_style.stylizer import Stylizer
from portrait_style.web.uploads import Upload

MOST_VISITS = 32
IDLE_SECONDS = 3600

Value = TypeVar("Value")


class FileGone(Exception):
    """The file with this id has to be sent again."""


class Recent(Generic[Value]):
    """The few values that were used last. Safe to share between threads."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def put(self, key: Hashable, value: Value) -> Value:
        with self._lock:
            self._values[key] = value
            while len(self._values) > self._most:
                self._values.popitem(last=False)
        return value

    def remembered(self, key: Hashable, make: Callable[[], Value]) -> Value:
        known = self.get(key)
        return self.put(key, make()) if known is None else known

    def drop(self, unwanted: Callable[[Hashable, Value], bool]) -> None:
        with self._lock:
            self._values = OrderedDict(item for item in self._values.items() if not unwanted(*item))


class Visit:
    def __init__(self) -> None:
        self.last_seen = time.monotonic()
        self.photos = Recent[Picture](2)
        self.styles = Recent[Upload](4)
        self.portraits = Recent[Portrait](6)
        self.stylizers = Recent[Stylizer](4)
        self.progress: dict[str, float] = {}  # Of each running job, by its ticket.

    def photo(self, file: str) -> Picture:
        return _present(self.photos.get(file), file)

    def style(self, file: str) -> Upload:
        return _present(self.styles.get(file), file)


def _present(value: Value | None, file: str) -> Value:
    if value is None:
        raise FileGone(file)
    return value


class Visits:
    """The open pages, each under a secret that only it knows."""

    def __init__(self) -> None:
        self._visits = Recent[Visit](MOST_VISITS)

    def begin(self, key: str) -> Visit:
        self._visits.remembered(key, Visit)
        return self[key]

    def __getitem__(self, key: str) -> Visit:
        """An unknown key gets an empty visit, which takes no other's place."""
        visit = self._visits.get(key) or Visit()
        visit.last_seen = time.monotonic()
        return visit

    def end(self, key: str) -> None:
        self._visits.drop(lambda other, _: other == key)

    def end_idle(self) -> None:
        oldest = time.monotonic() - IDLE_SECONDS
        self._visits.drop(lambda _, visit: visit.last_seen < oldest)
