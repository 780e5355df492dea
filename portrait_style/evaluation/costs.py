"""Measures that need a run of their own: time, peak memory and patch energy."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from portrait_style.errors import PortraitStyleError
from portrait_style.evaluation.patches import energy
from portrait_style.exemplar.presets import choose_recipe
from portrait_style.images import Picture
from portrait_style.parsing.portrait import Portrait
from portrait_style.settings import Settings
from portrait_style.stylizer import Stylizer

_STYLIZE = "import json, sys, portrait_style as ps; ps.stylize(*sys.argv[1:3], **json.loads(sys.argv[3]))"
# A child's peak starts at its parent's, so a small process stands between us and the job.
_WATCH = (
    "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
)


def timed(stylizer: Stylizer, photo: Picture) -> dict[str, Any]:
    """Seconds from pixels to picture, parsing included: wall, CPU, and wall by stage."""
    wall, cpu = time.perf_counter(), time.process_time()
    stages = stylizer.render(photo).trace.timings
    return {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu, "stages": stages}


def peak_memory(photo: Path, style: Path, settings: Settings) -> float:
    """The most resident megabytes of a new process that stylizes one photo."""
    python = [sys.executable, "-P", "-c"]
    job = [*python, _STYLIZE, str(photo.absolute()), str(style.absolute()), json.dumps(settings.changed(), default=str)]
    run = subprocess.run([*python, _WATCH, *job], capture_output=True, text=True, errors="replace")
    if run.returncode:
        cause = run.stderr.strip().rpartition("\n")[2] or "the process was stopped"
        raise PortraitStyleError(f"{photo}: peak memory cannot be measured ({cause}); pass --skip memory")
    return int(run.stdout.split()[-1]) * (1 if sys.platform == "darwin" else 1024) / 1e6


def painting_energy(stylizer: Stylizer, photo: Portrait) -> float:
    """Of the exemplar engine's patches at their working size, under the guides and weights that made it."""
    trace, weights = stylizer.render(photo).trace, choose_recipe(stylizer.settings, photo.face_side).weights
    assert trace.source is not None and trace.assembled is not None
    guides = [(source, target, weights[name]) for name, (source, target) in trace.guides.items()]
    return energy(trace.assembled, trace.source, guides)
