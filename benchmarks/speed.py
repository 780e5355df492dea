"""Times everything, through the API, the command and the studio, and prints one Markdown table. Needs Linux.

    python benchmarks/speed.py PHOTO ARTWORK --photos FOLDER --video CLIP --examples FOLDER [--ebsynth PROGRAM]

API rows are warm medians, each from a process of its own. Commands start fresh. Memory is the process's peak.
"""

import argparse
import pkgutil
import sys
import tempfile
import traceback
from pathlib import Path

from sections.inputs import Inputs
from timing import HEADER, in_new_process

# Each section's function, and the arguments that it needs.
SECTIONS = {
    "portrait": ("stills.portrait", ()),
    "sizes": ("stills.sizes", ()),
    "groups": ("stills.groups", ("photos",)),
    "styles": ("stills.styles", ()),
    "commands": ("commands.commands", ()),
    "folders": ("folders.folders", ("photos",)),
    "video": ("video.video", ("video",)),
    "propagation": ("video.propagation", ("video",)),
    "studio": ("studio.studio", ()),
    "evaluation": ("evaluation.evaluation", ("photos",)),
    "training": ("training.training", ("photos",)),
    "synthesizer": ("synthesizer.synthesizer", ("examples",)),
}
ON_REQUEST = {
    "features": ("features.features", ()),
    "extremes": ("stills.extremes", ()),
    "long-folder": ("folders.long_folder", ()),
    "inner-loop": ("synthesizer.inner_loop", ("examples",)),
}


def run_section(function: str, inputs: Inputs) -> None:
    pkgutil.resolve_name(f"sections.{function}")(inputs)


def main() -> None:
    known = SECTIONS | ON_REQUEST
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photo", type=Path, help="a portrait, which is cut to each size")
    parser.add_argument("artwork", type=Path)
    parser.add_argument("--photos", type=Path, help="a folder of portraits, with a group among them")
    parser.add_argument("--video", type=Path, help="a talking head")
    parser.add_argument("--examples", type=Path, help="the `examples` folder of ebsynth's repository")
    parser.add_argument("--ebsynth", type=Path, help="its CPU build, to compare with; adds minutes")
    parser.add_argument("--backbones", type=Path, help="as for `train`, in place of a download")
    parser.add_argument("--quick", action="store_true", help="a rehearsal, with few repeats, pictures and frames")
    parser.add_argument(
        "--only", nargs="+", choices=known, default=SECTIONS, help=f"by default all but {', '.join(ON_REQUEST)}"
    )
    given = vars(parser.parse_args())
    failed = []
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.pop("only"):
            function, needs = known[name]
            if missing := [f"--{need}" for need in needs if given[need] is None]:
                print(f"{name}: left out, for want of {' and '.join(missing)}", file=sys.stderr)
                continue
            try:
                in_new_process(run_section, function, Inputs(scratch=Path(scratch), **given))
            except Exception:  # The other sections are still worth having.
                traceback.print_exc()
                failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
