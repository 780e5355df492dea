"""An anime eye as a few numbers, and the picture that they describe.

Plain operators only, so that one definition serves NumPy when drawing and torch when learning to read eyes.
A patch spans −1–1, with x running away from the nose and y down.
"""

from typing import Any, NamedTuple

PATCH = 48  # Pixels, as the reader sees it.
PATCH_SIDE = 0.9  # In distances between the eyes.
WHITE = 0.96


class Manner(NamedTuple):
    """What both eyes of a drawing share. Lengths are from the eye's middle."""

    width: Any
    upper: Any
    lower: Any
    tilt: Any
    upper_roundness: Any
    lower_roundness: Any
    upper_skew: Any
    lower_skew: Any
    lash: Any
    wing: Any
    wing_lift: Any
    lower_lash: Any
    crease: Any
    crease_gap: Any
    iris: Any
    iris_height: Any  # Over its width.
    iris_drop: Any
    pupil: Any
    rim: Any
    glint: Any
    glint_y: Any
    second_glint: Any


# The least, a value that is nearly a photo's, and the most. A fit that is unsure shrinks a detail to nothing, so the
# least are those of a plain drawing.
_VALUES = Manner(
    width=(0.42, 0.42, 0.75),
    upper=(0.16, 0.19, 0.52),
    lower=(0.1, 0.12, 0.52),
    tilt=(-0.15, 0.06, 0.3),
    upper_roundness=(1.1, 1.25, 2.4),
    lower_roundness=(1.1, 1.2, 2.6),
    upper_skew=(-0.35, -0.12, 0.35),
    lower_skew=(-0.35, 0.15, 0.35),
    lash=(0.08, 0.08, 0.18),
    wing=(0.05, 0.1, 0.3),
    wing_lift=(-0.2, 0.1, 0.3),
    lower_lash=(0.3, 0.35, 0.9),
    crease=(0.25, 0.45, 0.7),
    crease_gap=(0.07, 0.11, 0.2),
    iris=(0.2, 0.2, 0.45),
    iris_height=(1.05, 1.08, 1.5),
    iris_drop=(-0.14, -0.04, 0.14),
    pupil=(0.32, 0.42, 0.52),
    rim=(0.45, 0.7, 0.9),
    glint=(0.24, 0.25, 0.42),
    glint_y=(-0.5, -0.3, 0.0),
    second_glint=(0.1, 0.1, 0.25),
)
LEAST, PLAIN_EYES, MOST = map(Manner._make, zip(*_VALUES, strict=True))


class Pose(NamedTuple):
    gaze_x: Any = 0.0
    gaze_y: Any = 0.0
    glint_x: Any = 0.4  # In the iris's radii.
    arch: Any = 0.0  # Bends both lids up, as a smile does, or down.


class Layers(NamedTuple):
    """Each in 0–1, from the bottom up."""

    opening: Any
    shadow: Any
    iris: Any
    glow: Any  # Towards the iris's lower, lighter colour.
    dark: Any  # The pupil and the rim.
    glint: Any
    lashes: Any


def eye_layers(eye: Manner, pose: Pose, x: Any, y: Any, softness: Any) -> Layers:
    def within(distance: Any) -> Any:
        return (distance / softness + 0.5).clip(0, 1)

    along = x / eye.width
    level = y + eye.tilt * x + pose.arch * (1 - along**2).clip(-0.5, 1.0)
    above = _inside_lid(x, -level, eye.width, eye.upper, eye.upper_roundness, eye.upper_skew)
    below = _inside_lid(x, level, eye.width, eye.lower, eye.lower_roundness, eye.lower_skew)
    upper_lid, lower_lid = within(above), within(below)
    opening = upper_lid * lower_lid
    # The lashes are a crescent: a wider, taller lid from the same inner corner, less the opening.
    winged = level + eye.wing_lift * eye.wing * (along.clip(0, 2) ** 2)
    outer = _inside_lid(
        x - eye.wing / 2, -winged, eye.width + eye.wing / 2, eye.upper + eye.lash, eye.upper_roundness, eye.upper_skew
    )
    lashes = within(outer) * (1 - upper_lid) * within(0.03 - winged)
    lower_lash = within(0.02 - abs(below + 0.015)) * within(level) * (1.6 - 2 * abs(along - 0.2)).clip(0, 1)
    crease = within(0.016 - abs(above + eye.lash + eye.crease_gap)) * (2.2 - 3 * abs(along + 0.15)).clip(0, 1)
    lines = eye.lower_lash * lower_lash + eye.crease * crease * within(-level)
    across = (x - pose.gaze_x) / eye.iris
    down = (y - pose.gaze_y - eye.iris_drop) / (eye.iris * eye.iris_height)

    def in_disc(radius: Any, centre_x: Any = 0.0, centre_y: Any = 0.0, height: Any = 1.0) -> Any:
        reach = ((across - centre_x) ** 2 + ((down - centre_y) * height) ** 2 + 1e-6) ** 0.5
        return within((radius - reach) * eye.iris)

    iris = in_disc(1.0) * opening
    dark = in_disc(eye.pupil, 0.0, -0.05) * 0.8 + eye.rim * (1 - in_disc(0.84))
    glint = in_disc(eye.glint, pose.glint_x, eye.glint_y, eye.iris_height)
    glint = glint + 0.7 * in_disc(eye.second_glint, -pose.glint_x, 0.5, eye.iris_height) * eye.second_glint / 0.25
    return Layers(
        opening,
        within(0.3 * eye.upper - above),
        iris,
        (down * 1.3 + 0.45).clip(0, 1),
        dark.clip(0, 1) * iris,
        glint.clip(0, 1) * iris,
        (lashes + lines).clip(0, 1),
    )


def _inside_lid(x: Any, height: Any, width: Any, reach: Any, roundness: Any, skew: Any) -> Any:
    """About the distance to an arch over −width–width. Where `height` is under 0, the distance to its ends."""
    along, up = x / width, (height / reach).clip(1e-3, 9.0)
    skewed = along - skew * up.clip(0, 1)
    arch = 1 - skewed**2 - up**roundness
    return arch / ((2 * skewed / width) ** 2 + (roundness * up.clip(0.3, 9.0) ** (roundness - 1) / reach) ** 2) ** 0.5


def painted_eye(layers: Layers, behind: Any, top: Any, bottom: Any, lash: Any) -> Any:
    """Over `behind`, with the iris's two colours and the lashes'."""
    picture = behind
    for colour, cover in (
        (WHITE - 0.2 * layers.shadow, layers.opening),
        (top + (bottom - top) * layers.glow, layers.iris),
        (0.3 * top, layers.dark),
        (1.0, layers.glint),
        (lash, layers.lashes),
    ):
        picture = picture + (colour - picture) * cover
    return picture
