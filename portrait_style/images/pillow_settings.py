"""Pillow's limits and switches are globals of the process, so each is raised only while a file needs it."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

_LOCK = threading.Lock()
# By setting: the program's own value, and then one for each block that is under way.
_VALUES: dict[str, list[float | None]] = {}


@contextmanager
def at_least(module: ModuleType, setting: str, value: float | None) -> Iterator[None]:
    """Blocks may overlap, in any order and on any threads. None is no limit, as in Pillow."""
    with _LOCK:
        values = _VALUES.setdefault(setting, [getattr(module, setting)])
        values.append(value)
        setattr(module, setting, _highest(values))
    try:
        yield
    finally:
        with _LOCK:
            del values[values.index(value, 1)]
            setattr(module, setting, _highest(values))
            if len(values) == 1:
                del _VALUES[setting]


def _highest(values: list[float | None]) -> float | None:
    return max(values, key=lambda value: math.inf if value is None else value)
