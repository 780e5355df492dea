"""The errors that a user can cause. Each message names the input and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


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
