"""Times the synthesizer, alone or beside ebsynth's CPU build, and compares their pictures.

python benchmarks/synthesizer.py EXAMPLES --ebsynth PROGRAM [--cases facestyle ...]
python benchmarks/synthesizer.py EXAMPLES --alone portrait|print|inner-loop

EXAMPLES is the `examples` folder of ebsynth's repository.
"""

import argparse
import os
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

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
    "face-small-patch-7": replace(FACE, patch_size=7, size=(324, 400)),
    "face-small-patch-3": replace(FACE, patch_size=3, size=(405, 500)),
    "stylit-small": replace(STYLIT, size=(400, 304)),
}


def timed(job, repeats=9):
    """The last result, and the median wall and CPU seconds."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        result = job()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return result, *np.median(times, axis=0)


def run_ebsynth(program, case, style, guides):
    """Its picture, and its wall and CPU seconds, which include reading and writing PNG files."""
    with tempfile.TemporaryDirectory() as folder:

        def save(name, pixels):
            Image.fromarray(pixels).save(Path(folder, f"{name}.png"))
            return f"{name}.png"

        command = [program.resolve(), "-backend", "cpu", "-style", save("style", style)]
        command += ["-patchsize", case.patch_size, "-uniformity", case.uniformity]
        for n, guide in enumerate(guides):
            command += ["-guide", save(f"s{n}", guide.source), save(f"t{n}", guide.target), "-weight", guide.weight]
        wall, before = time.perf_counter(), os.times()
        subprocess.run(list(map(str, command)), cwd=folder, check=True, stdout=subprocess.DEVNULL)
        wall, after = time.perf_counter() - wall, os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return np.array(Image.open(Path(folder, "output.png"))), wall, cpu


def compare(name, examples, program):
    case = CASES[name]
    style, guides = case.load(examples)
    theirs, their_wall, their_cpu = run_ebsynth(program, case, style, guides)
    ours, wall, cpu = timed(lambda: synthesize(style, guides, 1, case.patch_size, case.uniformity))
    triples = [(guide.source, guide.target, guide.weight) for guide in guides]
    scores = [(energy(p, style, triples), completeness(p, style), sharpness(p, style)) for p in (ours, theirs)]
    cells = [name, f"{their_wall:.1f} ({their_cpu:.1f})", f"{wall:.3f} ({cpu:.3f})"]
    cells += [f"{their_wall / wall:.0f}× ({their_cpu / cpu:.0f}×)", *(f"{ratio:.2f}" for ratio in np.divide(*scores))]
    print("|", " | ".join(cells), "|", flush=True)


def portrait(examples):
    style, guides = replace(FACE, size=(600, 800)).load(examples)
    guides += guides[1:]
    _, wall, cpu = timed(lambda: synthesize(style, guides, vote="contrast"))
    print(f"600×800, 13 guide channels, contrast vote: {wall:.3f} s ({cpu:.3f} s CPU)")


def large_print(examples):
    style, guides = FACE.load(examples)
    initial = InitialField(synthesize_with_field(style, guides).field, 1, style.shape[:2])
    style, guides = replace(FACE, size=(4410, 5444)).load(examples)
    _, wall, cpu = timed(lambda: synthesize(style, guides, vote="contrast", initial=initial), repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"24 megapixels, refined from level 1: {wall:.1f} s ({cpu:.1f} s CPU), peak {peak:.0f} MB with the inputs")


def inner_loop(examples):
    """The cost of one more probe. With no colour or uniformity term, every probe compares whole patches."""
    style, guides = FACE.load(examples)
    initial = InitialField(synthesize_with_field(style, guides).field)

    def seconds(radius, probes):
        options = {"initial": initial, "schedule": Schedule((Effort(1, 1, radius, probes),)), "threads": 1}
        return timed(lambda: synthesize(style, guides, 0, 5, 0, **options), repeats=3)[2]

    for radius in (4, None):
        each = (seconds(radius, 12) - seconds(radius, 2)) / (10 * initial.field[..., 0].size)
        print(f"radius {radius or 'whole style'}: {each * 1e9:.0f} ns a probe")


def main():
    alone = {"portrait": portrait, "print": large_print, "inner-loop": inner_loop}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("examples", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--ebsynth", type=Path)
    mode.add_argument("--alone", choices=alone)
    arguments = parser.parse_args()
    load_kernels()
    if arguments.alone:
        alone[arguments.alone](arguments.examples)
        return
    print("| case | ebsynth, s (CPU) | ours, s (CPU) | speed-up (CPU) | energy | completeness | sharpness |")
    print("| --- " * 7 + "|")
    for name in arguments.cases:
        compare(name, arguments.examples, arguments.ebsynth)


if __name__ == "__main__":
    main()
