"""One video file to another."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from portrait_style.ahead import ahead
from portrait_style.errors import NoFaceError, needs_extra
from portrait_style.files import PathLike, check_output
from portrait_style.outcome import Outcome
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.settings import Settings
from portrait_style.styles.sources import style_inputs
from portrait_style.stylizer import Stylizer
from portrait_style.threads import resolve_threads
from portrait_style.video.formats import format_of
from portrait_style.video.frames import VideoStylizer

if TYPE_CHECKING:
    from portrait_style.video.reading import Clip

SITTER_PERIOD = 4  # In frames.
FRAMES_AHEAD = 6


def stylize_video(
    video: PathLike,
    style: Any,
    output: PathLike,
    *,
    overwrite: bool = False,
    progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Outcome:
    """Paint a video, a few frames in memory at a time. The other keywords are the fields of `Settings`."""
    format_of(Path(output))
    check_output(output, inputs=[video, *style_inputs([style], Settings().replace(**settings))], overwrite=overwrite)
    return paint_video(Path(video), Stylizer(style, **settings), Path(output), progress)


def paint_video(
    video: Path, stylizer: Stylizer, output: Path, progress: Callable[[float], None] | None = None
) -> Outcome:
    with needs_extra("video", "video"):
        from portrait_style.video.reading import open_clip
        from portrait_style.video.writing import open_writer
    with open_clip(video) as clip:
        painter = VideoStylizer(stylizer, _find_sitter(clip, stylizer.settings))
    trace, most_faces, count = painter.trace, 0, 0
    # Tracking runs beside the painting.
    helpers = min(resolve_threads(stylizer.settings.threads) - 1, 1)
    with open_clip(video) as clip, open_writer(output, clip) as writer:
        tracked = ahead(lambda frame: (frame, painter.track(frame.picture)), clip.frames(), helpers, FRAMES_AHEAD)
        with closing(tracked):
            for count, (frame, sighting) in enumerate(tracked, 1):
                picture = painter.paint(sighting)
                with trace.stage("encoding"):
                    writer.write(picture, frame)
                most_faces = max(most_faces, len(sighting.portrait.faces))
                if progress is not None:
                    progress(count / max(clip.expected_frames, count + 1))
    if progress is not None:
        progress(1.0)
    return Outcome(video, output, trace.style, most_faces, trace.timings, tuple(trace.notes), frames=count)


def _find_sitter(clip: "Clip", settings: Settings) -> Portrait:
    """An early frame with the faces that the settings ask for, or else one with the most."""
    best = None
    for frame in clip.frames(SITTER_PERIOD):
        portrait = parse(frame.picture, **settings.parsing)
        if len(portrait.faces) > max(settings.faces, default=0):
            return portrait
        if len(portrait.faces) > (0 if best is None else len(best.faces)):
            best = portrait
    if best is None:
        raise NoFaceError(f"{clip.name}: no face found")
    return best
