"""`portrait-style stylize`."""

import os
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from portrait_style.cli.flags import from_flags, with_flags
from portrait_style.cli.outcomes import report, report_one
from portrait_style.cli.startup import load_kernels_for, render_from_cold
from portrait_style.cli.terminal import progress_bar, say
from portrait_style.cli.tools import Overwrite
from portrait_style.errors import SettingError
from portrait_style.files import make_folder
from portrait_style.outcome import Outcome
from portrait_style.settings import Settings
from portrait_style.video.formats import format_of, is_frame_pattern, is_video

if TYPE_CHECKING:
    from portrait_style.result import Trace

DEFAULT_FOLDER = "stylized"
# Where stderr is a log and not a terminal, progress is a line after this many results.
RESULTS_PER_LINE = 25
CLEAR_LINE = "\r\x1b[2K"

Fps = Annotated[float | None, typer.Option(help="The frames a second of a folder of frames. [25]")]


class _Corrections(NamedTuple):
    """Of one photo, by the names that `Stylizer.render` has for them."""

    labels: Path | None
    points: Path | None
    retakes: list[Path]

    @property
    def files(self) -> list[Path]:
        return [*filter(None, (self.labels, self.points)), *self.retakes]


@with_flags(Settings)
def stylize(
    photos: Annotated[
        list[Path], typer.Argument(metavar="PHOTO...", help="Pictures, folders or videos.", show_default=False)
    ],
    styles: Annotated[
        list[str],
        typer.Option(
            "--style", help="A picture, a built-in name, a .style file, or a folder to choose from. Repeatable."
        ),
    ],
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            help="A file, a folder, or for a clip's frames a pattern such as out/%04d.png. "
            f"[PHOTO-STYLE.png; {DEFAULT_FOLDER}/ for several]",
        ),
    ] = None,
    labels: Annotated[Path | None, typer.Option(help="The photo's corrected labels, as `parse` writes them.")] = None,
    points: Annotated[
        Path | None, typer.Option(help="The photo's landmarks, as `parse --save-points` writes them.")
    ] = None,
    retakes: Annotated[
        list[Path] | None,
        typer.Option("--retake", metavar="MASK", help="Paint again where this mask is white. Repeatable."),
    ] = None,
    save_guides: Annotated[Path | None, typer.Option(help="A folder for pictures of the guides and the field.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler, whose workers paint the pictures.")] = None,
    fps: Fps = None,
    overwrite: Overwrite = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each picture.")] = False,
    **given: Any,
) -> None:
    """Paint photos, folders of them or videos in a style."""
    settings = from_flags(Settings, given)
    photo, style = photos[0], styles[0]
    to_folder = output is not None and (output.endswith(("/", os.sep)) or os.path.isdir(output))  # noqa: PTH112
    is_folder = os.path.isdir(photo)  # noqa: PTH112, which never raises.
    # A folder is a clip if its result is one.
    to_clip = output is not None and not to_folder and (is_video(Path(output)) or is_frame_pattern(Path(output)))
    is_clip = to_clip if is_folder else is_video(photo)
    several = len(photos) > 1 or len(styles) > 1 or (is_folder and not is_clip)
    if fps is not None and (several or not is_clip):
        raise SettingError("--fps goes with one folder of frames, and a video for -o")
    corrections = _Corrections(labels, points, retakes or [])
    for_one_photo = bool(corrections.files or save_guides)
    if for_one_photo and (several or scheduler or is_clip):
        raise SettingError(
            "--labels, --points, --retake and --save-guides go with one photo in one style, on this machine"
        )
    if save_guides and not settings.synthesizes:
        raise SettingError("--save-guides has nothing to save: anime is drawn without guides")
    if scheduler and (is_clip or any(map(is_video, photos))):
        raise SettingError("a video is painted on one machine, since each frame needs the last: leave out --scheduler")
    if several or scheduler or (to_folder and not for_one_photo):
        if not to_folder and output is not None and _names_a_file(Path(output)):
            raise SettingError(f"{output}: this call needs a folder for -o, not a file")
        _paint_batch(photos, styles, Path(output or DEFAULT_FOLDER), settings, scheduler, overwrite, as_json)
        return

    suffix = ".mp4" if is_video(photo) else ".png"
    file = Path(output or f"{photo.stem}-{Path(style).stem}{suffix}")
    file = file / f"{photo.stem}{suffix}" if to_folder else file

    def run() -> Outcome:
        if is_clip:
            if not is_frame_pattern(file):
                format_of(file)  # A bare name would be a folder of frames, and the next time a folder for a video.
            return _paint_video(photo, style, file, settings, overwrite, fps)
        return _paint_photo(photo, style, file, settings, overwrite, corrections, save_guides)

    report_one(run, photo, style, as_json)


