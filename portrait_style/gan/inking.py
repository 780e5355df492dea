"""The default generator: a photo is reduced to a draft, and the network inks it."""

import dataclasses
import math
from collections.abc import Sequence

import cv2
import numpy as np

from portrait_style.engine import Painting, chosen_face, result_size, square_frame
from portrait_style.filters import sample
from portrait_style.gan.draft.compose import draft_of
from portrait_style.gan.draft.sitting import Pose, seated
from portrait_style.gan.generator import Generator, GeneratorFile, blended
from portrait_style.gan.look import LOOK_LENGTH, Look, read_look
from portrait_style.gan.tracing import with_its_lines
from portrait_style.models import Models
from portrait_style.networks.architecture import DRAFT_SIZE, DRAFT_STRIDE, SIZE
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import avatar_frame, resized, scaling, shrink, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.remembering import once_per_portrait
from portrait_style.result import Trace
from portrait_style.settings import Settings
from portrait_style.styles.files import Style

MOST_DRAFT_PIXELS = 800_000
# For a large result, a whole photo's faces are drafted up to this many times as large as an avatar's.
MOST_ZOOM = 1.5


class Inking(Generator):
    reference_size = DRAFT_SIZE

    def __init__(self, file: GeneratorFile, models: Models) -> None:
        super().__init__(file, models)
        try:
            self.plain_code = np.array(file.network.description["plain_code"], np.float32).reshape(file.code_length)
        except (KeyError, TypeError, ValueError):
            raise file.undescribed() from None

    def prepare(self, style: Style) -> dict[str, np.ndarray]:
        rgb = cv2.resize(style.picture.rgb, (DRAFT_SIZE, DRAFT_SIZE), interpolation=cv2.INTER_CUBIC)
        code, look = self.file.stored_code(style), style.array("look", np.float32, LOOK_LENGTH)
        return {
            "code": self.file.encode(with_its_lines(rgb)) if code is None else code,
            "look": read_look(rgb, self.models).packed() if look is None else look,
        }

    def paint(self, photo: Portrait, styles: Sequence[Style], settings: Settings, trace: Trace) -> Painting:
        look = Look.unpacked(blended(styles, "look", settings))
        photo, settings = _without_others(photo, settings)
        with trace.stage("segmentation"):
            pose = _pose(photo, look, settings)
            posed, sitting = seated(photo, pose)
        with trace.stage("draft"):
            draft, shown = draft_of(posed, sitting, look, settings)
        with trace.stage("generator"):
            code = self.plain_code + (blended(styles, "code", settings) - self.plain_code) * settings.anime_strength
            drawing = self.file.decode(draft, code)
        if not pose.reshaping:  # What is kept of the photo must be its own pixels.
            shown = dataclasses.replace(photo, known_probabilities=photo.probabilities, known_matte=shown.known_matte)
        return Painting(resized(drawing, *result_size(photo, settings)), shown)

    def in_frame(self, area: np.ndarray, photo: Portrait, styles: Sequence[Style], settings: Settings) -> np.ndarray:
        photo, settings = _without_others(photo, settings)
        pose = _pose(photo, Look.unpacked(blended(styles, "look", settings)), settings)
        places = transform(pose.warp(), pose.matrix)
        return sample(area, transform(places, scaling(photo.rgb.shape[1::-1], area.shape[1::-1])))

    def translate(self, face: Portrait, prepared: dict[str, np.ndarray]) -> np.ndarray:
        draft = draft_of_crop(face, Look.unpacked(prepared["look"]))
        return shrink(self.file.decode(draft, prepared["code"]), SIZE, SIZE)


def draft_of_crop(face: Portrait, look: Look) -> np.ndarray:
    """Of a crop in an avatar's frame, all in the reference's colours."""
    size = DRAFT_SIZE, DRAFT_SIZE
    pose = Pose(face.faces[:1], scaling(size, face.rgb.shape[1::-1]), size, look.reshaping, alone=True)
    return draft_of(*seated(face, pose), look, Settings(engine="gan", skin="reference"))[0]


def _without_others(photo: Portrait, settings: Settings) -> tuple[Portrait, Settings]:
    """The parser looks up to twice at each face, and an avatar needs one."""
    if not settings.avatar or len(photo.faces) == 1:
        return photo, settings
    return _with_only(photo, chosen_face(photo, settings)), dataclasses.replace(settings, faces=())


@once_per_portrait
def _with_only(photo: Portrait, face: Face) -> Portrait:
    return dataclasses.replace(photo, faces=(face,))


def _pose(photo: Portrait, look: Look, settings: Settings) -> Pose:
    """Faces come out about as large as those that the generator learned from."""
    reshaping = look.reshaping * (0.4 + 0.6 * settings.anime_strength)
    if settings.avatar:
        face, frame = chosen_face(photo, settings), square_frame(photo, settings)
        side = _in_strides(DRAFT_SIZE * min(frame.side / avatar_frame(face.anchors).side, 1.5))
        return Pose((face,), frame.to_picture(side), (side, side), reshaping, alone=True)
    height, width = photo.rgb.shape[:2]
    usual = DRAFT_SIZE / np.median([avatar_frame(face.anchors).side for face in photo.faces])
    scale = np.clip(result_size(photo, settings)[0] / (2 * width), usual, MOST_ZOOM * usual)
    scale = min(scale, math.sqrt(MOST_DRAFT_PIXELS / (width * height)))
    size = _in_strides(width * scale), _in_strides(height * scale)
    # Whoever stays a photo, or is cut out of one, must keep its outline.
    alpha = photo.picture.alpha
    if (
        settings.leaves_out(len(photo.faces))
        or settings.background == "keep"
        or (alpha is not None and alpha.min() < 255)
    ):
        reshaping = 0
    return Pose(photo.faces, scaling(size, (width, height)), size, reshaping, alone=False)


def _in_strides(length: float) -> int:
    return DRAFT_STRIDE * max(round(length / DRAFT_STRIDE), 4)
