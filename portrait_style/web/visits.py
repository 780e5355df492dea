"""What the server remembers for each open page. Any of it may be dropped, since the page can send its files again."""

import time

from portrait_style.images import Picture
from portrait_style.parsing.portrait import Portrait
from portrait_style.stylizer import Stylizer
from portrait_style.web.recent import Recent, Value
from portrait_style.web.takes import MOST_TAKES, Take
from portrait_style.web.uploads import Upload

MOST_VISITS = 32
IDLE_SECONDS = 3600


class FileGone(Exception):
    """The file with this id has to be sent again."""


class Visit:
    def __init__(self) -> None:
        self.last_seen = time.monotonic()
        self.photos = Recent[Picture](2)
        self.styles = Recent[Upload](4)
        self.portraits = Recent[Portrait](6)
        self.stylizers = Recent[Stylizer](4)
        self.takes = Recent[Take](MOST_TAKES)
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
