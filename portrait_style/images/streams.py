"""Files that are given as bytes or as open files, not by their paths."""

from contextlib import suppress
from typing import IO, Any

from portrait_style.errors import InputError

Stream = bytes | bytearray | memoryview | IO[bytes]


def is_stream(source: Any) -> bool:
    return isinstance(source, bytes | bytearray | memoryview) or callable(getattr(source, "read", None))


def stream_name(source: Any, default: str) -> str:
    name = getattr(source, "name", None)
    return name if isinstance(name, str) and name else default


def read_stream(source: Any, name: str) -> bytes:
    """All of it, from its start where it can be rewound, as Pillow does. The file stays open."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    try:
        with suppress(AttributeError, OSError):  # Pipes and downloads only go forward.
            source.seek(0)
        content = source.read()
    except UnicodeDecodeError:
        content = None
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be read: {error}") from error
    if not isinstance(content, bytes | bytearray):
        raise InputError(f'{name}: open the file in binary mode, "rb"')
    return bytes(content)
