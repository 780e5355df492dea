"""Opens what a path names, a video file or numbered frames, to read or to write."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from fractions import Fraction
from numbers import Real
from pathlib import Path

from portrait_style.errors import SettingError, needs_extra
from portrait_style.files import PathLike, check_output
from portrait_style.video.folders import FrameFolder, FrameNames, open_folder_writer
from portrait_style.video.footage import USUAL_RATE, Clip, Writer
from portrait_style.video.formats import format_of, is_frame_pattern

RATES = (0.01, 1000)


def open_clip(path: PathLike, fps: float | None = None) -> Clip:
    """`fps` is for a folder of frames, which has no times of its own."""
    if os.path.isdir(path):  # noqa: PTH112, which unlike Path.is_dir never raises.
        return FrameFolder(Path(path), _rate(fps))
    if fps is not None:
        raise SettingError(f"{path}: fps is for a folder of frames; a video keeps its own times")
    with needs_extra("video", "video"):
        from portrait_style.video.reading import VideoFile
    return VideoFile(Path(path))


def check_clip_output(path: PathLike, clip: Clip, inputs: Iterable[PathLike], overwrite: bool) -> None:
    """Refuse, before the work, what `open_writer` could not write or must not. Creates nothing."""
    if _names_frames(path):
        FrameNames(Path(path), clip).check([*clip.files, *inputs], overwrite)
    else:
        format_of(Path(path))
        check_output(path, inputs=[*clip.files, *inputs], overwrite=overwrite)
        with needs_extra("video", "video"):
            import av  # noqa: F401


def open_writer(
    path: PathLike, clip: Clip, overwrite: bool = False, trailer: Callable[[], bytes] = bytes
) -> AbstractContextManager[Writer]:
    """The result appears when the block ends, or not at all. A video file ends with what `trailer` then gives."""
    if _names_frames(path):
        return open_folder_writer(FrameNames(Path(path), clip), clip, overwrite)
    with needs_extra("video", "video"):
        from portrait_style.video.writing import open_file_writer
    return open_file_writer(Path(path), clip, overwrite, trailer)


def _names_frames(path: PathLike) -> bool:
    is_folder = os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path)  # noqa: PTH112
    return is_folder or not Path(path).suffix or is_frame_pattern(Path(path))


def _rate(fps: float | None) -> Fraction:
    if fps is None:
        return USUAL_RATE
    if not (isinstance(fps, Real) and RATES[0] <= fps <= RATES[1]):
        raise SettingError(f"fps must be a number from {RATES[0]} to {RATES[1]}, not {fps!r}")
    return Fraction(float(fps)).limit_denominator(1001)
