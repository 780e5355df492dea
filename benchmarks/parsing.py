"""Scores the shared preprocessing on held-out sets, overall and by skin tone.

python benchmarks/parsing.py --celebamask DIR --person DIR --landmarks CSV... --pictures DIR...
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

import portrait_style as ps
from portrait_style.datasets.faces import read_faces
from portrait_style.datasets.regions import labelled_pictures, read_allowed_regions
from portrait_style.evaluation.skin_tone import skin_tone
from portrait_style.images import list_pictures
from portrait_style.parsing.regions import COARSE


def region_scores(folder: Path, scheme: str, wanted: dict[str, list[int]]) -> None:
    """IoU with pixels pooled. A pixel whose label allows regions both in and out of a class is left out."""
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((len(wanted), 2)))
    pictures: dict[str, int] = defaultdict(int)
    for file in labelled_pictures(folder):
        portrait, allowed = ps.parse(file), read_allowed_regions(file, scheme)
        for group in ("all", skin_tone(portrait) if portrait.faces else "no face"):
            pictures[group] += 1
            for row, coarse in zip(counts[group], wanted.values(), strict=True):
                bits = sum(1 << region for region in range(6) if COARSE[region] in coarse)
                truth, other = allowed & bits > 0, allowed & (63 - bits) > 0
                guess = np.isin(portrait.coarse, coarse)
                row += (guess & truth & ~other).sum(), ((guess | truth) & (truth != other)).sum()
    for group, rows in sorted(counts.items()):
        scores = ", ".join(f"{name} {both / either:.3f}" for name, (both, either) in zip(wanted, rows, strict=True))
        print(f"{scheme}, {group} ({pictures[group]}): {scores}")


def landmark_scores(path: Path) -> None:
    """A face counts as found when some face's error is under a quarter of the eye-corner distance."""
    errors = defaultdict(list)
    for labelled in read_faces(path):
        assert labelled.landmarks is not None
        truth, portrait = labelled.landmarks, ps.parse(labelled.file)
        found = [np.nanmean(np.linalg.norm(face.landmarks - truth, axis=1)) for face in portrait.faces]
        error = min(found, default=np.inf) / np.linalg.norm(truth[36] - truth[45])
        for group in ("all", skin_tone(portrait.led_by(portrait.faces[np.argmin(found)])) if found else "no face"):
            errors[group].append(error)
    for group, values in sorted(errors.items()):
        hits = [error for error in values if error < 0.25]
        found, error = len(hits) / len(values), np.mean(hits or [np.nan])
        print(f"{path}, {group} ({len(values)}): found {found:.1%}, error {error:.2%}")


def detection_scores(folder: Path) -> None:
    files = list_pictures(folder)
    without = [file.name for file in files if not ps.parse(file, largest_only=True).faces]
    print(f"{folder}: a face in {len(files) - len(without)} of {len(files)}; none in {', '.join(without)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("celebamask", "person", "landmarks", "pictures"):
        parser.add_argument(f"--{name}", type=Path, nargs="*", default=[])
    given = parser.parse_args()
    for folder in given.celebamask:
        region_scores(folder, "celebamask", {"skin": [1], "hair": [2], "cloth": [3]})
    for folder in given.person:
        region_scores(folder, "person", {"person": [1, 2, 3]})
    for path in given.landmarks:
        landmark_scores(path)
    for folder in given.pictures:
        detection_scores(folder)
