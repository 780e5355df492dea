"""Keeps libraries from logging at length what one line of ours says."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def silenced(up_to: int) -> Iterator[None]:
    previous = logging.root.manager.disable
    logging.disable(max(previous, up_to))
    try:
        yield
    finally:
        logging.disable(previous)
