"""AniGAN's ablations: trains each at one budget with several seeds, scores them all and prints a Markdown table.

python benchmarks/ablations.py -o OUT --aligned FOLDER --photos DIR --references DIR

Run it again to resume, or with more steps to train on. Each run's folder gets a sheet of held-out pairs.
"""

import argparse
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from portrait_style.datasets.avatars import align_folders, aligned_files, read_aligned
from portrait_style.errors import PortraitStyleError, SettingError
from portrait_style.evaluation.diversity import Lpips
from portrait_style.evaluation.following import content_following, reference_following
from portrait_style.evaluation.instruments import Instruments
from portrait_style.evaluation.workspace import Workspace, array_digest
from portrait_style.files import replacing
from portrait_style.gan.engine import open_generator
from portrait_style.metrics.distribution import fid, kid
from portrait_style.models import Models
from portrait_style.networks.architecture import ABLATIONS, LEARNED_SIZES, SIZE
from portrait_style.parsing.geometry import shrink
from portrait_style.runtime import to_batch
from portrait_style.training.gan import spread
from portrait_style.training.loop import train
from portrait_style.training.options import Budget, GanOptions
from portrait_style.training.run import Run
from portrait_style.training.sheets import write_sheet

FULL = "full"
MODELS = (FULL, *ABLATIONS)
COLUMNS = {"FID": ".0f", "KID": ".3f", "reference following": ".2f", "content following": ".2f", "diversity": ".3f"}
DIVERSITY_REFERENCES, SHEET_PAIRS = 10, 12

Figures = dict[str, float]


def say(line: str) -> None:
    print(f"[{time.process_time() / 60:.1f} CPU-min] {line}", file=sys.stderr, flush=True)


def trained(model: str, seed: int, given: argparse.Namespace) -> Path | None:
    """The generator at the given step, or None if training diverged. The rate is constant, so a run can go on."""
    run = Run(given.output / f"{model}-{seed}")
    options = GanOptions(
        aligned=given.aligned,
        preset="paper",
        ablation=None if model == FULL else model,
        width=given.width,
        size=given.size,
        batch=given.batch,
        rate=given.rate,
        seed=seed,
        kid_samples=0,
    )
    run.begin("gan", options)  # Refuses a run with other options.
    weights = run.folder / f"gan-{given.steps:07d}.onnx"
    if weights.exists():
        return weights
    if run.checkpoint.exists() and run.position().step > given.steps:
        raise SettingError(f"{run.folder}: this run is past step {given.steps}; choose another folder")
    say(f"training {model}-{seed}")
    try:
        exported = train(options, Budget(steps=given.steps, device=given.device), run.folder, lambda line: None)
    except PortraitStyleError as error:
        if "diverged" not in str(error):
            raise
        say(str(error))
        return None
    with replacing(weights) as temporary:
        shutil.copyfile(exported, temporary)
    return weights


