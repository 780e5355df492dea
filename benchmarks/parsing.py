"""Scores the shared preprocessing on held-out sets, overall and by skin tone.

python benchmarks/parsing.py --celebamask DIR --person DIR --landmarks CSV... --pictures DIR... --skin DIR...
"""

import argparse
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import skimage

import portrait_style as ps
from portrait_style.datasets.faces import read_faces
from portrait_style.datasets.listing import training_pictures
from portrait_style.datasets.regions import ANYTHING, labelled_pictures, read_allowed_regions
from portrait_style.evaluation.skin_tone import skin_tone
from portrait_style.images import list_pictures, read_picture
from portrait_style.parsing.geometry import transform, view
from portrait_style.parsing.regions import COARSE, NETWORK_REGIONS
from portrait_style.parsing.skin import cheek_colour

HARD_SIZE = (480, 360)
LIGHTS = {"a quarter of the exposure": (0.25, 0.25, 0.25), "warm": (1.2, 0.9, 0.5), "cool": (0.65, 0.9, 1.25)}


def region_scores(folder: Path, scheme: str, wanted: dict[str, list[int]], masks: Path | None = None) -> None:
    """IoU with pixels pooled. A pixel whose label allows regions both in and out of a class is left out.

    `masks` holds another method's NAME.png, white for the person, to score in our place.
    """
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((len(wanted), 2)))
    pictures: dict[str, int] = defaultdict(int)
    for file in labelled_pictures(folder):
        portrait, allowed = ps.parse(file), read_allowed_regions(file, scheme)
        found = read_picture(masks / f"{file.stem}.png").rgb[..., 0] // 128 if masks else portrait.coarse
        for group in ("all", skin_tone(portrait) if portrait.faces else "no face"):
            pictures[group] += 1
            for row, coarse in zip(counts[group], wanted.values(), strict=True):
                bits = sum(1 << channel for channel, region in enumerate(NETWORK_REGIONS) if COARSE[region] in coarse)
                truth, other = allowed & bits > 0, allowed & (ANYTHING - bits) > 0
                guess = np.isin(found, coarse)
                row += (guess & truth & ~other).sum(), ((guess | truth) & (truth != other)).sum()
    for group, rows in sorted(counts.items()):
        scores = ", ".join(f"{name} {both / either:.3f}" for name, (both, either) in zip(wanted, rows, strict=True))
        print(f"{scheme}, {group} ({pictures[group]}): {scores}")


