"""A stack on disk, for the frames that are painted backwards from a key."""

import os
import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

Item = TypeVar("Item")
_LENGTH_BYTES = 8


class Spool(Generic[Item]):
    """Its file has no name, so nobody else can change it, and it goes however the process ends."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115, since `close` does that.

    def push(self, item: Item) -> None:
        record = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        self._file.writelines([record, len(record).to_bytes(_LENGTH_BYTES)])

    def drain(self) -> Iterator[Item]:
        """The last first. The file shrinks as it goes."""
        while self._file.tell():
            end = self._file.seek(-_LENGTH_BYTES, os.SEEK_END)
            start = self._file.seek(end - int.from_bytes(self._file.read()))
            item = pickle.load(self._file)
            self._file.truncate(self._file.seek(start))
            yield item

    def close(self) -> None:
        self._file.close()
