"""Runs a peer on the inputs of an evaluation, and writes a folder for `evaluate --compare`. Run it again to resume.

python benchmarks/peers.py ebsynth RUN PROGRAM [--preset paper] -o FOLDER
python benchmarks/peers.py white-box RUN MODEL.tflite -o FOLDER
python benchmarks/peers.py sheets RUN -o FOLDER
"""

import argparse
import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from judging.sheets import Item, write_sheets
from rivals import ebsynth, whitebox

import portrait_style as ps
from portrait_style.evaluation.places import shown_pictures
from portrait_style.evaluation.workspace import RESULTS, read_document, write_bytes
from portrait_style.images import Picture, encode_png, read_picture
from portrait_style.pipelines.stamps import Stamp, digest, file_digest, read_stamp, stamped


def table_of(run: Path, engine: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The run's results, and one engine's part of them."""
    results = read_document(run / RESULTS, "results")
    if engine not in results["engines"]:
        raise ps.InputError(f"{run}: did not evaluate the {engine} engine")
    return results, results["engines"][engine]


def run_ebsynth(given: argparse.Namespace) -> None:
    results, table = table_of(given.run, "exemplar")
    jobs = {pair["name"]: [given.run / pair["photo"], given.run / pair["style"]] for pair in table["pairs"]}
    settings = (given.preset, results["plan"]["seed"])
    # The guides are the engine's, so its code and weights decide these pictures too.
    maker = [file_digest(given.program), settings, results["environment"]]
    write_outputs(functools.partial(ebsynth.paint, given.program, *settings), maker, jobs, given.output)


def run_white_box(given: argparse.Namespace) -> None:
    _, table = table_of(given.run, "gan")
    names = dict.fromkeys(Path(pair["photo"]).stem for pair in table["pairs"] + table["likeness_pairs"])
    jobs = {name: [given.run / f"inputs/gan-full-size/photos/{name}.png"] for name in names}
    write_outputs(whitebox.Cartoonizer(given.model), file_digest(given.model), jobs, given.output)


def write_outputs(make: Callable[..., np.ndarray], maker: Any, jobs: dict[str, list[Path]], folder: Path) -> None:
    """`jobs` are the inputs for each output's name. An output is made again if they or `maker` have changed."""
    seconds = []
    for count, (name, inputs) in enumerate(jobs.items(), 1):
        output, stamp = folder / f"{name}.png", Stamp(digest(maker, [*map(file_digest, inputs)]), 1)
        if (found := read_stamp(output)) == stamp:
            continue
        if found is None and os.path.lexists(output):
            raise ps.OutputError(f"{output}: exists, and is not this script's; choose another folder")
        print(f"{count} of {len(jobs)}: {name}", file=sys.stderr)
        before = sum(os.times()[:4])
        rgb = make(*inputs)
        seconds.append(sum(os.times()[:4]) - before)
        write_bytes(output, stamped(encode_png(Picture(rgb)), stamp))
    print(f"made {len(seconds)} of {len(jobs)}" + (f", in a median of {median(seconds):.2f} CPU s" if seconds else ""))


def run_sheets(given: argparse.Namespace) -> None:
    if os.path.lexists(given.output):
        raise ps.OutputError(f"{given.output}: exists, and answers may depend on it; choose another folder")
    results, table = table_of(given.run, given.engine)
    pairs, outputs = shown_pictures(table)
    items = []
    for pair in pairs:
        photo, style = (given.run / pair[role] for role in ("photo", "style"))
        for method, places in outputs.items():
            result = read_picture(given.run / places[pair["name"]]).rgb if pair["name"] in places else None
            about = {"version": method, "photo": photo.stem, "style": style.stem}
            items.append(Item(about, read_picture(photo).rgb, read_picture(style).rgb, result))
    write_sheets(items, given.output, {"seed": results["plan"]["seed"], "versions": list(outputs)})
    print(f"Give the judge {given.output / 'sheets'}, and count with: pictures.py tally {given.output}")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)

    def command(name: str, function: Callable[[argparse.Namespace], None], about: str) -> Callable[..., Any]:
        one = commands.add_parser(name, help=about)
        one.set_defaults(command=function)
        one.add_argument("run", type=Path, help="the folder that `evaluate` wrote")
        one.add_argument("-o", "--output", type=Path, required=True)
        return one.add_argument

    add = command("ebsynth", run_ebsynth, "paint with ebsynth on our guides")
    add("program", type=Path, help="ebsynth's CPU build")
    add("--preset", choices=("default", "paper"), default="default", help="whose guides and weights it gets")
    add = command("white-box", run_white_box, "draw with White-box Cartoonization")
    add("model", type=Path, help="a .tflite file with an input of fixed size")
    add = command("sheets", run_sheets, "write blind sheets of all the run's methods, for the count of keepable ones")
    add("--engine", choices=("exemplar", "gan"), default="exemplar")
    given = parser.parse_args(arguments)
    try:
        given.command(given)
    except (ps.PortraitStyleError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
