"""`portrait-style propagate`."""

from pathlib import Path
from typing import Annotated

import typer

from portrait_style.cli.outcomes import report_one
from portrait_style.cli.stylize import Fps
from portrait_style.cli.terminal import load_synthesizer, progress_bar
from portrait_style.cli.tools import Overwrite
from portrait_style.errors import SettingError
from portrait_style.outcome import Outcome


def propagate(
    clip: Annotated[
        Path, typer.Argument(metavar="CLIP", help="A video, or a folder of numbered frames.", show_default=False)
    ],
    keys: Annotated[
        list[str],
        typer.Option("--key", metavar="FRAME=PICTURE", help="A painting over that frame, counting from 0. Repeatable."),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", help="A video, a folder for frames, or a pattern such as out/%04d.png.")
    ],
    fps: Fps = None,
    threads: Annotated[int | None, typer.Option(help="The cores to use. [all]")] = None,
    overwrite: Overwrite = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON.")] = False,
) -> None:
    """Paint over one frame, or a few, and the painting moves with the video."""
    by_frame = _by_frame(keys)

    def run() -> Outcome:
        from portrait_style.video.propagation import clips

        load_synthesizer()
        with progress_bar(clip.name) as progress:
            return clips.propagate(
                clip, by_frame, output, fps=fps, overwrite=overwrite, threads=threads, progress=progress
            )

    report_one(run, clip, "", as_json)


def _by_frame(keys: list[str]) -> dict[int, Path]:
    by_frame: dict[int, Path] = {}
    for key in keys:
        frame, _, picture = key.partition("=")
        if not (frame.isdecimal() and len(frame) < 20 and picture):
            raise SettingError(f"--key takes FRAME=PICTURE, such as 0=key.png, not {key!r}")
        if int(frame) in by_frame:
            raise SettingError(f"frame {int(frame)} has two keys: {by_frame[int(frame)]} and {picture}")
        by_frame[int(frame)] = Path(picture)
    return by_frame
