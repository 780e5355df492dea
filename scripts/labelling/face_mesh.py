"""Adds MediaPipe's landmarks to lists of faces, in place. It sees shut eyes and turned heads, which dlib does not.

python scripts/labelling/face_mesh.py 300w/train/landmarks.csv LIST...

It needs an environment of its own, with mediapipe==0.10.21. The first list teaches where the 68 points lie in the mesh.
The lists share a folder. Rare faces are also written to shut-eyes.csv and profiles.csv there, to be drawn more often.
"""

import csv
import sys
from pathlib import Path

import cv2
import mediapipe
import numpy as np

CROP = 256
NEIGHBOURS = 8
AGREEMENT = 0.12  # Between the mesh's anchors and the list's, in face sides.
SHUT = 0.13  # An eye's height over its width.
PROFILE = 0.25  # The eyes' distance, in face sides.
ANCHORS = [f"{anchor}_{axis}" for anchor in ("left_eye", "right_eye", "mouth") for axis in "xy"]
LANDMARKS = [f"{axis}{index}" for index in range(68) for axis in "xy"]
# The mesh has the edges of the lids and the lips exactly, so these 68-point indices are taken as they are.
EDGES = dict(zip(range(36, 48), (33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380), strict=True))
EDGES |= dict(zip(range(60, 68), (78, 82, 13, 312, 308, 317, 14, 87), strict=True))

MESH = mediapipe.solutions.face_mesh.FaceMesh(True, refine_landmarks=True, min_detection_confidence=0.3)


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path: Path, rows: list[dict[str, str]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["file", "score", *ANCHORS, *LANDMARKS])
        writer.writeheader()
        writer.writerows(rows)


def points_of(row: dict[str, str], columns: list[str]) -> np.ndarray:
    return np.array([float(row[column]) for column in columns]).reshape(-1, 2)


def anchors_of(points: np.ndarray) -> np.ndarray:
    return np.array([points[36:42].mean(0), points[42:48].mean(0), points[[48, 54]].mean(0)])


def side_of(anchors: np.ndarray) -> float:
    return max(2 * np.linalg.norm(anchors[1] - anchors[0]), 1.8 * np.linalg.norm(anchors[2] - anchors[:2].mean(0)))


def mesh_of(file: Path, anchors: np.ndarray) -> np.ndarray | None:
    step = 2.2 * side_of(anchors) / CROP
    corner = anchors.mean(0) - step * CROP / 2
    matrix = np.column_stack([np.eye(2) * step, corner])
    seen = cv2.warpAffine(cv2.imread(str(file)), matrix, (CROP, CROP), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
    found = MESH.process(cv2.cvtColor(seen, cv2.COLOR_BGR2RGB)).multi_face_landmarks
    if not found:
        return None
    return (np.array([(point.x, point.y) for point in found[0].landmark[:468]]) * CROP - 0.5) * step + corner


def fitted_weights(path: Path) -> np.ndarray:
    """(68, 468): each landmark as a weighted mean of the mesh points nearest to it."""
    meshes, truths = [], []
    for row in read_rows(path)[::3]:
        truth = points_of(row, LANDMARKS)
        if (mesh := mesh_of(path.parent / row["file"], anchors_of(truth))) is not None:
            side = side_of(anchors_of(truth))
            meshes.append(mesh.T / side)
            truths.append(truth.T / side)
    mesh, truth, weights = np.concatenate(meshes), np.concatenate(truths), np.zeros((68, 468))
    for index in range(68):
        offsets = mesh - truth[:, index, None]
        near = [EDGES[index]] if index in EDGES else np.abs(offsets).mean(0).argsort()[:NEIGHBOURS]
        moments = offsets[:, near].T @ offsets[:, near] / len(offsets) + 1e-4 * np.eye(len(near))
        solved = np.linalg.solve(moments, np.ones(len(near)))
        weights[index, near] = solved / solved.sum()
    return weights


def has_shut_eyes(row: dict[str, str]) -> bool:
    if not row["x36"]:
        return False
    points = points_of(row, LANDMARKS)
    heights = np.linalg.norm(points[[37, 38, 43, 44]] - points[[41, 40, 47, 46]], axis=1)
    return heights.mean() < SHUT * np.linalg.norm(points[[36, 42]] - points[[39, 45]], axis=1).mean()


def is_profile(row: dict[str, str]) -> bool:
    anchors = points_of(row, ANCHORS)
    return float(row["score"]) > 0.7 and np.linalg.norm(anchors[1] - anchors[0]) < PROFILE * side_of(anchors)


def list_rare_faces(lists: tuple[Path, ...]) -> None:
    """With the other faces of their pictures, which must not be learned as background."""
    rows = [row for path in lists for row in read_rows(path)]
    for name, is_rare in (("shut-eyes.csv", has_shut_eyes), ("profiles.csv", is_profile)):
        files = {row["file"] for row in rows if is_rare(row)}
        write_rows(lists[0].with_name(name), [row for row in rows if row["file"] in files])


def main(reference: Path, *lists: Path) -> None:
    weights = fitted_weights(reference)
    for path in lists:
        rows = read_rows(path)
        for row in rows:
            anchors = points_of(row, ANCHORS)
            if float(row["score"]) < 0.6 or (mesh := mesh_of(path.parent / row["file"], anchors)) is None:
                continue
            points = weights @ mesh
            if np.linalg.norm(anchors_of(points) - anchors, axis=1).max() < AGREEMENT * side_of(anchors):
                row.update(zip(LANDMARKS, (f"{value:.2f}" for value in points.flat), strict=True))
        write_rows(path, rows)
    list_rare_faces(lists)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
