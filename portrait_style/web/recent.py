"""A small cache."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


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
