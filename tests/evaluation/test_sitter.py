import cv2
import numpy as np
import pytest

from portrait_style.errors import InputError
from portrait_style.evaluation.sitter import sitter_readings
from portrait_style.evaluation.summary import summarise

SKIN, DARK_SKIN, HAIR, LIP, WALL = (220, 170, 140), (110, 70, 50), (30, 20, 15), (170, 80, 80), (120, 170, 220)


@pytest.fixture
def points(face):
    """The astronaut's landmarks, lower in the picture and with her mouth closed."""
    points = face[1] + (0, 100)
    points[[67, 66, 65]] = points[[61, 62, 63]]
    return points


def head(points, skin=SKIN, crown=HAIR, locks=None, beard=None, lip=LIP, wall=WALL):
    picture = np.full((400, 450, 3), wall, np.uint8)
    x, y = points[27].astype(int).tolist()
    if locks:
        cv2.rectangle(picture, (x - 75, y - 30), (x + 75, y + 100), locks, -1)
    if crown:
        cv2.ellipse(picture, (x, y - 20), (70, 60), 0, 180, 360, crown, -1)
    cv2.ellipse(picture, (x, y), (45, 38), 0, 180, 360, skin, -1)
    for part, colour in ((np.r_[:27], skin), (np.r_[4:13, 48, 54], beard), (np.r_[48:60], lip)):
        if colour:
            cv2.fillConvexPoly(picture, cv2.convexHull(points[part].astype(np.int32)), colour)
    return picture


def test_a_copy_keeps_everything(points):
    photo = head(points, locks=HAIR, beard=HAIR)
    read = sitter_readings(photo, photo, points)
    assert (read["beard_kept"], read["lips_kept"], read["leak"]) == (1, 1, 0)
    assert read["photo_cheek"] == read["painted_cheek"] == pytest.approx(73, abs=1)
    assert read["photo_hair"] == read["painted_hair"] == pytest.approx(7, abs=1)


@pytest.mark.parametrize(
    ("fault", "shown_by"),
    [
        ({"beard": None}, "beard_kept"),
        ({"lip": (255, 255, 255)}, "lips_kept"),
        ({"locks": SKIN}, "leak"),
        ({"crown": (90, 60, 30)}, "painted_hair"),
        ({"skin": (255, 220, 200)}, "painted_cheek"),
    ],
)
def test_each_fault_moves_its_own_reading_alone(points, fault, shown_by):
    sitter = {"locks": HAIR, "beard": HAIR}
    photo = head(points, **sitter)
    faithful, faulty = (sitter_readings(head(points, **sitter | changes), photo, points) for changes in ({}, fault))
    assert {name for name in faithful if abs(faithful[name] - faulty[name]) > 0.9} == {shown_by}


def test_what_the_photo_lacks_is_not_read(points, face):
    painting = head(points, locks=HAIR, beard=HAIR)
    bald = head(points, skin=DARK_SKIN, crown=None, lip=SKIN)
    assert sitter_readings(painting, bald, points).keys() == {"photo_cheek", "painted_cheek"}
    assert "leak" not in sitter_readings(painting, head(points), points)
    assert "leak" not in sitter_readings(painting, head(points, wall=HAIR), points)
    assert not {"lips_kept", "beard_kept"} & sitter_readings(face[0], face[0], face[1]).keys()
    with pytest.raises(InputError, match="its photo's shape"):
        sitter_readings(painting[1:], bald, points)


def test_the_figures_tell_dark_sitters_and_the_worst_artwork():
    rows = [
        {"photo": cheek, "style": style, "photo_cheek": cheek, "painted_cheek": 40 + cheek / 2, "leak": leak}
        for cheek, style, leak in ((30, "a", 0), (40, "a", 0.2), (60, "b", 0.4), (80, "b", 0.6))
    ]
    figures = {name: figure["value"] for name, figure in summarise(rows, None)["figures"].items()}
    assert figures == pytest.approx({"cheek_following": 1, "dark_drift": 22.5, "leak": 0.3, "worst_leak": 0.5})
