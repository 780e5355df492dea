"""The errors that a user can cause. Each message names the input and the cause."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

# OpenCV, ONNX Runtime, torch and the system each have their own words for it, and no class that means only that.
_OUT_OF_MEMORY = re.compile(
    "(insufficient|out of|(failed to|can't|cannot) allocate) memory|bad.alloc"
    "|can't start new thread|failed to map segment",
    re.IGNORECASE,
)
MEMORY_ADVICE = "out of memory; close other programs, or try a smaller --size or fewer --threads"


class PortraitStyleError(Exception):
    """Base of every error that a user can cause."""


class InputError(PortraitStyleError):
    """A file or array cannot be used."""


class NoFaceError(InputError):
    """A picture that needs a face shows none."""


class OutputError(PortraitStyleError):
    """A result cannot be written."""


class SettingError(PortraitStyleError, ValueError):
    """A setting is out of range, or does not go with another."""


class MissingExtraError(PortraitStyleError):
    """A feature needs an optional group of packages."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return f'{feature} needs the "{extra}" extra: pip install "portrait-style[{extra}]"'


@contextmanager
def needs_extra(feature: str, extra: str) -> Iterator[None]:
    """Around the imports of an optional feature."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(feature, extra) from error


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)) is not None


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split()) or type(error).__name__
