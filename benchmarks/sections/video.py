"""Video, from file to file."""

import itertools
from pathlib import Path

from timing import COMMAND, Timing, in_new_process, report, timed, timed_program

import portrait_style as ps
from sections.inputs import ANIME_STYLE, Inputs

SQUARE, FULL_HD = (512, 512), (1920, 1080)


def video(inputs: Inputs) -> None:
    count, output = inputs.count(90), inputs.scratch / "painted.mp4"
    clip = inputs.made("square.mp4", cut_clip, inputs.video, SQUARE, count)
    for job, style, engine in (("exemplar", inputs.artwork, "exemplar"), ("avatar", ANIME_STYLE, "gan")):
        timing, frames = in_new_process(_paint, clip, style, engine, output, inputs.cut())
        report(f"{job}, {frames} frames of 512²", "API", timing, timing.rate(frames, "frames"))
    count = inputs.count(20)
    clip = inputs.made("full-hd.mp4", cut_clip, inputs.video, FULL_HD, count)
    timing = timed_program([*COMMAND, "stylize", clip, "--style", inputs.artwork, "-o", output, "--overwrite"])
    report(f"exemplar, {count} frames of 1920×1080", "command", timing, timing.rate(count, "frames"))


def cut_clip(path: Path, source: Path, size: tuple[int, int], count: int) -> None:
    """The first `count` frames, cropped about their middle."""
    import numpy as np
    from PIL import Image, ImageOps

    from portrait_style.images import Picture
    from portrait_style.video.opening import open_clip, open_writer

    clip = open_clip(source)
    with open_writer(path, clip) as writer:
        for frame in itertools.islice(clip.frames(), count):
            writer.write(Picture(np.array(ImageOps.fit(Image.fromarray(frame.picture.rgb), size))), frame)


def _paint(clip: Path, style: Path | str, engine: str, output: Path, warm_up: Path) -> tuple[Timing, int]:
    ps.stylize(warm_up, style, engine)
    outcomes = []
    timing = timed(lambda: outcomes.append(ps.stylize_video(clip, style, output, engine=engine, overwrite=True)))
    return timing, outcomes[0].frames
