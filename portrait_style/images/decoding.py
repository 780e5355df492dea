"""Files to loaded Pillow images, within the pixel limit and with errors that name the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO

from PIL import Image, PngImagePlugin, UnidentifiedImageError, WebPImagePlugin

from portrait_style.errors import InputError, MissingExtraError, PortraitStyleError, one_line
from portrait_style.images.code_points import note_code_points
from portrait_style.images.jpeg import load_jpeg
from portrait_style.images.metadata import orientation
from portrait_style.images.pillow_settings import at_least
from portrait_style.images.tiff import load_tiff

MAX_PIXELS = 256_000_000
MAX_METADATA_BYTES = 256_000_000

# Each format's extensions, commonest first. Pillow knows more, but some of those start other programs.
_FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif .mpo",
    "PNG": ".png .apng",
    WebPImagePlugin.WebPImageFile.format: ".webp",  # Imported, or Pillow would load all its plugins to find it.
    "TIFF": ".tif .tiff",
    "AVIF": ".avif",
    "BMP": ".bmp",
    "GIF": ".gif",
    "JPEG2000": ".jp2",
    "PPM": ".ppm .pgm .pbm .pnm",
}
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_HEADER_BYTES = 64

PICTURE_SUFFIXES = frozenset(
    [".heic", ".heif", ".hif", *(suffix for suffixes in _FORMATS.values() for suffix in suffixes.split())]
)


def check_size(width: int, height: int, name: str) -> None:
    if width < 1 or height < 1:
        raise InputError(f"{name}: the picture is empty ({width}×{height} pixels)")
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{name}: {width}×{height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels; shrink it first"
        )


def decode_file(path: Path) -> Image.Image:
    """The first frame of a picture file, whose format is told from its content."""
    name = str(path)
    try:
        if path.is_dir():
            raise InputError(f"{name}: this is a folder, not a picture")
        file = path.open("rb")
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise InputError(f"{name}: no such file") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from error
    with file, _reporting_damage(name):
        image = _open(file if file.seekable() else BytesIO(file.read()), name)
        return load(image, name)


def decode_bytes(content: bytes, name: str) -> Image.Image:
    with _reporting_damage(name):
        return load(_open(BytesIO(content), name), name)


def load(image: Image.Image, name: str) -> Image.Image:
    """Decode the pixels and metadata, which Pillow puts off until they are first used. May give another image."""
    check_size(*image.size, name)
    with _reporting_damage(name), _our_limits():
        if image.format == "TIFF":
            return load_tiff(image, name)
        note_code_points(image)
        key = _png_key_in_eight_bits(image)
        if image.format in ("JPEG", "MPO"):
            image = load_jpeg(image)
        else:
            image.load()
    orientation(image)
    if key is not None:
        image.info["transparency"] = key
    return image


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (PortraitStyleError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{name}: over the limit of {MAX_PIXELS // 10**6} megapixels; shrink it first") from error
    except Exception as error:  # Pillow's decoders raise a dozen kinds, from SyntaxError to struct.error.
        cause = one_line(error)
        if "MAX_TEXT" in cause:
            raise InputError(f"{name}: its metadata is over the limit of {MAX_METADATA_BYTES // 10**6} MB") from error
        raise InputError(f"{name}: the picture is truncated, damaged or of an unsupported kind ({cause})") from error


def _png_key_in_eight_bits(image: Image.Image) -> int | tuple[int, ...] | None:
    """Pillow scales a PNG's pixels to 8 bits but not its transparent colour. Only the tile tells the depth."""
    key, tiles = image.info.get("transparency"), getattr(image, "tile", None)
    if image.format != "PNG" or key is None or not tiles:
        return None
    if tiles[0].args == "RGB;16B":
        return tuple(value >> 8 for value in key)
    highest = {"1": 1, "L;2": 3, "L;4": 15}.get(tiles[0].args)
    return key * 255 // highest if highest and key <= highest else None


@contextmanager
def _our_limits() -> Iterator[None]:
    """Pillow's own lie below what phones take and what Photoshop writes."""
    with (
        at_least(Image, "MAX_IMAGE_PIXELS", MAX_PIXELS),
        at_least(PngImagePlugin, "MAX_TEXT_CHUNK", MAX_METADATA_BYTES),
        at_least(PngImagePlugin, "MAX_TEXT_MEMORY", MAX_METADATA_BYTES),
    ):
        yield


def _open(file: IO[bytes], name: str) -> Image.Image:
    header = file.read(_HEADER_BYTES)
    if not header:
        raise InputError(f"{name}: the file is empty")
    file.seek(0)
    if header[4:8] == b"ftyp" and header[8:12] in _HEIF_BRANDS and b"avif" not in header:
        return _open_heif(file, name)
    # `check_size` comes next, and names the size. Only a GIF takes its memory before that.
    with _our_limits(), at_least(Image, "MAX_IMAGE_PIXELS", MAX_PIXELS if header.startswith(b"GIF") else None):
        try:
            return Image.open(file, formats=list(_FORMATS))
        except UnidentifiedImageError:
            raise InputError(
                f"{name}: not a picture in a supported format ({', '.join(_FORMATS)}, HEIC), or truncated or damaged"
            ) from None


def _open_heif(file: IO[bytes], name: str) -> Image.Image:
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        raise MissingExtraError(f"{name}: reading HEIC", "heif") from None
    return HeifImageFile(file)
