"""What a job gives back."""

import dataclasses
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from portrait_style.files import PathLike
from portrait_style.images import Picture, check_picture_output, encode_png, write_picture
from portrait_style.parsing.portrait import Portrait


@dataclass
class Trace:
    """What one job has to tell besides its picture. The engines fill it in as they work."""

    progress: Callable[[float], None] | None = None
    timings: dict[str, float] = dataclasses.field(default_factory=dict)  # Seconds by stage.
    notes: list[str] = dataclasses.field(default_factory=list)  # What the user should know, in plain words.
    style: str = ""  # The style that was used, which tells a folder's choice.
    # The exemplar engine's, at its working size: each guide's source and target, what patches were taken from,
    # what they were assembled into, and for each pixel the x and y of its patch there.
    guides: dict[str, tuple[np.ndarray, np.ndarray]] = dataclasses.field(default_factory=dict)
    source: np.ndarray | None = None
    assembled: np.ndarray | None = None
    field: np.ndarray | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"progress": None}  # The job is over, and a callback may not pickle.

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.timings[name] = self.timings.get(name, 0.0) + time.perf_counter() - started

    def report(self, start: float, end: float) -> Callable[[float], None] | None:
        """A progress callback for the part of the job from `start` to `end`."""
        progress = self.progress
        return None if progress is None else lambda share: progress(start + share * (end - start))

    def pictures(self) -> dict[str, np.ndarray]:
        """The guides, the source and the field as RGB pictures, by a name that suits a file."""
        shown = {
            f"{name}-{side}": _viewable(guide)
            for name, pair in self.guides.items()
            for side, guide in zip(("artwork", "photo"), pair, strict=True)
        }
        if self.source is not None and self.field is not None:
            shown["source"] = self.source
            shown["field"] = _viewable((self.field * 255 // np.array(self.source.shape[1::-1])).astype(np.uint8))
        return shown


def _viewable(guide: np.ndarray) -> np.ndarray:
    """One channel as grey, two as red and green, and each three as a picture, side by side."""
    guide = np.atleast_3d(guide)
    if guide.shape[2] == 1:
        return guide.repeat(3, 2)
    padded = np.pad(guide, ((0, 0), (0, 0), (0, -guide.shape[2] % 3)))
    return np.hstack(np.split(padded, padded.shape[2] // 3, 2))


@dataclass(frozen=True, eq=False)
class Result:
    picture: Picture
    portrait: Portrait  # The parsed photo. Pass it in place of the photo to skip parsing next time.
    trace: Trace

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the picture in the format of the extension."""
        write_picture(check_picture_output(path, overwrite=overwrite), self.picture, overwrite=overwrite)

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        return encode_png(self.picture)
