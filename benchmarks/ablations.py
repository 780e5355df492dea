"""AniGAN's ablations: trains each at one budget with several seeds, scores them all and prints a Markdown table.

python benchmarks/ablations.py -o OUT --aligned FOLDER --paper-aligned FOLDER --photos DIR --references DIR --anime DIR

Run it again to resume. OUT/scores is the evaluation, with its report and contact sheets.
"""

import argparse
import shlex
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from portrait_style.errors import PortraitStyleError
from portrait_style.evaluation.plan import Plan
from portrait_style.evaluation.runner import evaluate
from portrait_style.networks.architecture import ABLATIONS
from portrait_style.training.loop import train
from portrait_style.training.options import Budget, GanOptions

FULL = "full"
# Only the paper preset's discriminator has two branches.
MODELS = {"default": (FULL, "no-asc", "no-fst", "in", "lin", "adain", "adalin"), "paper": (FULL, "one-branch")}
COLUMNS = {
    "fid": ("FID", ".0f"),
    "kid": ("KID", ".3f"),
    "reference_following": ("reference following", ".2f"),
    "content_following": ("content following", ".2f"),
    "diversity": ("diversity", ".3f"),
}


@dataclass(frozen=True)
class Recipe:
    """What the models that are compared with each other share."""

    preset: str
    models: list[str]
    aligned: Path
    width: float
    steps: int

    def method(self, model: str, seed: int) -> str:
        return f"{self.preset}-{model}-{seed}"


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


def trained(recipe: Recipe, model: str, seed: int, given: argparse.Namespace) -> Path | None:
    """The exported generator, or None if training diverged."""
    data = f"{recipe.preset}-{recipe.aligned.name}-{given.pictures or 'all'}"
    # The budget is in the folder's name, so that a run is never mistaken for one at another budget.
    folder = given.output / f"{data}-width{recipe.width}-batch{given.batch}-steps{recipe.steps}" / f"{model}-{seed}"
    if (folder / "gan.onnx").exists():
        return folder / "gan.onnx"
    say(f"training {recipe.method(model, seed)}")
    options = GanOptions(
        aligned=thinned(recipe.aligned, given.pictures, given.output / data) if given.pictures else recipe.aligned,
        preset=recipe.preset,
        ablation=None if model == FULL else model,
        width=recipe.width,
        batch=given.batch,
        seed=seed,
        backbones=given.backbones,
        kid_samples=0,
    )
    try:
        return train(options, Budget(steps=recipe.steps, device=given.device), folder, lambda line: None)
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


def print_table(recipes: list[Recipe], results: dict, given: argparse.Namespace) -> None:
    scores = results["engines"]["gan"]
    rows = [["recipe", "model", *(title for title, _ in COLUMNS.values())], ["---"] * (2 + len(COLUMNS))]
    for recipe in recipes:
        for model in recipe.models:
            methods = (scores["methods"].get(recipe.method(model, seed)) for seed in range(given.seeds))
            runs = [method["figures"] for method in methods if method]
            lost = f" ({given.seeds - len(runs)} diverged)" if len(runs) < given.seeds else ""
            rows.append([recipe.preset, model + lost, *cells(runs)])
    rows += [["", name, *cells([yardstick["figures"]])] for name, yardstick in scores["yardsticks"].items()]
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", end="\n\n")
    print(f"Means of {given.seeds} seeds, with the lowest and the highest.")
    for recipe in recipes:
        print(f"The {recipe.preset} recipe: width {recipe.width}, {recipe.steps} steps of {given.batch} pictures.")
    print(f"FID and KID: {len(scores['pairs'])} avatars against {scores['real_anime']['count']} real faces,", end=" ")
    print(f"by {results['weights']['fid']}.")
    print(f"Diversity: {len(scores['diversity_pairs'])} avatars of {given.diversity_photos} photos,", end=" ")
    print(f"by {results['weights']['diversity']}.")


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True)
    add("--aligned", type=Path, help="training faces, as `train gan --aligned` keeps them")
    add("--paper-aligned", type=Path, help="the same under --preset paper; either folder may be left out")
    add("--photos", type=Path, required=True, help="held-out photos")
    add("--references", type=Path, required=True, help="held-out anime faces")
    add("--anime", type=Path, required=True, help="other real anime, for FID and KID")
    add("--width", type=float, default=0.25)
    add("--steps", type=int, default=240)
    add("--batch", type=int, default=4)
    add("--paper-width", type=float, help="[--width]")
    add("--paper-steps", type=int, help="[--steps]")
    add("--seeds", type=int, default=2)
    add("--model", action="append", choices=(FULL, *ABLATIONS), help="train only this; repeatable")
    add("--pictures", type=int, default=0, help="train on this many pictures of each domain [all]")
    add("--pairs", type=int, default=48, help="avatars for FID, KID and following")
    add("--anime-samples", type=int, default=100)
    add("--diversity-photos", type=int, default=2)
    add("--backbones", type=Path)
    add("--threads", type=int, help="for scoring; torch follows OMP_NUM_THREADS")
    add("--device", default="cpu", help="for training")
    given = parser.parse_args()
    if not (given.aligned or given.paper_aligned):
        parser.error("give --aligned, --paper-aligned or both")
    return given


def main(given: argparse.Namespace) -> None:
    budgets = {
        "default": (given.aligned, given.width, given.steps),
        "paper": (given.paper_aligned, given.paper_width or given.width, given.paper_steps or given.steps),
    }
    models = {preset: [name for name in names if name in (given.model or names)] for preset, names in MODELS.items()}
    recipes = [Recipe(name, models[name], *budget) for name, budget in budgets.items() if budget[0] and models[name]]
    for folder in (given.photos, given.references, given.anime, *(recipe.aligned for recipe in recipes)):
        if not folder.is_dir():
            sys.exit(f"{folder}: no such folder")
    variants = [
        shlex.join([recipe.method(model, seed), f"weights={weights}", "skin=reference"])
        for recipe in recipes
        for model in recipe.models
        for seed in range(given.seeds)
        if (weights := trained(recipe, model, seed, given))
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
    print_table(recipes, evaluate(plan, given.output / "scores", say), given)
    say("done")


if __name__ == "__main__":
    try:
        main(read_arguments())
    except PortraitStyleError as error:
        sys.exit(str(error))
