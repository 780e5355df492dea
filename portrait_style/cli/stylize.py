"""`portrait-style stylize`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from portrait_style.cli.flags import from_flags, with_flags
from portrait_style.cli.terminal import load_synthesizer, progress_bar, say
from portrait_style.cli.tools import Overwrite
from portrait_style.settings import Settings


@with_flags(Settings)
def stylize(
    photo: Annotated[Path, typer.Argument(show_default=False)],
    style: Annotated[str, typer.Option(help="A picture, a built-in name, a .style file, or a folder to choose from.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="[PHOTO-STYLE.png, here]")] = None,
    labels: Annotated[Path | None, typer.Option(help="The photo's corrected labels, as `parse` writes them.")] = None,
    save_guides: Annotated[Path | None, typer.Option(help="A folder for pictures of the guides and the field.")] = None,
    overwrite: Overwrite = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each picture.")] = False,
    **given: Any,
) -> None:
    """Paint a photo in a style."""
    from portrait_style.images import Picture, check_picture_output, read_picture, write_picture
    from portrait_style.stylizer import Stylizer

    settings = from_flags(Settings, given)
    output = output or Path(f"{photo.stem}-{Path(style).stem}.png")
    inputs = [
        path
        for path in (photo, style, labels, settings.style_labels, settings.blend_with, *settings.region_styles.values())
        if path
    ]
    check_picture_output(output, inputs=inputs, overwrite=overwrite)
    picture = read_picture(photo)
    stylizer = Stylizer(style, **settings.changed())
    if settings.engine == "exemplar" or not settings.avatar:
        load_synthesizer()
    with progress_bar(photo.name) as progress:
        result = stylizer.render(picture, labels=labels, progress=progress)
    write_picture(output, result.picture)
    if save_guides is not None:
        save_guides.mkdir(parents=True, exist_ok=True)
        for name, rgb in result.trace.pictures().items():
            write_picture(
                check_picture_output(save_guides / f"{name}.png", inputs=inputs, overwrite=overwrite), Picture(rgb)
            )
    for note in result.trace.notes:
        say(note)
    if result.trace.style != style:
        say(f"{photo}: painted after {result.trace.style}")
    record = {
        "input": str(photo),
        "output": str(output),
        "faces": len(result.portrait.faces),
        "timings": result.trace.timings,
    }
    print(json.dumps(record) if as_json else output)