def _names_a_file(output: Path) -> bool:
    from portrait_style.images import OUTPUT_SUFFIXES

    return output.suffix.lower() in OUTPUT_SUFFIXES or is_video(output)


def _paint_photo(
    photo: Path,
    style: str,
    output: Path,
    settings: Settings,
    overwrite: bool,
    corrections: _Corrections,
    guides: Path | None,
) -> Outcome:
    from portrait_style.images import check_picture_output, read_picture, write_picture
    from portrait_style.styles.sources import style_inputs

    inputs = [photo, *corrections.files, *style_inputs([style], settings)]
    check_picture_output(output, inputs=inputs, overwrite=overwrite)
    picture = read_picture(photo)
    with progress_bar(photo.name) as progress:
        result = render_from_cold(picture, style, settings, progress=progress, **corrections._asdict())
    trace = result.trace
    if guides is not None:  # First, so that a refusal leaves no result to stand in the way of the next try.
        _save_guides(trace, guides, inputs, overwrite)
    write_picture(output, result.picture, overwrite=overwrite, threads=settings.threads)
    return Outcome(photo, output, trace.style, len(result.portrait.faces), trace.timings, tuple(trace.notes))


def _save_guides(trace: "Trace", folder: Path, inputs: list[Path], overwrite: bool) -> None:
    from portrait_style.images import Picture, check_picture_output, write_picture

    make_folder(folder)
    pictures = {
        check_picture_output(folder / f"{name}.png", inputs=inputs, overwrite=overwrite): rgb
        for name, rgb in trace.pictures().items()
    }
    for path, rgb in pictures.items():
        write_picture(path, Picture(rgb), overwrite=overwrite)


def _paint_video(
    video: Path, style: str, output: Path, settings: Settings, overwrite: bool, fps: float | None
) -> Outcome:
    from portrait_style.video.clips import stylize_video

    load_kernels_for(settings)
    with progress_bar(video.name) as progress:
        return stylize_video(
            video, style, output, fps=fps, overwrite=overwrite, progress=progress, **settings.changed()
        )


def _paint_batch(
    photos: list[Path],
    styles: list[str],
    output: Path,
    settings: Settings,
    scheduler: str | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    from portrait_style.pipelines.batch import Batch

    batch = Batch(photos, styles, output, settings, overwrite)
    said: set[str] = set()
    skipped = failed = 0
    with ExitStack() as stack:
        client = None
        if scheduler is None:
            load_kernels_for(settings)
        else:
            from portrait_style.pipelines.cluster import connect, worker_threads

            client = stack.enter_context(connect(scheduler))
            if not worker_threads(client):
                say(f"{scheduler}: waiting for a worker")
        progress = stack.enter_context(progress_bar(f"{len(batch)} results"))
        for count, outcome in enumerate(stack.enter_context(closing(batch.run(client))), 1):
            if sys.stdout.isatty() and sys.stderr.isatty():
                print(CLEAR_LINE, end="")  # The bar is there, and draws itself again below.
            report(outcome, styles, as_json, said)
            failed += outcome.error is not None
            skipped += outcome.skipped
            progress(count / len(batch))
            if count % RESULTS_PER_LINE == 0 and count < len(batch) and not sys.stderr.isatty():
                say(f"{count} of {len(batch)}")
    if len(batch) > 1 or skipped:
        say(f"{len(batch) - skipped - failed} painted, {skipped} already done, {failed} failed")
    if failed:
        raise typer.Exit(1)
