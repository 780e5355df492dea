"""Draws with a generator that translates an aligned face."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from portrait_style.engine import AVATAR_SIZE, Painting, chosen_face, result_size
from portrait_style.errors import InputError
from portrait_style.gan.generator import Generator, GeneratorFile, blended
from portrait_style.gan.inking import Inking
from portrait_style.gan.translation.layout import LAYOUT_VERSION, head_layout, layout_masks
from portrait_style.gan.translation.pasting import paste_avatar
from portrait_style.gan.translation.proportions import aligned_head, in_avatar
from portrait_style.gan.translation.skin_tone import keep_skin_tone
from portrait_style.models import Models
from portrait_style.networks.architecture import OWN_REFERENCE_GAMMA, SIZE
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import Frame, resized, shrink
from portrait_style.parsing.portrait import Portrait
from portrait_style.result import Trace
from portrait_style.runtime import to_batch, to_pictures
from portrait_style.settings import Settings
from portrait_style.styles.files import Style

SKIN_CHANNEL = 4  # Of the generator's input: after RGB and hair.


class Translator(Generator):
    reference_size = SIZE

    def __init__(self, file: GeneratorFile, models: Models) -> None:
        super().__init__(file, models)
        compact = file.architecture.compact
        # How it was trained. In files that do not say, the recipe went with the shape.
        usual = {"reshaped": compact, "own_reference_gamma": OWN_REFERENCE_GAMMA if compact else 1, "layout": 1}
        trained = usual | file.network.description
        try:
            self._reshaped = bool(trained["reshaped"])  # Whether it takes photos in anime proportions.
            self._own_reference_gamma = float(trained["own_reference_gamma"])
            self._layout_version = int(trained["layout"])
        except (TypeError, ValueError):
            raise file.undescribed() from None
        if self._layout_version > LAYOUT_VERSION:
            raise InputError(f"{file.network.path}: its layout needs a newer portrait-style")

    def prepare(self, style: Style) -> dict[str, np.ndarray]:
        code = self.file.stored_code(style)
        return {"code": self.file.encode(shrink(style.picture.rgb, SIZE, SIZE)) if code is None else code}

    def paint(self, photo: Portrait, styles: Sequence[Style], settings: Settings, trace: Trace) -> Painting:
        code = blended(styles, "code", settings)
        if settings.chosen_frame == "face":
            return self._avatar(
                photo, chosen_face(photo, settings), result_size(photo, settings)[0], code, settings, trace
            )
        # It draws faces alone, so the default generator inks what lies around them.
        inking, looks = self._around(styles)
        painting = inking.paint(photo, looks, settings, trace)
        shown = painting.shown.resized(*painting.rgb.shape[1::-1])
        originals = [chosen_face(photo, settings)] if settings.avatar else photo.faces
        for face, drawn in reversed(list(zip(originals, shown.faces, strict=True))):
            paste_avatar(painting.rgb, drawn, self._avatar(photo, face, AVATAR_SIZE, code, settings, trace))
        return painting

    def _around(self, styles: Sequence[Style]) -> tuple[Inking, list[Style]]:
        inking = Inking(GeneratorFile(self.models.load("gan"), self.models.device), self.models)
        return inking, [dataclasses.replace(style, prepared=inking.prepare(style)) for style in styles]

    def in_frame(self, area: np.ndarray, photo: Portrait, styles: Sequence[Style], settings: Settings) -> np.ndarray:
        if settings.chosen_frame == "face":
            return in_avatar(area, photo, chosen_face(photo, settings), self._reshaped)
        inking, looks = self._around(styles)
        return inking.in_frame(area, photo, looks, settings)

    def translate(self, face: Portrait, prepared: dict[str, np.ndarray]) -> np.ndarray:
        if self.file.architecture.compact:
            face = aligned_head(face, face.faces[0], self._reshaped, Frame((SIZE - 1) / 2, (SIZE - 1) / 2, SIZE))
        return self.file.decode(self.content(face), prepared["code"])

    def content(self, head: Portrait) -> np.ndarray:
        """What the decoder takes of an aligned head."""
        rgb = shrink(head.rgb, SIZE, SIZE)
        if not self.file.architecture.compact:
            return rgb
        return np.dstack([rgb, layout_masks(head_layout(head, self._layout_version), self._layout_version)])

    def _avatar(
        self, photo: Portrait, face: Face, side: int, code: np.ndarray, settings: Settings, trace: Trace
    ) -> Painting:
        """With the photo in the avatar's frame and proportions."""
        with trace.stage("segmentation"):
            head = aligned_head(photo, face, self._reshaped)
        with trace.stage("generator"):
            content = self.content(head)
            if settings.strength not in (None, 1):
                # Lightened as a photo was when it was its own reference.
                own = self.file.encode(
                    (255 * (content[..., :3] / 255) ** self._own_reference_gamma + 0.5).astype(np.uint8)
                )
                code = own + (code - own) * settings.strength
            avatar = self.file.decode(content, code)
        with trace.stage("finishing"):
            if settings.chosen_skin == "photo":
                follows_skin = self.file.architecture.compact and self._layout_version > 1
                avatar = keep_skin_tone(avatar, head, content[..., SKIN_CHANNEL] if follows_skin else None)
            if side > SIZE and settings.preset != "paper":
                avatar = to_pictures(self.models.load("upscaler")(to_batch(avatar[None]))[0])[0]
            return Painting(resized(avatar, side, side), head)
