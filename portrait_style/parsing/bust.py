"""The square that shows a sitter's hair, hat and shoulders."""

import cv2
import numpy as np

from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import Frame, avatar_frame, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region

CELLS = 96
# From between the eyes, in an avatar's sides: the least room around a head, how far hair is looked for, and the margin.
ABOVE, SEARCHED, MARGIN = 0.6, 1.3, 0.05
CUT_ROOM = 0.16  # For the crown of a head that the photo cuts off.
CHIN_ROOM = 0.12  # In face sides.
BELOW = (0.62, 0.88)  # As far as the photo goes, within these.


def bust_frame(photo: Portrait, face: Face) -> Frame:
    """Nearer upright than the head, since shoulders do not tilt with it."""
    head = avatar_frame(face.anchors)
    frame = Frame(head.x, head.y, head.side, head.angle - float(np.clip(head.angle, -0.35, 0.35)))
    matrix = frame.scaled(2 * SEARCHED).to_picture(CELLS)
    on_head = photo.view_of_map(photo.probability(Region.HAIR, Region.HAT), matrix, (CELLS, CELLS))
    places = transform(np.indices((CELLS, CELLS))[::-1].transpose(1, 2, 0), matrix)
    on_head *= ((places >= 0) & (places < photo.rgb.shape[1::-1])).all(2)
    parts = cv2.connectedComponents((on_head[: CELLS // 2] > 0.5).view(np.uint8))[1]
    near = parts[CELLS * 5 // 16 :, CELLS * 3 // 8 : CELLS * 5 // 8]
    ys, xs = np.nonzero(np.isin(parts, near[near > 0]))
    above, aside = (
        (cells.max(initial=0) + 1) * 2 * SEARCHED / CELLS + MARGIN for cells in (CELLS / 2 - ys, abs(xs - CELLS / 2))
    )
    is_cut = head.y / head.side < above
    above = max(above + CUT_ROOM * is_cut, ABOVE)
    side = max(above + float(np.clip((len(photo.rgb) - head.y) / head.side - MARGIN, *BELOW)), 2 * aside)
    return frame.scaled(side, side / 2 - above)


def within_photo(frame: Frame, photo: Portrait, face: Face) -> Frame:
    """The nearest upright square that the photo fills. One too small for the head gives up hair before the chin."""
    size = np.array(photo.rgb.shape[1::-1])
    side = min(frame.side, float(size.min()))
    _, brows, _, chin = face.box
    y = max(frame.y, min(chin + CHIN_ROOM * face.frame.side - side / 2, (brows + chin) / 2))
    x, y = np.clip((frame.x, y), (side - 1) / 2, size - (side + 1) / 2).tolist()
    return Frame(x, y, side)
