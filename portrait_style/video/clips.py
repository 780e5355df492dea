"""One clip to another, in a style."""

import math
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from portrait_style.ahead import ahead
from portrait_style.engine import KeyPainting
from portrait_style.errors import NoFaceError
from portrait_style.files import PathLike
from portrait_style.outcome import Outcome
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.settings import Settings
from portrait_style.styles.sources import style_inputs
from portrait_style.stylizer import Stylizer
from portrait_style.threads import resolve_threads
from portrait_style.video.footage import Clip, VideoFrame
from portrait_style.video.frames import Step, VideoStylizer
from portrait_style.video.opening import check_clip_output, open_clip, open_writer
from portrait_style.video.survey import Survey, survey

SITTER_PERIOD = 4  # In frames.
# Far enough to paint the next key while the last one's frames are written.
FRAMES_AHEAD, PIXELS_AHEAD = 24, 32_000_000


def stylize_video(
    video: PathLike,
    style: Any,
    output: PathLike,
    *,
    fps: float | None = None,
    overwrite: bool = False,
    progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Outcome:
    """Paint a video, a few frames in memory at a time. The other keywords are the fields of `Settings`.

    `video` may be a folder of numbered frames, at `fps`. `output` may be a folder, or a pattern such as out/%04d.png.
    """
    inputs = style_inputs([style], Settings().replace(**settings))
    clip = open_clip(video, fps)
    check_clip_output(output, clip, inputs, overwrite)
    return paint_clip(clip, Stylizer(style, **settings), output, overwrite, progress)


def paint_clip(
    clip: Clip,
    stylizer: Stylizer,
    output: PathLike,
    overwrite: bool,
    progress: Callable[[float], None] | None = None,
    trailer: Callable[[int], bytes] = lambda faces: b"",
) -> Outcome:
    """`trailer` gets the most faces in a frame, and gives the last bytes of the file."""
    helpers = min(resolve_threads(stylizer.settings.threads) - 1, 1)
    surveyed = survey(clip, helpers)
    painter = VideoStylizer(stylizer, _find_sitter(clip, surveyed, stylizer.settings))
    trace, most_faces = painter.trace, 0

    def track(numbered: tuple[int, VideoFrame]) -> tuple[VideoFrame, Step]:
        index, frame = numbered
        return frame, painter.track(surveyed.fade(index).undone(frame.picture))

    def paint_key(tracked: tuple[VideoFrame, Step]) -> tuple[VideoFrame, Step, KeyPainting | None]:
        return *tracked, painter.paint_key(tracked[1])

    # Tracking, the painting of keys, and the frames between them each have a thread.
    window = max(min(PIXELS_AHEAD // math.prod(surveyed.size(0)), FRAMES_AHEAD), 2)
    with (
        open_writer(output, clip, overwrite, lambda: trailer(most_faces)) as writer,
        closing(ahead(track, enumerate(clip.frames()), helpers, window // 2)) as tracked,
        closing(ahead(paint_key, tracked, helpers, window)) as painted,
    ):
        for index, (frame, step, key) in enumerate(painted):
            picture = surveyed.fade(index).applied(painter.show(step, key))
            with trace.stage("encoding"):
                writer.write(picture, frame)
            most_faces = max(most_faces, len(step.photo.faces))
            if progress is not None:
                progress((index + 1) / (surveyed.frames + 1))
    if progress is not None:
        progress(1.0)
    notes = (*clip.notes, *trace.notes)
    return Outcome(clip.path, Path(output), trace.style, most_faces, trace.timings, notes, frames=surveyed.frames)


def _find_sitter(clip: Clip, surveyed: Survey, settings: Settings) -> Portrait:
    """An early frame with the faces that the settings ask for, or else one with the most. Faded frames come last."""
    best, best_rank = None, (0, 0.0)
    ends = {index for shot in surveyed.shots for index in (shot[0], shot[-1])}
    for index, frame in enumerate(clip.frames()):
        fade = surveyed.fade(index)
        if (index % SITTER_PERIOD and index not in ends) or fade.share == 0:
            continue
        portrait = parse(fade.undone(frame.picture), **settings.parsing)
        if len(portrait.faces) > max(settings.faces, default=0) and fade.share == 1:
            return portrait
        if portrait.faces and (rank := (len(portrait.faces), fade.share)) > best_rank:
            best, best_rank = portrait, rank
    if best is None:
        raise NoFaceError(f"{clip.path}: no face found")
    return best
