"""How many cores to use, and threads to use them with."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from numbers import Integral
from typing import Any, Self, TypeVar

from portrait_style.errors import SettingError

Item = TypeVar("Item")
Result = TypeVar("Result")


def resolve_threads(threads: int | None) -> int:
    """The number of threads asked for; None means every core that this process may run on."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not isinstance(threads, Integral) or threads < 1:
        raise SettingError(f"threads must be a whole number of at least 1, not {threads!r}")
    return int(threads)


class Workers:
    """Threads that last for one `with` block. None outlives its job, so a forked child inherits no dead pool."""

    def __init__(self, threads: int | None = None) -> None:
        self.count = resolve_threads(threads)
        self._pool = ThreadPoolExecutor(self.count, thread_name_prefix="portrait-style")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """The results in order. The calling thread takes its share, so a single item costs no hand-over."""
        numbered = list(enumerate(items))
        waiting = iter(numbered)
        results: dict[int, Result] = {}

        def drain() -> None:
            try:
                for index, item in waiting:
                    results[index] = function(item)
            finally:
                deque(waiting, maxlen=0)  # After an error or Ctrl-C, no thread starts another item.

        others = [self._pool.submit(drain) for _ in range(min(self.count, len(numbered)) - 1)]
        drain()
        for other in others:
            if not other.cancel():  # A thread that has not woken yet has nothing left to do.
                other.result()
        return [results[index] for index, _ in numbered]


class cached(cached_property[Result]):
    """`cached_property` without the lock that Python 3.11 shares among all instances, which queues every thread."""

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        return instance.__dict__.setdefault(self.attrname, self.func(instance))
