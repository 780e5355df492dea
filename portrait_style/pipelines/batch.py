"""Photos and folders to a folder of results."""

import copy
import os
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from portrait_style.ahead import ahead
from portrait_style.errors import OutputError, PortraitStyleError, SettingError
from portrait_style.files import PathLike, check_output, make_folder, write_file
from portrait_style.outcome import Outcome
from portrait_style.pipelines.jobs import Painted, Painter, as_user_error
from portrait_style.pipelines.output_paths import Entry, OutputPaths, style_name
from portrait_style.pipelines.stamps import Stamp, digest, file_digest, mp4_box, read_stamp, stamped, style_digest
from portrait_style.settings import Settings
from portrait_style.styles.sources import detached, is_builtin, is_path, style_inputs, with_sources
from portrait_style.threads import resolve_threads
from portrait_style.video.formats import is_video

if TYPE_CHECKING:
    from distributed import Client

Paint = Callable[[Path, Sequence[int]], list[Painted | PortraitStyleError]]
# Finished photos wait for a slow one only as small records, so the window can be wide.
PHOTOS_AHEAD_PER_THREAD = 8


def stylize_files(
    photos: PathLike | Iterable[PathLike],
    styles: Any,
    output: PathLike,
    *,
    overwrite: bool = False,
    client: "Client | None" = None,
    **settings: Any,
) -> Generator[Outcome, None, None]:
    """Paint files and folders into the folder `output`, in a style or a list of them. Work goes on as you iterate.

    The other keywords are the fields of `Settings`. With a Dask `client`, its workers paint the pictures.
    """
    return Batch(photos, styles, output, Settings().replace(**settings), overwrite).run(client)


