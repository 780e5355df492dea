"""One clip to another, by its keys."""

import dataclasses
import itertools
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

from portrait_style.files import PathLike
from portrait_style.images import PictureSource
from portrait_style.outcome import Outcome
from portrait_style.settings import Settings
from portrait_style.threads import Workers
from portrait_style.video.opening import check_clip_output, open_clip, open_writer
from portrait_style.video.propagation.keys import Keys, over
from portrait_style.video.propagation.shots import ShotPainter
from portrait_style.video.survey import survey


def propagate(
    video: PathLike,
    keys: Mapping[int, PictureSource],
    output: PathLike,
    *,
    fps: float | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Outcome:
    """Spread painted frames over a video. `keys` holds them by the frame that each was painted over, counting from 0.

    `video` may be a folder of numbered frames, at `fps`. `output` may be a folder, or a pattern such as out/%04d.png.
    """
    threads = Settings(threads=threads).threads
    paintings, clip = Keys(keys), open_clip(video, fps)
    check_clip_output(output, clip, paintings.files, overwrite)
    surveyed = survey(clip)
    paintings.check(surveyed, clip.path)
    keyed = {shot.start: shot for shot in surveyed.shots if paintings.within(shot)}
    # Frames between two keys are painted twice.
    between = (paintings.within(shot) for shot in keyed.values())
    work, done = surveyed.frames + sum(found[-1] - found[0] + 1 - len(found) for found in between), itertools.count(1)

    def advance() -> None:
        if progress is not None:
            progress(next(done) / (work + 1))

    with Workers(threads) as workers, open_writer(output, clip, overwrite) as writer:
        painter = ShotPainter(paintings, writer.folder, workers, advance)
        frames = ((frame, surveyed.fade(number)) for number, frame in enumerate(clip.frames()))
        number = 0
        while number < surveyed.frames:
            if shot := keyed.get(number):
                with closing(painter.paint(shot, itertools.islice(frames, len(shot)))) as painted:
                    for frame, rgb in painted:
                        with painter.trace.stage("encoding"):
                            writer.write(dataclasses.replace(frame.picture, rgb=rgb), frame)
                number = shot.stop
                continue
            frame, _ = next(frames)
            rgb = frame.picture.rgb
            if paintings.within(range(number, number + 1)):  # Of a blank frame, which is in no shot.
                rgb = over(paintings.layer(number, rgb.shape[1::-1]), rgb)
            writer.write(dataclasses.replace(frame.picture, rgb=rgb), frame)
            advance()
            number += 1
    if progress is not None:
        progress(1.0)
    unkeyed = [
        f"{clip.path}: {_named(shot)} has no key, and is left as filmed"
        for shot in surveyed.shots
        if shot.start not in keyed
    ]
    notes = (*clip.notes, *unkeyed)
    return Outcome(
        clip.path, Path(output), "", painter.most_faces, painter.trace.timings, notes, frames=surveyed.frames
    )


def _named(shot: range) -> str:
    return f"the shot of frames {shot[0]} to {shot[-1]}" if len(shot) > 1 else f"the shot of frame {shot[0]}"
