"""Pictures to PIL images and files that carry pixels, alpha, print size and the mark of sRGB, and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from portrait_style.errors import OutputError
from portrait_style.files import PathLike, check_output, replacing
from portrait_style.images import png
from portrait_style.images.metadata import exif_with_dpi
from portrait_style.images.picture import Picture, to_pil
from portrait_style.images.profiles import srgb_profile
from portrait_style.images.reading import from_pil, open_source


@dataclass(frozen=True)
class _Format:
    name: str
    longest_side: int = 2**31 - 1
    has_alpha: bool = True
    dpi_in_exif: bool = False
    options: dict[str, Any] = field(default_factory=dict)


# Full-resolution chroma, because brush strokes often differ in hue alone.
_JPEG = _Format("JPEG", 65500, has_alpha=False, options={"quality": 95, "subsampling": "4:4:4"})
_TIFF = _Format("TIFF", options={"compression": "tiff_adobe_deflate"})
_FORMATS = {
    ".png": _Format("PNG", png.LONGEST_SIDE),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".jfif": _JPEG,
    ".webp": _Format("WEBP", 16383, dpi_in_exif=True, options={"quality": 95}),
    ".avif": _Format("AVIF", 16384, dpi_in_exif=True, options={"quality": 90, "subsampling": "4:4:4", "speed": 8}),
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".bmp": _Format("BMP", has_alpha=False),
}
OUTPUT_SUFFIXES = frozenset(_FORMATS)


def check_picture_output(path: PathLike, *, inputs: Iterable[PathLike] = (), overwrite: bool = False) -> Path:
    """`check_output`, and that the extension names a format that can be written."""
    _format_of(Path(path))
    return check_output(path, inputs=inputs, overwrite=overwrite)


def write_picture(
    path: PathLike, picture: Picture | Image.Image, *, overwrite: bool | None = None, threads: int | None = None
) -> None:
    """Write the format of the extension, as `replacing` does. One without alpha gets the picture on white."""
    path = Path(path)
    target = _format_of(path)
    if not isinstance(picture, Picture):
        picture = from_pil(*open_source(picture, str(path)), clear_hidden=False)
    height, width = picture.rgb.shape[:2]
    if max(height, width) > target.longest_side:
        raise OutputError(
            f"{path}: {target.name} holds at most {target.longest_side} pixels a side, "
            f"and this picture is {width}×{height}; write a {'.tif' if target.name == 'PNG' else '.png'}"
        )
    # Given a file, Pillow's encoders write to its descriptor and can miss a short write on a full disk.
    pieces = png.png_pieces(picture, threads) if target.name == "PNG" else [_encoded_by_pillow(picture, target)]
    with replacing(path, overwrite=overwrite) as temporary, temporary.open("wb") as file:
        file.writelines(pieces)


def _encoded_by_pillow(picture: Picture, target: _Format) -> bytes:
    if picture.alpha is None or target.has_alpha:
        image = to_pil(picture)
    else:
        image = to_pil(replace(picture, alpha=None))
        image.paste("white", mask=Image.fromarray(~picture.alpha))
    encoded = BytesIO()
    image.save(encoded, target.name, icc_profile=srgb_profile(), **target.options, **_dpi_options(picture.dpi, target))
    return encoded.getvalue()


def _format_of(path: Path) -> _Format:
    if path.suffix.lower() not in _FORMATS:
        problem = f"cannot write {path.suffix} files" if path.suffix else "the name has no extension"
        raise OutputError(f"{path}: {problem}; use one of {', '.join(_FORMATS)}")
    return _FORMATS[path.suffix.lower()]


def _dpi_options(dpi: tuple[float, float] | None, target: _Format) -> dict[str, Any]:
    if dpi is None:
        return {}
    return {"exif": exif_with_dpi(dpi)} if target.dpi_in_exif else {"dpi": dpi}
