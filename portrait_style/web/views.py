"""What the page's views show, as JSON. Pictures travel inside it, so they have no address to guess."""

import functools
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from PIL import Image

from portrait_style.images import Picture, encode_labels, to_pil
from portrait_style.parsing.faces import Face
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import PALETTE
from portrait_style.result import Result
from portrait_style.styles import builtin_styles
from portrait_style.styles.files import open_style
from portrait_style.web.scene import EDITING_SIDE, Scene
from portrait_style.web.uploads import as_text, encoded

THUMBNAIL_SIDE = 200
TILE_SIDE = 400
PREVIEW_SIDE = 2048
DETAIL_SIDE = 8192
GRID_POINTS = 17

View = dict[str, Any]


def compressed(picture: Picture, longest: int) -> tuple[str, bytes]:
    image, file = to_pil(picture), BytesIO()
    image.thumbnail((longest, longest), Image.Resampling.BICUBIC)
    kind = "png" if image.mode == "RGBA" else "jpeg"
    image.save(file, kind, quality=92, subsampling="4:4:4", compress_level=1)
    return f"image/{kind}", file.getvalue()


def _address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{as_text(content)}"


def data_url(picture: Picture, longest: int) -> str:
    return _address(*compressed(picture, longest))


@functools.cache
def style_thumbnail(name: str) -> tuple[str, bytes]:
    """A built-in style's media type and file, without preparing it."""
    return compressed(open_style(name, builtin_styles()[name].engine).picture, THUMBNAIL_SIDE)


def subject(portrait: Portrait) -> View:
    """A picture and its faces."""
    size = np.array(portrait.rgb.shape[1::-1])

    def outline(face: Face) -> View:
        points = ((face.landmarks + 0.5) / size).round(5)
        low, high = points.min(0), points.max(0)
        return {"middle": ((low + high) / 2).tolist(), "across": high[0] - low[0], "landmarks": points.tolist()}

    faces = list(map(outline, portrait.faces))
    return {"picture": data_url(portrait.picture, PREVIEW_SIDE), "shape": size[0] / size[1], "faces": faces}


def _with_regions(portrait: Portrait, labels: np.ndarray) -> View:
    return subject(portrait) | {"regions": _address("image/png", encode_labels(labels, PALETTE))}


def photo_regions(scene: Scene) -> View:
    return _with_regions(scene.portrait, scene.composed.labels)


def artwork_regions(scene: Scene) -> View:
    return _with_regions(scene.artwork, scene.artwork.labels)


def preview(scene: Scene) -> View:
    result = scene.preview()
    fits = max(result.picture.rgb.shape) <= PREVIEW_SIDE
    picture = _address("image/png", encoded(result.picture, "png")) if fits else data_url(result.picture, PREVIEW_SIDE)
    return _comparison(scene, result, PREVIEW_SIDE) | {"picture": picture}


def detail(scene: Scene) -> View:
    """The download itself, for a page that is zoomed in."""
    result = scene.painting()
    return _comparison(scene, result, DETAIL_SIDE) | {"picture": data_url(result.picture, DETAIL_SIDE)}


def _comparison(scene: Scene, result: Result, longest: int) -> View:
    height, width = result.picture.rgb.shape[:2]
    before, places = result.portrait.picture, None
    if scene.settings.avatar:
        before, places = Picture(_in_frame(scene, before.rgb)), _places(scene)
    return {
        "before": data_url(before, longest),
        "shape": scene.size[0] / scene.size[1],
        "width": round(width * min(longest / max(height, width), 1)),
        "fullSize": scene.size,
        "places": places,
        "notes": result.trace.notes,
    }


def _in_frame(scene: Scene, pixels: np.ndarray) -> np.ndarray:
    return scene.stylizer.engine.in_frame(pixels, scene.portrait, scene.settings)


def _places(scene: Scene) -> View:
    """Where in the photo each point of a grid over the avatar lies, and the avatar's side in the photo's longer one."""
    size = scene.portrait.size_with_longer_side(EDITING_SIDE // 2)
    shares = np.meshgrid(*((np.arange(side, dtype=np.float32) + 0.5) / side for side in size))
    framed = np.dstack([_in_frame(scene, along) for along in shares])
    xs, ys = np.meshgrid(*(np.linspace(0, side - 1, GRID_POINTS, dtype=np.float32) for side in framed.shape[1::-1]))
    grid = cv2.remap(framed, xs, ys, cv2.INTER_LINEAR).astype(float)
    middle = GRID_POINTS // 2
    step = np.linalg.norm((grid[middle, middle + 1] - grid[middle, middle]) * size) / max(size)
    return {"grid": grid.round(4).tolist(), "scale": step * (GRID_POINTS - 1)}


def tile(scene: Scene) -> View:
    return {"picture": data_url(scene.painting(size=min(TILE_SIDE, max(scene.size))).picture, TILE_SIDE)}


def guides(scene: Scene) -> View:
    pictures = scene.preview(traced=True).trace.pictures()
    return {name: data_url(Picture(rgb), 2 * TILE_SIDE) for name, rgb in pictures.items()}
