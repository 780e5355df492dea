"""A folder of numbered pictures, read or written as a clip."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

from portrait_style.errors import InputError, OutputError
from portrait_style.files import PathLike, check_output, make_folder, replacing, reporting_writes, try_writing_in
from portrait_style.images import OUTPUT_SUFFIXES, PICTURE_SUFFIXES, Picture, read_picture, write_picture
from portrait_style.video.footage import Clip, VideoFrame, letterboxed
from portrait_style.video.formats import FRAME_NUMBER, is_frame_pattern

_DIGITS = re.compile(r"[0-9]+")
USUAL_PATTERN = "%05d.png"


class FrameFolder(Clip):
    def __init__(self, path: Path, rate: Fraction) -> None:
        self.path, self.files, self.notes = path, _numbered_pictures(path), []
        self.rate, self.time_base = rate, 1 / rate

    def _stored_frames(self) -> Iterator[VideoFrame]:
        for index, file in enumerate(self.files):
            yield VideoFrame(read_picture(file), index, 1)


def _numbered_pictures(folder: Path) -> list[Path]:
    """In the order of their numbers, so that 10 follows 9."""
    try:
        files = [file for file in folder.iterdir() if file.suffix.lower() in PICTURE_SUFFIXES]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}") from error
    numbered = sorted(
        (_DIGITS.split(file.stem), [int(digits) for digits in _DIGITS.findall(file.stem)], file)
        for file in files
        if _DIGITS.search(file.stem) and not file.name.startswith(".")
    )
    if not numbered:
        raise InputError(f"{folder}: the folder holds no numbered pictures, such as 0001.png")
    for (words, numbers, file), (next_words, next_numbers, following) in pairwise(numbered):
        if words != next_words or numbers == next_numbers:
            raise InputError(
                f"{folder}: {file.name} and {following.name} are not of one run of frames; give each run its own folder"
            )
    return [file for _, _, file in numbered]


class FrameNames:
    """`path` is a pattern, or a folder. In a folder, frames that came from pictures keep their names."""

    def __init__(self, path: Path, clip: Clip) -> None:
        patterned = is_frame_pattern(path)
        self.folder, self._pattern = (path.parent, path.name) if patterned else (path, USUAL_PATTERN)
        self._kept = [] if patterned or not isinstance(clip, FrameFolder) else [f"{f.stem}.png" for f in clip.files]
        self._clip = clip
        if Path(self._pattern).suffix.lower() not in OUTPUT_SUFFIXES:
            raise OutputError(f"{path}: a frame's name must end in one of {', '.join(sorted(OUTPUT_SUFFIXES))}")

    def __getitem__(self, index: int) -> str:
        return self._kept[index] if self._kept else FRAME_NUMBER.sub(lambda mark: mark[0] % index, self._pattern)

    def present(self) -> list[Path]:
        """The files in the folder that are named as these frames are, whatever their numbers."""
        words = _DIGITS.split(self[0])
        with reporting_writes(self.folder):
            files = self.folder.iterdir() if self.folder.exists() else ()
            return sorted(file for file in files if _DIGITS.split(file.name) == words)

    def check(self, inputs: Iterable[PathLike], overwrite: bool) -> None:
        with reporting_writes(self.folder):
            if self.folder.exists() and self.folder.samefile(self._clip.path):
                raise OutputError(f"{self.folder}: this is an input, and inputs are never overwritten; choose another")
            nearest = next(folder for folder in (self.folder, *self.folder.parents) if folder.exists())
            if not nearest.is_dir():
                raise OutputError(f"{nearest}: this is a file, and frames need a folder")
            try_writing_in(nearest)
        real = {os.path.realpath(source) for source in inputs}  # Comparing each with each would take quadratic time.
        for file in self.present():
            check_output(file, inputs=real & {os.path.realpath(file)}, overwrite=overwrite)


class FolderWriter:
    """Frames wait in `stage` until all are painted."""

    def __init__(self, names: FrameNames, stage: Path) -> None:
        self._names, self._stage, self.folder = names, stage, names.folder
        self._size: tuple[int, ...] | None = None
        self._count = 0

    def write(self, picture: Picture, original: VideoFrame) -> None:
        self._size = self._size or picture.rgb.shape[1::-1]
        write_picture(self._stage / self._names[self._count], letterboxed(picture, self._size))
        self._count += 1

    def publish(self, overwrite: bool) -> None:
        files = [self._names.folder / self._names[index] for index in range(self._count)]
        for file in files:  # First, so that two runs do not leave a mix of their frames.
            check_output(file, overwrite=overwrite)
        for file in files:
            with replacing(file, overwrite=overwrite) as temporary:
                shutil.move(self._stage / file.name, temporary)

    def leftovers(self) -> int:
        return len(self._names.present()) - self._count


@contextmanager
def open_folder_writer(names: FrameNames, clip: Clip, overwrite: bool) -> Iterator[FolderWriter]:
    is_new = not names.folder.exists()
    make_folder(names.folder)
    try:
        with reporting_writes(names.folder), tempfile.TemporaryDirectory(prefix=".partial-", dir=names.folder) as stage:
            writer = FolderWriter(names, Path(stage))
            yield writer
            writer.publish(overwrite)
    except BaseException:
        if is_new:
            with suppress(OSError):
                names.folder.rmdir()
        raise
    if leftovers := writer.leftovers():
        clip.notes.append(f"{names.folder}: also holds {leftovers} older frames, which this clip did not replace")
