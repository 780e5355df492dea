"""One step of each trainer on the CPU, on a small set made from the photos."""

import pkgutil
from pathlib import Path

from timing import report, timed

import portrait_style as ps
from portrait_style.cli.startup import tune_process
from portrait_style.datasets.faces import LabelledFace, write_faces
from portrait_style.images import list_pictures, write_labels, write_picture
from portrait_style.parsing.regions import PALETTE
from portrait_style.training import options as models
from sections.inputs import Inputs

BATCH = 8


def training(inputs: Inputs) -> None:
    tune_process()  # As the command does, before torch loads.
    import torch
    from safetensors.torch import save_file

    from portrait_style.networks.whitening import FULL_WIDTHS, WhiteningPair

    folder = inputs.scratch / "training"
    photos, faces = _labelled_set(inputs.portraits(4), folder)
    # An untrained teacher takes as long as the real one.
    save_file(WhiteningPair(FULL_WIDTHS[:3]).state_dict(), folder / "wct_relu3_1.safetensors")
    shared = {"batch": BATCH, "backbones": inputs.backbones}
    unpaired = {"photos": photos, "anime": (inputs.anime(),), "backbones": inputs.backbones}
    for name, steps, options in (
        ("detector", 3, models.DetectorOptions(faces=faces, **shared)),
        ("landmarks", 3, models.LandmarkOptions(faces=faces, **shared)),
        ("parser", 3, models.ParserOptions(regions=photos, **shared)),
        ("appearance", 3, models.AppearanceOptions(pictures=photos, vgg=folder, **shared)),
        ("upscaler", 3, models.UpscalerOptions(anime=unpaired["anime"], **shared)),
        ("gan", 2, models.GanOptions(batch=BATCH, **unpaired)),
        ("gan, paper preset", 1, models.GanOptions(batch=1, preset="paper", **unpaired)),
    ):
        kind = pkgutil.resolve_name(f"portrait_style.training.{options.task}")
        task = kind(kind.prepare(options, folder / name), torch.device("cpu"))
        task.advance(0.5)
        if steps > 1:  # A step that takes many seconds needs no warming up.
            task.step()
        timing = timed(task.step, inputs.count(steps)).without_memory()
        report(f"training step of {options.batch}, {name}", "API", timing, timing.rate(options.batch, "samples"))


def _labelled_set(source: Path, folder: Path) -> tuple[tuple[Path], tuple[Path]]:
    """A folder of photos beside their model-labelled regions, and the list of their faces."""
    (folder / "photos").mkdir(parents=True)
    faces = []
    for file in list_pictures(source):
        portrait, path = ps.parse(file), folder / "photos" / file.name
        write_picture(path, portrait.picture)
        write_labels(path.with_suffix(".png"), portrait.labels, PALETTE)
        faces += [LabelledFace(path, face.anchors, face.landmarks) for face in portrait.faces]
    write_faces(folder / "faces.csv", faces)
    return (folder / "photos",), (folder / "faces.csv",)
