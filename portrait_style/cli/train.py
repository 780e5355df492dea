"""`portrait-style train`: a command for each model, with a flag for each field of its options."""

from pathlib import Path
from typing import Annotated, Any

import typer

from portrait_style.cli.flags import from_flags, with_flags
from portrait_style.cli.terminal import say
from portrait_style.errors import SettingError, needs_extra
from portrait_style.files import check_output
from portrait_style.training import options as settings

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Train a model. Run a command again to resume it.")

MODELS = {
    "detector": settings.DetectorOptions,
    "landmarks": settings.LandmarkOptions,
    "parser": settings.ParserOptions,
    "lines": settings.LineOptions,
    "skin": settings.SkinOptions,
    "traits": settings.TraitOptions,
    "appearance": settings.AppearanceOptions,
    "gan": settings.GanOptions,
    "eyes": settings.EyeOptions,
    "upscaler": settings.UpscalerOptions,
}


def _add_command(model: str, options_kind: Any) -> None:
    @with_flags(options_kind, settings.Budget)
    def command(
        output: Annotated[Path, typer.Option("--output", "-o", help="The run's folder.")], **given: Any
    ) -> None:
        options, budget = from_flags(options_kind, given), from_flags(settings.Budget, given)
        with needs_extra("training", "train"):
            from portrait_style.training.loop import train
        print(train(options, budget, output, say))

    app.command(model, help=options_kind.__doc__)(command)


for _model, _options_kind in MODELS.items():
    _add_command(_model, _options_kind)


@app.command()
def label(
    folder: Path,
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV list to write.")],
    yunet: Annotated[Path | None, typer.Option(help="YuNet's ONNX file, which finds the faces.")] = None,
    dlib: Annotated[Path | None, typer.Option(help="dlib's 68-point shape predictor, which adds landmarks.")] = None,
    aligned: Annotated[
        tuple[float, float, float, float, float, float] | None,
        typer.Option(help="For an aligned set: x and y of each eye and of the mouth in its mean picture, in 0–1."),
    ] = None,
    overwrite: bool = False,
) -> None:
    """List the faces in a folder, model-labelled, for the detector and the landmarks to learn from."""
    import numpy as np
    from rich.console import Console
    from rich.progress import track

    from portrait_style.datasets.faces import write_faces
    from portrait_style.datasets.listing import training_pictures
    from portrait_style.datasets.teachers import Teachers, label_aligned

    check_output(output, overwrite=overwrite)
    files = training_pictures(folder)
    if aligned is not None:
        write_faces(output, label_aligned(files, np.reshape(aligned, (3, 2))), overwrite=overwrite)
    elif yunet is not None:
        write_faces(
            output,
            Teachers(yunet, dlib).label(track(files, "Labelling", console=Console(stderr=True))),
            overwrite=overwrite,
        )
    else:
        raise SettingError("give --yunet, or --aligned for a set that is aligned already")
    print(output)
