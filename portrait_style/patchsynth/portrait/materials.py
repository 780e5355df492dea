"""What each pixel is to be painted as: its region, corrected for what the parser does not tell apart."""

import cv2
import numpy as np

from portrait_style.filters import disc, look_up, smooth
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import JAW, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region

# Where a region that the artwork lacks borrows its paint, best first.
DONORS = {
    Region.BACKGROUND: (Region.CLOTH, Region.HAT, Region.HAIR, Region.SKIN),
    Region.SKIN: (Region.BACKGROUND, Region.CLOTH, Region.HAIR, Region.HAT),
    Region.HAIR: (Region.CLOTH, Region.BACKGROUND, Region.SKIN, Region.HAT),
    Region.CLOTH: (Region.HAT, Region.HAIR, Region.BACKGROUND, Region.SKIN),
    Region.HAT: (Region.CLOTH, Region.HAIR, Region.BACKGROUND, Region.SKIN),
}
# The region that lends each label its paint: the facial parts are skin.
GROUPS = np.array([region if region in DONORS else Region.SKIN for region in Region], np.uint8)
# A region counts as present from this area on, in squared face sides.
LEAST_AREA = 0.12
BEARD_CROP = 96


def materials(portrait: Portrait, in_artwork: bool) -> np.ndarray:
    """Labels in which beards are hair, and glasses are their frames alone."""
    labels = portrait.labels.copy()
    for face in portrait.faces:
        _mark_beard(labels, portrait.rgb, face, in_artwork)
    if portrait.faces:
        _clear_lenses(labels, portrait.rgb, portrait.faces[0].frame.side)
    return labels


def choose_donors(areas: np.ndarray, face_side: float) -> np.ndarray:
    """For each label, the region of the artwork that paints it, given each region's usable area there."""
    enough = min(LEAST_AREA * face_side**2, areas.max())
    donors = {
        region: next(donor for donor in (region, *others) if areas[donor] >= enough)
        for region, others in DONORS.items()
    }
    return np.array([donors[Region(group)] for group in GROUPS], np.uint8)


def region_areas(labels: np.ndarray, usable: np.ndarray) -> np.ndarray:
    return cv2.calcHist([look_up(labels, GROUPS)], [0], usable, [len(Region)], [0, len(Region)]).ravel()


def _mark_beard(labels: np.ndarray, rgb: np.ndarray, face: Face, in_artwork: bool) -> None:
    """A beard is skin below the nose whose colour, on both sides of the face, is far from any on the cheeks."""
    view = face.frame.scaled(2.0, 0.25)
    matrix, size = view.to_crop(BEARD_CROP), (BEARD_CROP, BEARD_CROP)
    points = transform(face.landmarks, matrix)
    skin = cv2.warpAffine(labels, matrix, size, flags=cv2.INTER_NEAREST) == Region.SKIN
    lab = smooth(cv2.cvtColor(cv2.warpAffine(rgb, matrix, size), cv2.COLOR_RGB2Lab).astype(np.float32), 1.2)
    zone, cheeks = np.zeros((2, *size), np.uint8)
    jaw = points[JAW][2:15] + (points[JAW][2:15] - points[33]) * (0.35 if in_artwork else 0.04)
    cv2.fillPoly(zone, [np.vstack([jaw, points[[35, 33, 31]]]).round().astype(np.int32)], 1)
    cv2.fillPoly(cheeks, [points[[1, 41, 28, 46, 15, 35, 30, 31]].round().astype(np.int32)], 1)
    zone, cheeks = (zone > 0) & skin, (cheeks > 0) & skin
    if cheeks.sum() < 20 or zone.sum() < 20:
        return
    # Each side is held against its own cheek, so that a shadowed side is no beard.
    unlike = np.zeros(size, np.float32)
    shares = []
    for side in (np.arange(BEARD_CROP) < points[33, 0], np.arange(BEARD_CROP) >= points[33, 0]):
        usual = np.median(lab[cheeks & side] if (cheeks & side).sum() > 20 else lab[cheeks], 0)
        darker = (usual[0] - lab[..., 0]).clip(0) / (0.42 * usual[0] + 12)
        other_hue = np.linalg.norm(lab[..., 1:] - usual[1:], axis=2) / 16 * in_artwork
        unlike[:, side] = np.hypot(darker, other_hue)[:, side]
        if (zone & side).sum() > 0.2 * zone.sum():
            shares.append((unlike[zone & side] > 1).mean())
    if min(shares) < (0.22 if in_artwork else 0.45):
        return
    beard = (smooth(unlike, 1.0) * zone * (1.3 if in_artwork else 1) * 128).clip(0, 255).astype(np.uint8)
    beard = cv2.warpAffine(beard, view.to_picture(BEARD_CROP), labels.shape[::-1])
    labels[(beard > 128) & (labels == Region.SKIN)] = Region.HAIR


def _clear_lenses(labels: np.ndarray, rgb: np.ndarray, face_side: float) -> None:
    """What shows through a clear lens is skin. Frames and dark lenses stay glasses."""
    x, y, width, height = cv2.boundingRect((labels == Region.GLASSES).view(np.uint8))
    if width == 0:
        return
    reach = round(0.1 * face_side)
    window = np.s_[max(y - reach, 0) : y + height + reach, max(x - reach, 0) : x + width + reach]
    grey, part = cv2.cvtColor(rgb[window], cv2.COLOR_RGB2GRAY), labels[window]
    skin = np.median(grey[part == Region.SKIN]) if (part == Region.SKIN).any() else 128
    around = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, disc(0.03 * face_side))
    part[(part == Region.GLASSES) & (grey > 0.72 * around) & (grey > 0.4 * skin)] = Region.SKIN
