"""The synthesizer on ebsynth's examples, alone or beside ebsynth's CPU build."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from timing import COMMAND, Timing, report, timed, timed_program

from portrait_style.evaluation.patches import completeness, energy, sharpness
from portrait_style.patchsynth import (
    Effort,
    Guide,
    InitialField,
    Schedule,
    load_kernels,
    synthesize,
    synthesize_with_field,
)
from sections.inputs import Inputs


@dataclass(frozen=True)
class Case:
    folder: str
    style: str
    weights: dict[str, float]
    patch_size: int = 5
    uniformity: float = 3500
    size: tuple[int, int] | None = None

    def load(self, examples):
        def read(name):
            image = Image.open(examples / self.folder / f"{name}.png")
            return np.array(image.resize(self.size or image.size, Image.Resampling.BICUBIC))

        guides = [Guide(read(f"source_{name}"), read(f"target_{name}"), w) for name, w in self.weights.items()]
        return read(f"source_{self.style}"), guides


FACE = Case("facestyle", "painting", {"Gapp": 2, "Gseg": 1.5, "Gpos": 1.5})
STYLIT = Case("stylit", "style", dict.fromkeys(["fullgi", "dirdif", "dirspc", "indirb"], 0.5))
CASES = {
    "facestyle": FACE,
    "stylit": STYLIT,
    "texbynum": Case("texbynum", "photo", {"segment": 1}, patch_size=3, uniformity=1000),
    "facestyle, 324×400, patch 7": replace(FACE, patch_size=7, size=(324, 400)),
    "facestyle, 405×500, patch 3": replace(FACE, patch_size=3, size=(405, 500)),
    "stylit, 600×456": replace(STYLIT, size=(600, 456)),
}


def synthesizer(inputs: Inputs) -> None:
    load_kernels()
    for name, case in CASES.items():
        _compare(name, case, inputs)
    flags = _flags(FACE, *FACE.load(inputs.examples), inputs.scratch)
    report(
        "synthesis, facestyle", "command", timed_program([*COMMAND, "synth", *flags], inputs.count(3)).without_memory()
    )


def inner_loop(inputs: Inputs) -> None:
    """The cost of one more probe. With no colour or uniformity term, every probe compares whole patches."""
    style, guides = FACE.load(inputs.examples)
    initial = InitialField(synthesize_with_field(style, guides).field)

    def sweep(radius: int | None, probes: int) -> Timing:
        options = {"initial": initial, "schedule": Schedule((Effort(1, 1, radius, probes),)), "threads": 1}
        return timed(lambda: synthesize(style, guides, 0, 5, 0, **options), inputs.count(3))

    for where, radius in (("nearby", 4), ("anywhere in the style", None)):
        few, many = sweep(radius, 2), sweep(radius, 12)
        each = (many.cpu - few.cpu) / (10 * initial.field[..., 0].size)
        report(f"a sweep of 12 probes {where}", "API", many.without_memory(), f"{each * 1e9:.0f} ns a probe")


def _compare(name: str, case: Case, inputs: Inputs) -> None:
    style, guides = case.load(inputs.examples)
    ours = synthesize(style, guides, 1, case.patch_size, case.uniformity)
    timing = timed(lambda: synthesize(style, guides, 1, case.patch_size, case.uniformity), inputs.count(9))
    note = ""
    if inputs.ebsynth is not None:
        peer = timed_program([inputs.ebsynth.resolve(), *_flags(case, style, guides, inputs.scratch)])
        report(f"synthesis, {name}", "ebsynth", peer.without_memory())
        theirs = np.array(Image.open(inputs.scratch / "synthesis.png"))
        triples = [(guide.source, guide.target, guide.weight) for guide in guides]
        scores = [(energy(p, style, triples), completeness(p, style), sharpness(p, style)) for p in (ours, theirs)]
        note = f"{peer.wall / timing.wall:.0f}× as fast ({peer.cpu / timing.cpu:.0f}× in CPU); "
        note += "energy {:.2f}, completeness {:.2f} and sharpness {:.2f} of ebsynth's".format(*np.divide(*scores))
    report(f"synthesis, {name}", "API", timing.without_memory(), note)


def _flags(case: Case, style: np.ndarray, guides: list[Guide], folder: Path) -> list[object]:
    """For either program, with the pictures written to `folder`."""

    def saved(name: str, pixels: np.ndarray) -> Path:
        Image.fromarray(pixels).save(folder / f"{name}.png")
        return folder / f"{name}.png"

    flags = ["-backend", "cpu", "-patchsize", case.patch_size, "-uniformity", case.uniformity]
    flags += ["-output", folder / "synthesis.png", "-style", saved("style", style)]
    for n, guide in enumerate(guides):
        flags += [
            "-guide",
            saved(f"source-{n}", guide.source),
            saved(f"target-{n}", guide.target),
            "-weight",
            guide.weight,
        ]
    return flags
