"""Marks the hands that MediaPipe finds. CelebAMask-HQ calls them background, and the teachers learned that.

python scripts/labelling/hands.py OUT FOLDER...

It needs the environment of face_mesh.py. OUT/SET/NAME.png is 2 on a hand, and 1 around it and along its forearm.
"""

import sys
from pathlib import Path

import cv2
import mediapipe
import numpy as np

PALM = [0, 1, 2, 5, 9, 13, 17]
FINGER_WIDTH = 0.17  # In lengths of the palm.


def marked(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    palm = max(np.linalg.norm(points[9] - points[0]), 1.5 * np.linalg.norm(points[5] - points[17]))
    marks, corners = np.zeros(shape, np.uint8), points.round().astype(np.int32)
    elbow = (points[0] + 2.5 * (points[0] - points[9])).round().astype(int)
    cv2.line(marks, corners[0].tolist(), elbow.tolist(), 1, round(1.6 * palm))
    for value, width in ((1, 3 * FINGER_WIDTH), (2, FINGER_WIDTH)):
        cv2.fillConvexPoly(marks, cv2.convexHull(corners[PALM]), value)
        bones = [corners[list(bone)] for bone in mediapipe.solutions.hands.HAND_CONNECTIONS]
        cv2.polylines(marks, bones, False, value, max(round(width * palm), 1))
    return marks


if __name__ == "__main__":
    output, *folders = map(Path, sys.argv[1:])
    finder = mediapipe.solutions.hands.Hands(True, model_complexity=0, min_detection_confidence=0.7)
    for folder in folders:
        (target := output / folder.parent.name).mkdir(parents=True, exist_ok=True)
        for file in sorted(file for file in folder.iterdir() if file.suffix != ".png"):
            rgb = cv2.cvtColor(cv2.imread(str(file)), cv2.COLOR_BGR2RGB)
            if hands := finder.process(rgb).multi_hand_landmarks:
                found = [np.array([(point.x, point.y) for point in hand.landmark]) * rgb.shape[1::-1] for hand in hands]
                cv2.imwrite(str(target / f"{file.stem}.png"), np.max([marked(one, rgb.shape[:2]) for one in found], 0))
