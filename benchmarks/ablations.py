"""AniGAN's ablations: trains each at one budget with several seeds, scores them all and prints a Markdown table.

python benchmarks/ablations.py -o OUT --aligned FOLDER --paper-aligned FOLDER --photos DIR --references DIR --anime DIR

Run it again to resume. OUT/scores is the evaluation, with its report and contact sheets.
"""

import argparse
import shlex
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from portrait_style.errors import PortraitStyleError
from portrait_style.evaluation.plan import Plan
from portrait_style.evaluation.runner import evaluate
from portrait_style.networks.architecture import ABLATIONS
from portrait_style.training.loop import train
from portrait_style.training.options import Budget, GanOptions

FULL = "full"
MODELS = (FULL, *ABLATIONS)
COLUMNS = {
    "fid": ("FID", ".0f"),
    "kid": ("KID", ".3f"),
    "reference_following": ("reference following", ".2f"),
    "content_following": ("content following", ".2f"),
    "diversity": ("diversity", ".3f"),
}


def say(line: str) -> None:
    print(f"[{time.process_time() / 60:.1f} CPU-min] {line}", file=sys.stderr, flush=True)


def thinned(aligned: Path, count: int, folder: Path) -> Path:
    """A copy with `count` evenly spaced pictures of each domain, since every run loads all that it is given."""

    def left_out(parent: str, names: list[str]) -> list[str]:
        numbers = sorted({Path(name).stem for name in names if name[0].isdigit()})
        kept = {numbers[turn * len(numbers) // count] for turn in range(count)} if numbers else set()
        return [name for name in names if name[0].isdigit() and Path(name).stem not in kept]

    if not folder.exists():
        unfinished = folder.with_name(f"{folder.name}.part")
        shutil.copytree(aligned, unfinished, ignore=left_out, dirs_exist_ok=True)
        unfinished.rename(folder)
    return folder


def trained(model: str, seed: int, given: argparse.Namespace) -> Path | None:
    """The exported generator, or None if training diverged."""
    data = f"{given.aligned.name}-{given.pictures or 'all'}"
    # The budget is in the folder's name, so that a run is never mistaken for one at another budget.
    folder = given.output / f"{data}-width{given.width}-batch{given.batch}-steps{given.steps}" / f"{model}-{seed}"
    if (folder / "gan.onnx").exists():
        return folder / "gan.onnx"
    say(f"training {model}-{seed}")
    options = GanOptions(
        aligned=thinned(given.aligned, given.pictures, given.output / data) if given.pictures else given.aligned,
        preset="paper",
        ablation=None if model == FULL else model,
        width=given.width,
        batch=given.batch,
        seed=seed,
        backbones=given.backbones,
        kid_samples=0,
    )
    try:
        return train(options, Budget(steps=given.steps, device=given.device), folder, lambda line: None)
    except PortraitStyleError as error:
        if "diverged" not in str(error):
            raise
        say(str(error))
        return None


def cells(runs: list[dict]) -> list[str]:
    """Each measure's mean over the runs' figures, with their lowest and highest."""
    row = []
    for name, (_, form) in COLUMNS.items():
        values = [figures[name]["value"] for figures in runs if name in figures]
        spread = f" ({min(values):{form}} to {max(values):{form}})" if len(values) > 1 else ""
        row.append(f"{np.mean(values):{form}}{spread}" if values else "")
    return row


def print_table(models: Sequence[str], results: dict, given: argparse.Namespace) -> None:
    scores = results["engines"]["gan"]
    rows = [["model", *(title for title, _ in COLUMNS.values())], ["---"] * (1 + len(COLUMNS))]
    for model in models:
        methods = (scores["methods"].get(f"{model}-{seed}") for seed in range(given.seeds))
        runs = [method["figures"] for method in methods if method]
        lost = f" ({given.seeds - len(runs)} diverged)" if len(runs) < given.seeds else ""
        rows.append([model + lost, *cells(runs)])
    rows += [[name, *cells([yardstick["figures"]])] for name, yardstick in scores["yardsticks"].items()]
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", end="\n\n")
    print(f"Means of {given.seeds} seeds, with the lowest and the highest.")
    print(f"Width {given.width}, {given.steps} steps of {given.batch} pictures.")
    print(f"FID and KID: {len(scores['pairs'])} avatars against {scores['real_anime']['count']} real faces,", end=" ")
    print(f"by {results['weights']['fid']}.")
    print(f"Diversity: {len(scores['diversity_pairs'])} avatars of {given.diversity_photos} photos,", end=" ")
    print(f"by {results['weights']['diversity']}.")


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True)
    add("--aligned", type=Path, required=True, help="training faces, as `train gan --aligned` keeps them")
    add("--photos", type=Path, required=True, help="held-out photos")
    add("--references", type=Path, required=True, help="held-out anime faces")
    add("--anime", type=Path, required=True, help="other real anime, for FID and KID")
    add("--width", type=float, default=0.25)
    add("--steps", type=int, default=240)
    add("--batch", type=int, default=4)
    add("--seeds", type=int, default=2)
    add("--model", action="append", choices=MODELS, help="train only this; repeatable")
    add("--pictures", type=int, default=0, help="train on this many pictures of each domain [all]")
    add("--pairs", type=int, default=48, help="avatars for FID, KID and following")
    add("--anime-samples", type=int, default=100)
    add("--diversity-photos", type=int, default=2)
    add("--backbones", type=Path)
    add("--threads", type=int, help="for scoring; torch follows OMP_NUM_THREADS")
    add("--device", default="cpu", help="for training")
    return parser.parse_args()


def main(given: argparse.Namespace) -> None:
    models = given.model or MODELS
    for folder in (given.photos, given.references, given.anime, given.aligned):
        if not folder.is_dir():
            sys.exit(f"{folder}: no such folder")
    variants = [
        shlex.join([f"{model}-{seed}", f"weights={weights}", "skin=reference"])
        for model in models
        for seed in range(given.seeds)
        if (weights := trained(model, seed, given))
    ]
    if not variants:
        sys.exit("no run finished")
    plan = Plan(
        shown_pairs=12,
        photos=given.photos,
        references=given.references,
        anime=given.anime,
        variant=tuple(variants),
        measure=("fid", "following", "diversity"),
        pairs=given.pairs,
        costly_pairs=given.diversity_photos,
        anime_samples=given.anime_samples,
        threads=given.threads,
    )
    print_table(models, evaluate(plan, given.output / "scores", say), given)
    say("done")


if __name__ == "__main__":
    try:
        main(read_arguments())
    except PortraitStyleError as error:
        sys.exit(str(error))
