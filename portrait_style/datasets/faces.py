"""Lists of labelled faces: CSV files with one face a row.

`file` is relative to the list. A row gives 68 landmarks (`x0,y0,…`, as 300-W's lists do), or the three anchors, or
both; `score`, where present, is the labelling model's confidence. A landmark that is not known has empty cells.
`tone`, where present, is the skin's, from 1, the fairest, to 6. Each of `Traits` may have a column too.
"""

import csv
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from portrait_style.errors import InputError
from portrait_style.files import replacing
from portrait_style.parsing.geometry import ANCHOR_WEIGHTS
from portrait_style.parsing.traits import Traits

ANCHOR_COLUMNS = [f"{anchor}_{axis}" for anchor in ("left_eye", "right_eye", "mouth") for axis in "xy"]
LANDMARK_COLUMNS = [f"{axis}{index}" for index in range(68) for axis in "xy"]
DELIMITERS = ",;\t"
# A face that scores less is trained neither as a face nor as background.
SURE_SCORE = 0.6


@dataclass(frozen=True)
class LabelledFace:
    file: Path
    anchors: np.ndarray
    landmarks: np.ndarray | None = None
    score: float = 1.0
    tone: float = math.nan
    traits: Sequence[float] = (math.nan,) * len(Traits._fields)


def read_faces(path: Path) -> list[LabelledFace]:
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            delimiter = max(DELIMITERS, key=file.readline().count)
            file.seek(0)
            reader = csv.DictReader(file, delimiter=delimiter)
            reader.fieldnames = columns = [name.strip().lower() for name in reader.fieldnames or ()]
            rows = list(reader)
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path}: cannot be read as a list of faces ({error})") from None
    needed = ["file", *(LANDMARK_COLUMNS if "x36" in columns else ANCHOR_COLUMNS)]
    if missing := [name for name in needed if name not in columns]:
        raise InputError(
            f"{path}: the header lacks {missing[0]}; it needs file, and x0 to y67 or {', '.join(ANCHOR_COLUMNS)}"
        )
    faces = []
    for line, row in enumerate(rows, 2):
        if None in row or None in row.values():
            raise InputError(f"{path}, line {line}: not one cell for each column; leave a missing point's cells empty")
        try:
            landmarks = _points(row, LANDMARK_COLUMNS) if row.get("x36") else None
            anchors = _points(row, ANCHOR_COLUMNS) if landmarks is None else ANCHOR_WEIGHTS[:, 36:] @ landmarks[36:]
            if not np.isfinite(anchors).all():
                raise ValueError("the eyes and the mouth are needed")
            score, tone = _number(row.get("score") or "1"), _number(row.get("tone") or "nan")
            traits = [_number(row.get(name) or "nan") for name in Traits._fields]
            faces.append(LabelledFace(path.parent / row["file"], anchors, landmarks, score, tone, traits))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: a cell is empty or is not a number ({error})") from None
    if not any(face.score >= SURE_SCORE for face in faces):
        raise InputError(f"{path}: lists no faces")
    return faces


def _points(row: dict[str, str], columns: list[str]) -> np.ndarray:
    return np.array([_number(row.get(column) or "nan") for column in columns], np.float32).reshape(-1, 2)


def _number(cell: str) -> float:
    return float(cell.replace(",", "."))  # Spreadsheets that part cells with semicolons write decimal commas.


def write_faces(path: Path, faces: Iterable[LabelledFace], *, overwrite: bool | None = None) -> None:
    with replacing(path, overwrite=overwrite) as temporary, temporary.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "score", *ANCHOR_COLUMNS, *LANDMARK_COLUMNS, "tone", *Traits._fields])
        for face in faces:
            points = face.anchors if face.landmarks is None else np.concatenate([face.anchors, face.landmarks])
            # The leading "./" keeps a name such as "=1+1.jpg" text in a spreadsheet.
            name = "./" + Path(os.path.relpath(face.file, path.parent)).as_posix()
            cells = [f"{value:.1f}" for value in points.flat] + [""] * (142 - points.size)
            cells += ["" if math.isnan(value) else f"{value:.2f}" for value in (face.tone, *face.traits)]
            writer.writerow([name, f"{face.score:.2f}", *cells])


def by_picture(faces: Sequence[LabelledFace]) -> dict[Path, list[LabelledFace]]:
    """Each picture that has a sure face, with all its faces, surest first."""
    grouped = defaultdict(list)
    for face in sorted(faces, key=lambda face: -face.score):
        grouped[face.file].append(face)
    return {file: found for file, found in grouped.items() if found[0].score >= SURE_SCORE}
