"""Each feature at three sizes, through the API, the command and HTTP. A plain painting is the yardstick."""

from collections.abc import Iterator
from pathlib import Path

import httpx
from timing import COMMAND, Timing, report, timed_program

import portrait_style as ps
from sections.inputs import ANIME_STYLE, PORTRAIT, Inputs
from sections.stills import stylizing
from sections.studio import server

Options = dict[str, str | Path]


def features(inputs: Inputs) -> None:
    for size, repeats in (("96×128", 3), (PORTRAIT, 3), ("24 MP", 1)):
        turns = range(inputs.count(repeats))
        with server() as (client, timed, _):
            for name, photo, options in _jobs(inputs, size):
                job = f"{name}, {size}"
                keywords = {key: [value] if key == "retakes" else value for key, value in options.items()}
                report(job, "API", stylizing(inputs, photo, repeats, prepared=True, **keywords))
                report(job, "command", timed_program(_command(photo, options, inputs.scratch), len(turns)))
                _post(client, inputs.cut(), {key: options[key] for key in ("style", "engine") if key in options})
                timings = [timed(lambda: _post(client, photo, options)) for _ in turns]  # noqa: B023
                report(job, "HTTP", Timing.median_of(timings).without_memory())


def _jobs(inputs: Inputs, size: str) -> Iterator[tuple[str, Path, Options]]:
    photo = inputs.cut(size)
    oil: Options = {"style": "oil"}
    anime: Options = {"style": ANIME_STYLE, "engine": "gan"}
    yield "painting", photo, oil
    yield "drawing", photo, {"style": "sketch"}
    yield "bust", photo, oil | {"frame": "bust"}
    yield "on its side", inputs.made(f"turned-{size}.jpg", _turned, photo), oil
    yield "a retake", photo, oil | {"retakes": inputs.made("retake.png", _spot, inputs.cut())}
    yield "corrected labels", photo, oil | {"labels": inputs.made("labels.png", _corrected, inputs.cut())}
    yield "avatar", photo, anime
    yield "anime bust", photo, anime | {"frame": "bust"}


def _command(photo: Path, options: Options, folder: Path) -> list[object]:
    flags = [f"--{'retake' if key == 'retakes' else key}={value}" for key, value in options.items()]
    return [*COMMAND, "stylize", photo, *flags, "-o", folder / "out.png", "--overwrite"]


def _post(client: httpx.Client, photo: Path, options: Options) -> None:
    files = {key: value.read_bytes() for key, value in (options | {"photo": photo}).items() if isinstance(value, Path)}
    fields = {key: value for key, value in options.items() if key not in files}
    client.post("/api/stylize", data=fields, files=files).raise_for_status()


def _turned(path: Path, photo: Path) -> None:
    from PIL import Image

    Image.open(photo).transpose(Image.Transpose.ROTATE_90).save(path, quality=92)


def _spot(path: Path, photo: Path) -> None:
    from PIL import Image

    mask = Image.new("L", Image.open(photo).size)
    mask.paste(255, (100, 600, 250, 750))
    mask.save(path)


def _corrected(path: Path, photo: Path) -> None:
    from portrait_style.images import encode_labels
    from portrait_style.parsing.regions import PALETTE

    labels = ps.parse(photo).labels.copy()
    labels[40:120, 40:120] = ps.Region.CLOTH
    path.write_bytes(encode_labels(labels, PALETTE))