class Batch:
    """Making one lists the photos and prepares the styles, and raises if the job as a whole cannot be done."""

    def __init__(
        self, photos: PathLike | Iterable[PathLike], styles: Any, output: PathLike, settings: Settings, overwrite: bool
    ) -> None:
        self._styles = list(styles) if isinstance(styles, list | tuple) else [styles]
        if not self._styles:
            raise SettingError("give at least one style")
        if (settings.style_labels is not None or settings.style_points is not None) and len(self._styles) > 1:
            raise SettingError("style_labels and style_points belong to one artwork, not to several styles")
        read_besides_photos = style_inputs(self._styles, settings)
        self._styles = [detached(style) for style in self._styles]
        settings = settings.replace(**with_sources(settings, detached))
        self._settings, self._overwrite = settings, overwrite
        inputs = [Path(photos)] if isinstance(photos, str | os.PathLike) else [Path(photo) for photo in photos]
        names = [style_name(style, number) for number, style in enumerate(self._styles, 1)]
        self._names = [
            os.fspath(style) if is_path(style) or is_builtin(style) else name
            for style, name in zip(self._styles, names, strict=True)
        ]
        self._layout = OutputPaths(inputs, names, Path(output))
        self._pictures = [entry for entry in self._layout.entries if not is_video(entry.photo)]
        self._videos = [entry for entry in self._layout.entries if is_video(entry.photo)]
        # A core for each picture is faster than all cores for one, whose stages do not all use them.
        cores = resolve_threads(settings.threads)
        self._threads = max(min(cores, len(self._pictures)), 1)
        self._painter = Painter(self._styles, settings.replace(threads=cores // self._threads).changed())
        self._layout.protect(read_besides_photos)
        self._digests = [style_digest(style, settings) for style in self._styles]

    def __len__(self) -> int:
        return len(self._layout.entries) * len(self._styles)

    def run(self, client: "Client | None" = None) -> Generator[Outcome, None, None]:
        """The pictures in the order of the inputs, and then the videos."""
        started = time.time()
        if client is None:
            yield from self._run_pictures(self._painter.paint, self._threads, lambda: None)
        elif self._pictures:
            from portrait_style.pipelines.cluster import ClusterPainter

            with closing(ClusterPainter(client, self._styles, self._settings)) as cluster:
                yield from self._run_pictures(cluster.paint, cluster.slots, cluster.close)
        for entry in self._videos:
            yield from (self._do_video(entry, index) for index in range(len(self._styles)))
        self._remove_leftovers(started)

    def _run_pictures(
        self, paint: Paint, threads: int, interrupt: Callable[[], None]
    ) -> Generator[Outcome, None, None]:
        window = threads * PHOTOS_AHEAD_PER_THREAD
        with closing(
            ahead(lambda entry: self._do_photo(entry, paint), self._pictures, threads, window, interrupt)
        ) as done:
            for outcomes in done:
                yield from outcomes

    def _do_photo(self, entry: Entry, paint: Paint) -> list[Outcome]:
        try:
            if entry.error is not None:
                raise entry.error
            content = file_digest(entry.photo)
        except (PortraitStyleError, OSError, ValueError) as error:
            return [self._failure(entry, index, error) for index in range(len(self._styles))]
        jobs = [digest(content, style) for style in self._digests]
        outcomes = [self._without_painting(entry, index, job) for index, job in enumerate(jobs)]
        missing = [index for index, outcome in enumerate(outcomes) if outcome is None]
        for index, painted in zip(missing, paint(entry.photo, missing) if missing else (), strict=True):
            outcomes[index] = self._save(entry, index, jobs[index], painted)
        return [outcome for outcome in outcomes if outcome is not None]

    def _without_painting(self, entry: Entry, index: int, job: str) -> Outcome | None:
        """The outcome, if the result is there already or may not be written."""
        output = self._layout.folders[index] / entry.result
        stamp = read_stamp(output)
        if stamp is not None and stamp.job == job:
            return Outcome(entry.photo, output, self._names[index], stamp.faces, skipped=True)
        try:
            if stamp is not None and not self._overwrite:
                raise OutputError(
                    f"{output}: was made from another photo, or with another style, settings or release; "
                    "choose another folder or pass --overwrite"
                )
            self._claim(output)
        except OutputError as error:
            return self._failure(entry, index, error)
        return None

    def _claim(self, output: Path) -> None:
        make_folder(output.parent)
        check_output(output, inputs=self._layout.inputs_at(output), overwrite=self._overwrite)

    def _save(self, entry: Entry, index: int, job: str, painted: Painted | PortraitStyleError) -> Outcome:
        if isinstance(painted, PortraitStyleError):
            return self._failure(entry, index, painted)
        output = self._layout.folders[index] / entry.result
        try:
            write_file(output, stamped(painted.png, Stamp(job, painted.faces)), overwrite=self._overwrite)
        except OutputError as error:
            if read_stamp(output) == Stamp(job, painted.faces):  # Another run has made this very result meanwhile.
                return Outcome(entry.photo, output, self._names[index], painted.faces, skipped=True)
            return self._failure(entry, index, error)
        return Outcome(entry.photo, output, painted.style, painted.faces, painted.timings, painted.notes)

    def _do_video(self, entry: Entry, index: int) -> Outcome:
        output = self._layout.folders[index] / entry.result
        try:
            from portrait_style.video.clips import paint_clip
            from portrait_style.video.opening import open_clip

            job = digest(file_digest(entry.photo), self._digests[index])
            if (outcome := self._without_painting(entry, index, job)) is not None:
                return outcome
            stylizer = copy.copy(self._painter.stylizers[index])
            stylizer.settings = self._settings  # With every core again.
            return paint_clip(
                open_clip(entry.photo),
                stylizer,
                output,
                self._overwrite,
                trailer=lambda faces: mp4_box(Stamp(job, faces)),
            )
        except Exception as error:  # Whatever one video does, the others go on.
            return self._failure(entry, index, error)

    def _failure(self, entry: Entry, index: int, error: Exception) -> Outcome:
        return Outcome(entry.photo, None, self._names[index], error=as_user_error(error, entry.photo))

    def _remove_leftovers(self, started: float) -> None:
        """Half-written pictures of a run that was killed. Another run's, being newer, are left alone."""
        parents = {entry.result.parent for entry in self._pictures}
        for folder in (top / parent for top in self._layout.folders for parent in parents):
            with suppress(OSError):
                for file in folder.glob(f".partial-{'[0-9a-f]' * 16}.png"):
                    if file.stat().st_mtime < started:
                        file.unlink()