def made_harder(rgb: np.ndarray, points: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Tilted up to 35°, with eye corners 25 to 60 px apart, dimmed, noisy, partly covered and strongly compressed."""
    eyes = random.uniform(25, 60)
    scale, middle = eyes / np.linalg.norm(points[36] - points[45]), np.nanmean(points, 0)
    matrix = cv2.getRotationMatrix2D(middle.tolist(), random.uniform(-35, 35), scale)
    matrix[:, 2] += np.array(HARD_SIZE) * random.uniform(0.3, 0.7, 2) - middle
    seen, points = view(rgb, cv2.invertAffineTransform(matrix), HARD_SIZE), transform(points, matrix)
    covered = points[random.integers(3, 27)].round().astype(int).tolist()
    cv2.circle(seen, covered, round(0.25 * eyes), random.integers(0, 256, 3).tolist(), -1)
    dim = 255 * (seen / 255) ** random.uniform(1, 1.8) * random.uniform(0.4, 1) + random.normal(0, 4, seen.shape)
    jpeg = cv2.imencode(".jpg", dim.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 35])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR), points


def closed_parts(points: np.ndarray) -> tuple[bool, bool]:
    """Whether the eyes are under 0.15 as high as wide, and the lips part by under 0.04 of the eye distance."""

    def apart(first: list[int], second: list[int]) -> float:
        return float(np.linalg.norm(points[first] - points[second], axis=1).mean())

    eyes = apart([37, 38, 43, 44], [41, 40, 47, 46]) / apart([36, 42], [39, 45])
    return eyes < 0.15, apart([61, 62, 63], [67, 66, 65]) / apart([36, 39], [42, 45]) < 0.04


def landmark_scores(path: Path, harder: bool) -> None:
    """A face counts as found when some face's error is under a quarter of the eye-corner distance."""
    errors, closed, random = defaultdict(list), [], np.random.default_rng(0)
    for labelled in read_faces(path):
        assert labelled.landmarks is not None
        rgb, truth = read_picture(labelled.file).rgb, labelled.landmarks
        if harder:
            rgb, truth = made_harder(rgb, truth, random)
        portrait = ps.parse(rgb)
        found = [np.nanmean(np.linalg.norm(face.landmarks - truth, axis=1)) for face in portrait.faces]
        error = min(found, default=np.inf) / np.linalg.norm(truth[36] - truth[45])
        for group in ("all", skin_tone(portrait.led_by(portrait.faces[np.argmin(found)])) if found else "no face"):
            errors[group].append(error)
        if error < 0.25:
            closed.append([closed_parts(points) for points in (truth, portrait.faces[np.argmin(found)].landmarks)])
    for part, (labelled_so, measured_so) in zip(("eyes shut", "lips closed"), np.transpose(closed), strict=True):
        print(f"{path}, {part}: {measured_so[labelled_so].sum()} of {labelled_so.sum()} found,", end=" ")
        print(f"and {measured_so[~labelled_so].sum()} of the other {(~labelled_so).sum()} wrongly")
    for group, values in sorted(errors.items()):
        hits = [error for error in values if error < 0.25]
        found, error = len(hits) / len(values), np.mean(hits or [np.nan])
        print(f"{path}, {group} ({len(values)}): found {found:.1%}, error {error:.2%}")


def detection_scores(folder: Path) -> None:
    files = list_pictures(folder)
    without = [file.name for file in files if not ps.parse(file, largest_only=True).faces]
    print(f"{folder}: a face in {len(files) - len(without)} of {len(files)}; none in {', '.join(without)}")


def skin_scores(folder: Path) -> None:
    """How far `skin_colour` moves in L* under bad light, and how far apart it keeps the darkest and fairest fifths."""

    def lightness(colour: np.ndarray) -> float:
        return cv2.cvtColor(np.float32([[colour]]) / 255, cv2.COLOR_RGB2Lab)[0, 0, 0]

    rows = []
    for file in training_pictures(folder):
        if faces := (portrait := ps.parse(file, largest_only=True)).faces:
            linear = skimage.color.rgb2xyz(portrait.rgb) @ skimage.color.colorconv.rgb_from_xyz.T
            lit = (
                skimage.color.xyz2rgb(linear * gains @ skimage.color.colorconv.xyz_from_rgb.T)
                for gains in LIGHTS.values()
            )
            seen = (ps.parse(skimage.img_as_ubyte(rgb), points=faces[0].landmarks).faces[0] for rgb in lit)
            colours = [
                cheek_colour(portrait.rgb, faces[0].landmarks),
                *(face.skin_colour for face in (faces[0], *seen)),
            ]
            rows.append(list(map(lightness, colours)))
    table = np.array(sorted(rows, key=lambda row: row[1]))  # Dark cheeks are mostly dim light.
    gaps = table[-len(rows) // 5 :].mean(0) - table[: len(rows) // 5].mean(0)
    print(f"{folder} ({len(rows)}): the fifths are {gaps[0]:.1f} apart as photographed, and {gaps[1]:.1f} as read")
    for name, column, gap in zip(LIGHTS, table.T[2:], gaps[2:], strict=True):
        moves = np.abs(column - table[:, 1])
        print(f"  {name}: moves by {moves.mean():.1f}, at most {moves.max():.1f}; {gap:.1f} apart")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("celebamask", "person", "landmarks", "pictures", "skin"):
        parser.add_argument(f"--{name}", type=Path, nargs="*", default=[])
    parser.add_argument("--harder", action="store_true", help="degrade the landmarks' pictures first")
    parser.add_argument("--masks", type=Path, help="score these masks of --person's pictures, not ours")
    given = parser.parse_args()
    for folder in given.celebamask:
        region_scores(folder, "celebamask", {"skin": [1], "hair": [2], "cloth": [3]})
    for folder in given.person:
        region_scores(folder, "person", {"person": [1, 2, 3]}, given.masks)
    for path in given.landmarks:
        landmark_scores(path, given.harder)
    for folder in given.pictures:
        detection_scores(folder)
    for folder in given.skin:
        skin_scores(folder)
