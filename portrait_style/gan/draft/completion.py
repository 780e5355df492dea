"""Makes a sitter whole where the photo's edge cuts them."""

import cv2
import numpy as np

from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.sheet import step

SHOULDERS, ARM = 2.7, 0.5  # In eye distances: half their least width, and how far they go on past a wider edge.
CAP = 0.42  # The most that cut hair goes on.


def completed(shares: list[np.ndarray], head: Head, beyond: np.ndarray) -> list[np.ndarray]:
    """`beyond` is each pixel's distance from the photo, and `shares` are those of its nearest point there."""
    behind, skin, hair, cloth, hat, glasses, beard = shares
    x, y = head.grid(np.s_[0 : len(beyond), 0 : beyond.shape[1]])
    x, beyond, chin = x - head.middle + 0.15 * head.turn, beyond / head.unit, head.points[8, 1]
    made_up = step(beyond, 0.045, 0.06)
    at_edge = (beyond > 0) & (beyond < 0.03)

    shaved = beard * step(beyond + 0.6 * np.square(x), 0.2, 0.1) * made_up  # A cut beard is rounded off.
    skin, beard = skin + shaved, beard - shaved

    # A skull closes the head, and hair that reaches further out gets a low, round cap.
    skull = 1 - step(np.hypot(x / 1.2, (y.clip(max=-0.25) + 0.25) / 1.4), 1, 0.03)
    depth = cv2.distanceTransform((behind < 0.5).view(np.uint8), cv2.DIST_L2, 5) / head.unit
    dome = np.maximum(skull, step(CAP * (1 - np.exp(-depth / 0.7)) - beyond, 0, 0.03))
    skin, behind = skin + (gained := behind * skull * made_up * (y < -0.9)), behind - gained
    covers = [part[beyond == 0].sum() / head.unit**2 for part in (hair, hat)]
    seen_bald = max(covers) < 0.25 and skin[(beyond == 0) & (y < -1.15)].sum() > 0.1 * head.unit**2
    past_face = step(np.hypot(x / 1.1, y.clip(max=0) / 1.1), 1, 0.03) * made_up * skin
    crown = past_face * (y < 0) * (not seen_bald)
    hair, hat = (hair, hat + crown) if covers[1] > max(covers[0], 0.25) else (hair + crown, hat)
    skin = skin - crown - past_face * (y >= 0) * (y < chin) * step(np.abs(x), 1.3 - 0.3 * y.clip(0.3), 0.04)

    # Shoulders slope away from the neck, and round off into arms.
    outside = np.abs(x) - (np.abs(x[at_edge & (cloth > 0.5)]).max(initial=SHOULDERS - ARM) + ARM)
    body = step(y - chin - 0.05 - 0.22 * np.abs(x).clip(0.8) + 0.2 - np.square((outside + 1).clip(0)), 0, 0.05)
    kept = 1 - made_up * (1 - np.maximum(dome * (y < chin + 0.6), body))
    skin, hair, cloth, hat, glasses, beard = (part * kept for part in (skin, hair, cloth, hat, glasses, beard))
    # A neckline closes, rather than running down as a stripe.
    if cloth[beyond == 0].sum() > 0.3 * head.unit**2:
        dressed = skin * step(beyond + 0.5 * np.square(x), 0.45, 0.05) * made_up * (y > chin + 0.3)
        skin, cloth = skin - dressed, cloth + dressed
    parts = [part.astype(np.float32) for part in (skin, hair, cloth, hat, glasses, beard)]
    return [(1 - np.sum(parts, 0)).clip(0), *parts]
