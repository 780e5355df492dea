"""GAN runs of releases 0.1 and 0.2. The paper's go on as they began; the default recipe's only export."""

import dataclasses
import json
from pathlib import Path

from portrait_style.errors import InputError
from portrait_style.networks.architecture import Architecture, varied_architecture
from portrait_style.networks.backbones import load_tensors, read_tensors
from portrait_style.networks.export import read_export
from portrait_style.networks.generator import Generator
from portrait_style.networks.generator_files import export_generator
from portrait_style.training.options import GanOptions
from portrait_style.training.run import Run

COMPACT = Architecture(
    encoder=(16, 48, 96, 160),
    decoder=(96, 64, 32),
    style=(16, 32, 64, 96, 96),
    spare_outputs=0,
    outer_kernel=3,
    decoder_kernel=3,
    padding="zeros",
    compact=True,
)


class EarlierGanOptions(GanOptions):
    published = False

    @property
    def architecture(self) -> Architecture:
        return _as_then(super().architecture)


def _as_then(shape: Architecture) -> Architecture:
    return shape if shape.fst else dataclasses.replace(shape, norm="polin")


def earlier_preset(run: Run) -> str | None:
    """Of a GAN run that an earlier release began."""
    saved = run.saved_options() if run.checkpoint.exists() else {}
    return saved["preset"] if (saved.get("format"), saved.get("model")) == (1, "gan") else None


def export_retired(run: Run) -> None:
    saved = run.saved_options()
    generator = Generator(_as_then(varied_architecture(COMPACT, saved["ablation"], saved["width"])))
    tensors = read_tensors(run.checkpoint)
    average = {name.removeprefix("average."): tensors[name] for name in tensors if name.startswith("average.")}
    load_tensors(generator, average, run.checkpoint)
    export_generator(
        generator, run.export("gan"), layout=_layout_version(run, saved["aligned"]), steps=run.position().step
    )


def _layout_version(run: Run, aligned: str | None) -> int:
    """It was the format of the run's aligned folder."""
    record = Path(aligned or run.folder / "aligned") / "aligned.json"
    if record.exists():
        return json.loads(record.read_text())["format"]
    if run.export("gan").exists():
        return read_export(run.export("gan"), "gan")[1].get("layout", 1)
    raise InputError(f"{record}: is missing, and it alone tells which layout this run was trained on")