class HeldOut:
    """Pairs that no run has seen, and the training anime to measure against."""

    def __init__(self, given: argparse.Namespace) -> None:
        self.size, self.diversity_photos = given.size, given.diversity_photos
        self.workspace = Workspace(given.output / "scores", [given.photos, given.references, given.aligned])
        self.workspace.open()
        self.instruments, self.lpips = Instruments(self.workspace), Lpips()
        align_folders([given.photos], [given.references], given.output / "held-out")
        files, real = aligned_files(given.output / "held-out"), aligned_files(given.aligned).anime
        count = min(given.pairs, len(files.photos), len(files.anime))
        self.photos, self.references, self.real = (
            [read_aligned(file, SIZE) for file in chosen]
            for chosen in (files.photos[:count], files.anime[:count], spread(real, min(given.anime_samples, len(real))))
        )
        self.real_features = self.instruments.features(self.blurred(self.real))

    def blurred(self, pictures: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Reduced to the learned size and enlarged, as avatars are, so that sharpness earns nothing."""
        return [cv2.resize(shrink(picture, self.size, self.size), (SIZE, SIZE)) for picture in pictures]

    def figures(self, pictures: list[np.ndarray]) -> Figures:
        features = self.instruments.features(pictures)
        return {
            "FID": fid(features, self.real_features),
            "KID": kid(features, self.real_features),
            "reference following": reference_following(pictures, self.blurred(self.references)),
            "content following": content_following(pictures, self.blurred(self.photos)),
        }

    def diversity(self, avatars: list[np.ndarray]) -> float:
        """At twice the learned size, as in the paper."""
        resized = [cv2.resize(avatar, (2 * self.size, 2 * self.size)) for avatar in avatars]
        key = [self.lpips.label, array_digest(*resized)]
        return self.workspace.remembered(key, lambda: float(self.lpips.pairwise(resized).mean()))

    def score(self, weights: Path) -> Figures:
        generator = open_generator(weights, Models()).file
        codes = [generator.encode(reference) for reference in self.references]
        avatars = [generator.decode(photo, code) for photo, code in zip(self.photos, codes, strict=True)]
        rows = [row[:SHEET_PAIRS] for row in (self.blurred(self.photos), self.blurred(self.references), avatars)]
        write_sheet(weights.with_suffix(".png"), torch.from_numpy(to_batch(np.concatenate(rows))), len(rows[0]))
        choose = np.random.default_rng(0).permutation
        diversities = [
            self.diversity([generator.decode(photo, code) for code in choose(codes)[:DIVERSITY_REFERENCES]])
            for photo in self.photos[: self.diversity_photos]
        ]
        return self.figures(avatars) | ({"diversity": float(np.mean(diversities))} if diversities else {})


def table_row(name: str, runs: Sequence[Figures | None]) -> list[str]:
    def cell(column: str, form: str) -> str:
        return ", ".join(
            "diverged" if run is None else f"{run[column]:{form}}" for run in runs if not run or column in run
        )

    return [name, *(cell(column, form) for column, form in COLUMNS.items())]


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True)
    add("--aligned", type=Path, required=True, help="training faces, as `train gan --aligned` keeps them")
    add("--photos", type=Path, required=True, help="held-out photos")
    add("--references", type=Path, required=True, help="held-out anime faces")
    add("--width", type=float, default=0.125)
    add("--size", type=int, default=32, choices=LEARNED_SIZES)
    add("--steps", type=int, default=24000)
    add("--batch", type=int, default=4)
    add("--rate", type=float, default=3e-4)
    add("--seeds", type=int, default=2)
    add("--model", action="append", choices=MODELS, help="train only this; repeatable")
    add("--pairs", type=int, default=100, help="the most avatars for FID, KID and following")
    add("--anime-samples", type=int, default=200)
    add("--diversity-photos", type=int, default=5)
    add("--device", default="cpu", help="for training")
    return parser.parse_args()


def main(given: argparse.Namespace) -> None:
    held_out = HeldOut(given)
    rows = [["model", *COLUMNS], ["---"] * (1 + len(COLUMNS))]
    for model in given.model or MODELS:
        files = [trained(model, seed, given) for seed in range(given.seeds)]
        rows.append(table_row(model, [weights and held_out.score(weights) for weights in files]))
        say(" | ".join(rows[-1]))
    for name, pictures in (("the photos", held_out.photos), ("the references", held_out.references)):
        rows.append(table_row(name, [held_out.figures(held_out.blurred(pictures))]))
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", end="\n\n")
    print(
        f"A figure a seed. Width {given.width} at {given.size}², {given.steps} steps of {given.batch} at {given.rate}."
    )
    print(f"FID and KID: {len(held_out.photos)} against {len(held_out.real)}, by {held_out.instruments.labels['fid']}.")
    print(f"Diversity: {given.diversity_photos} photos, by {held_out.lpips.label}.")
    say("done")


if __name__ == "__main__":
    try:
        main(read_arguments())
    except PortraitStyleError as error:
        sys.exit(str(error))
