"""Pictures in which a model saw something rare, and what each sighting says about their pixels."""

import csv
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

import portrait_style as ps
from portrait_style.datasets.regions import ANYTHING, BACKGROUND, BEARD, CLOTH, HAIR, HAT, SKIN
from portrait_style.parsing.geometry import hull_mask, transform
from portrait_style.parsing.regions import CHANNELS

# Model-labelled. A `covered` head shows no hair; the other kinds are partly-covered, braids, moustache and goatee.
SIGHTINGS = Path(__file__).with_name("sightings.csv")
FACIAL_HAIR = {"moustache", "goatee"}


def sightings(data: Path) -> dict[Path, set[str]]:
    kinds = defaultdict(set)
    with SIGHTINGS.open(newline="") as file:
        for row in csv.DictReader(file):
            kinds[data / row["file"]].add(row["kind"])
    return kinds


def with_parsers_say(bits: np.ndarray, parsed: np.ndarray, covered: bool) -> np.ndarray:
    """The teacher sees head coverings in braids, and specks of them on skin and walls."""
    own = (1 << CHANNELS[parsed]).astype(np.uint8)
    doubted = (bits & HAT > 0) & (own != HAT)
    if not covered:
        bits = np.where(doubted, bits & (ANYTHING - HAT) | HAIR, bits)
    return np.where(doubted & (own & (BACKGROUND | SKIN) > 0), bits | own, bits)


def as_covered(bits: np.ndarray, face: ps.Face, hair_shows: bool) -> np.ndarray:
    """Cloth above the mouth is a head covering, and below it may be. So is what passed for hair, where none shows."""
    fabric = CLOTH | HAT | (0 if hair_shows else HAIR)
    above = np.array([(-1.1, -3), (1.1, -3), (1.1, 0.25), (-1.1, 0.25)])
    head = hull_mask(transform(above, face.frame.to_picture(1)), bits.shape)
    return np.where(bits & fabric, bits & (ANYTHING - fabric) | np.where(head, HAT, HAT | CLOTH), bits).astype(np.uint8)


def beard_zones(points: np.ndarray, kind: str, shape: tuple[int, ...]) -> np.ndarray:
    """What a kind of beard surely covers, and what it may."""
    bits = np.full(shape, SKIN, np.uint8)

    def fill(value: int, *corners: np.ndarray) -> None:
        cv2.fillPoly(bits, [np.vstack(corners).round().astype(np.int32)], value)

    def towards(start: list[int], end: list[int] | int, share: float) -> np.ndarray:
        return points[start] + (points[end] - points[start]) * share

    if kind == "none":
        return bits
    jaw, lip, nose = list(range(3, 14)), [54, 53, 52, 50, 49, 48], [35, 35, 34, 32, 31, 31]
    if kind == "full":
        fill(ANYTHING, towards([0, *jaw, 16], 30, -0.55), towards([16, 35, 33, 31, 0], 8, 0.04))
        fill(BEARD, towards(jaw, 66, 0.05), towards(jaw, 66, 0.4)[::-1])
    if kind == "goatee":
        fill(ANYTHING, towards([5, 6, 8, 10, 11], 30, -0.2), towards([54, 35, 33, 31, 48], 66, -0.15))
        fill(BEARD, towards([7, 8, 9], 57, 0.05), towards([9, 8, 7], 57, 0.42))
    fill(ANYTHING, towards([48, 54], 51, -0.35), points[[35, 33, 31]])
    fill(BEARD, towards(lip, nose, 0.08), towards(lip, nose, 0.7)[::-1])
    fill(SKIN, points[48:60])
    return bits
