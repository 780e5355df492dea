"""The GAN engine as the Stylizer sees it."""

from typing import Any

import cv2
import numpy as np

from portrait_style.engine import AVATAR_SIZE, Engine, Painting, chosen_face, result_size
from portrait_style.errors import SettingError
from portrait_style.gan.alignment import WARP_MARGIN, aligned_head, anime_proportions, reference_crop
from portrait_style.gan.beard import add_beard
from portrait_style.gan.identity import add_glasses, keep_skin_tone
from portrait_style.gan.translator import Translator
from portrait_style.images import Picture
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import avatar_frame, shrink
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.result import Trace
from portrait_style.runtime import to_batch, to_pictures
from portrait_style.settings import Settings
from portrait_style.styles.files import Style, is_folder, open_style

SKIN_CHANNEL = 4  # Of the generator's input: after RGB and hair.


class GanEngine(Engine):
    def __init__(self, style: Any, settings: Settings) -> None:
        self.translator = Translator(settings.weights, settings.models)
        self._styles = [self._prepare(one, settings) for one in (style, settings.blend_with) if one is not None]

    def _prepare(self, source: Any, settings: Settings) -> Style:
        """The aligned reference with its code."""
        if is_folder(source):
            raise SettingError(f"{source}: only the exemplar engine chooses from a folder; name one reference")
        style = Style(source.picture) if isinstance(source, Portrait) else open_style(source, "gan")
        if style.engine is None:
            aligned = reference_crop(
                parse(style.picture, largest_only=True, **settings.replace(landmarks="shipped").parsing)
            )
        else:
            aligned = shrink(style.picture.rgb, SIZE, SIZE)
        code = None
        if style.fingerprint == self.translator.fingerprint:
            code = style.array("code", np.float32, self.translator.code_length)
        if code is None:
            code = self.translator.encode(aligned[None])[0]
        return Style(Picture(aligned, name=style.picture.name), "gan", {"code": code}, self.translator.fingerprint)

    def prepared_style(self) -> Style:
        if len(self._styles) > 1:
            raise SettingError("a style file holds one reference, not a blend")
        return self._styles[0]

    def paint(self, photo: Portrait, settings: Settings, trace: Trace) -> Painting:
        size = result_size(photo, settings)
        if settings.avatar:
            return self._draw(photo, chosen_face(photo, settings), size[0], settings, trace)
        from portrait_style.gan.whole_photo import paint_whole_photo  # Only this frame needs Numba.

        def draw(face: Face, side: int) -> Painting:
            return self._draw(photo, face, side, settings, trace)

        return Painting(paint_whole_photo(draw, self.translator.reshaped, photo, size, settings, trace), photo)

    def in_frame(self, area: np.ndarray, photo: Portrait, settings: Settings) -> np.ndarray:
        if not (settings.avatar and self.translator.reshaped):
            return super().in_frame(area, photo, settings)
        matrix = avatar_frame(chosen_face(photo, settings).anchors).scaled(WARP_MARGIN).to_picture(AVATAR_SIZE)
        return anime_proportions(photo.view_of_map(area, matrix, (AVATAR_SIZE, AVATAR_SIZE)), AVATAR_SIZE)

    def _draw(self, photo: Portrait, face: Face, side: int, settings: Settings, trace: Trace) -> Painting:
        """The avatar of one face, and the photo in the avatar's frame and proportions."""
        trace.style = " + ".join(style.picture.name for style in self._styles)
        with trace.stage("segmentation"):
            head = aligned_head(photo, face, self.translator.reshaped)
        with trace.stage("generator"):
            content = self.translator.content(head)[None]
            avatar = self.translator.decode(content, self._code(content[..., :3], settings)[None])[0]
        with trace.stage("identity"):
            if settings.skin == "photo":
                avatar = keep_skin_tone(
                    avatar, head, content[0, ..., SKIN_CHANNEL] if self.translator.sketched else None
                )
        with trace.stage("upscaling"):
            avatar = _enlarged(avatar, side, settings)
        with trace.stage("identity"):
            if self.translator.sketched:
                avatar = add_beard(avatar, head)
            return Painting(add_glasses(avatar, head), head)

    def _code(self, content: np.ndarray, settings: Settings) -> np.ndarray:
        first, last = self._styles[0].prepared["code"], self._styles[-1].prepared["code"]
        code = first + (last - first) * settings.blend
        if settings.strength is None or settings.strength == 1:
            return code
        own = self.translator.encode_photos(content)[0]
        return own + (code - own) * settings.strength


def _enlarged(avatar: np.ndarray, side: int, settings: Settings) -> np.ndarray:
    if side > SIZE:
        upscaler = settings.models.load("upscaler")
        avatar = to_pictures(upscaler(to_batch(avatar[None]))[0])[0]
    return (
        shrink(avatar, side, side)
        if side <= len(avatar)
        else cv2.resize(avatar, (side, side), interpolation=cv2.INTER_CUBIC)
    )
