"""What each pixel is to be painted as: its region, corrected for what the parser does not tell apart."""

import cv2
import numpy as np

from portrait_style.exemplar.beards import find_beard
from portrait_style.filters import disc, look_up
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import hull_mask
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.refine import draw_parts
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
LEAST_SKIN = 0.55  # Of a face, from brows to chin.


def materials(portrait: Portrait, in_artwork: bool) -> np.ndarray:
    """Labels in which beards are hair, and glasses are their frames alone."""
    labels = portrait.labels.copy()
    for face in portrait.faces:
        if in_artwork and portrait.known_labels is None:
            _restore_face(labels, portrait.rgb, face)
        labels[find_beard(labels, portrait.rgb, face, in_artwork)] = Region.HAIR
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


def region_areas(labels: np.ndarray, usable: np.ndarray | None) -> np.ndarray:
    return cv2.calcHist([look_up(labels, GROUPS)], [0], usable, [len(Region)], [0, len(Region)]).ravel()


def _restore_face(labels: np.ndarray, rgb: np.ndarray, face: Face) -> None:
    """The parser can take a face in flat or strange colours for cloth, though its landmarks were found."""
    inside = hull_mask(face.landmarks, labels.shape)
    if inside.any() and (GROUPS[labels[inside]] == Region.SKIN).mean() < LEAST_SKIN:
        labels[inside] = Region.SKIN
        draw_parts(labels, rgb, face)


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
