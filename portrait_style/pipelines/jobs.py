"""The job for one photo. This machine's threads and a cluster's workers run the same code."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from portrait_style.errors import MEMORY_ADVICE, InputError, PortraitStyleError, is_out_of_memory, one_line
from portrait_style.images import encode_png
from portrait_style.parsing.portrait import Portrait
from portrait_style.stylizer import Stylizer


@dataclass(frozen=True)
class Painted:
    png: bytes
    style: str
    faces: int
    timings: dict[str, float]
    notes: tuple[str, ...]


class Painter:
    """Prepared styles. Safe to share between threads."""

    def __init__(self, styles: Sequence[Any], settings: dict[str, Any]) -> None:
        self.stylizers = [Stylizer(style, **settings) for style in styles]

    def paint(self, photo: Path, styles: Sequence[int]) -> list[Painted | PortraitStyleError]:
        """The photo is read and parsed once for all its styles."""
        source: Path | Portrait = photo
        results: list[Painted | PortraitStyleError] = []
        for index in styles:
            try:
                result = self.stylizers[index].render(source)
                source, trace = result.portrait, result.trace
                with trace.stage("encoding"):
                    png = encode_png(result.picture)
                results.append(Painted(png, trace.style, len(source.faces), trace.timings, tuple(trace.notes)))
            except Exception as error:  # Whatever one picture does, the others go on.
                results.append(as_user_error(error, photo))
        return results


def as_user_error(error: Exception, photo: Path) -> PortraitStyleError:
    """Without its traceback, which would keep the picture's pixels alive."""
    if isinstance(error, PortraitStyleError):
        return type(error)(*error.args)
    if is_out_of_memory(error):
        return InputError(f"{photo}: {MEMORY_ADVICE}")
    if isinstance(error, FileNotFoundError):
        return InputError(f"{photo}: no such file")
    if isinstance(error, OSError):
        return InputError(f"{photo}: cannot be read: {error.strerror}")
    return InputError(f"{photo}: failed with {type(error).__name__}: {one_line(error)}")
