"""Lists what the shipped networks take for faces where YuNet sees none, for `train landmarks --false-faces`.

python scripts/labelling/false_faces.py YUNET OUT.csv FOLDER...

Each picture is also searched on its side, where its ears, hands and folds look like new ones.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from portrait_style.datasets.faces import SURE_SCORE, LabelledFace, write_faces
from portrait_style.datasets.listing import training_pictures
from portrait_style.datasets.teachers import Teachers
from portrait_style.images import read_picture
from portrait_style.models import Models
from portrait_style.parsing.faces import Face, landmarks_in, overlaps, propose
from portrait_style.parsing.geometry import face_frame, quarter_turns, turned
from portrait_style.parsing.sizes import LANDMARK_CROP, LANDMARK_MARGIN

LEAST_SCORE = 0.12  # Of the detector: well below what it passes on, so that there are enough.
LEAST_CONFIDENCE = 0.03  # Of the landmark network. A surer refusal teaches nothing.


def lookalikes(rgb: np.ndarray, turns: int, side: int, models: Models) -> Iterator[Face]:
    seen = turned(rgb, turns)
    for frame, _ in propose(seen, models.load("detector"), side, LEAST_SCORE):
        face = landmarks_in(seen, frame.scaled(LANDMARK_MARGIN).to_picture(LANDMARK_CROP), models.load("landmarks"))
        if face.score > LEAST_CONFIDENCE:
            yield face.moved(quarter_turns(seen.shape[1::-1], -turns))


def false_faces(files: list[Path], teachers: Teachers) -> Iterator[LabelledFace]:
    models, random = Models(threads=1), np.random.default_rng(0)
    for file in files:
        seen = list(teachers.label([file]))
        if not any(face.score >= SURE_SCORE for face in seen):
            continue  # Every picture has a sitter, so YuNet cannot read this one.
        rgb, real = read_picture(file).rgb, [face_frame(face.anchors) for face in seen]
        for turns in (0, int(random.integers(1, 4))):
            for face in lookalikes(rgb, turns, int(random.integers(200, 450)), models):
                if not overlaps(face.frame, real):
                    yield LabelledFace(file, face.anchors)


if __name__ == "__main__":
    yunet, output, *folders = map(Path, sys.argv[1:])
    write_faces(output, false_faces(training_pictures(*folders), Teachers(yunet)), overwrite=True)
