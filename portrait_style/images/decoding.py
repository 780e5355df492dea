"""Files to loaded Pillow images, within the pixel limit and with errors that name the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from portrait_style.errors import InputError, MissingExtraError, PortraitStyleError
from portrait_style.images.metadata import orientation
from portrait_style.images.tiff import load_tiff

MAX_PIXELS = 256_000_000

# Each format's plugin and extensions, commonest first. Pillow knows more, but some of those start other programs.
_FORMATS = {
    "JPEG": ("JpegImagePlugin", ".jpg .jpeg .jpe .jfif .mpo"),
    "PNG": ("PngImagePlugin", ".png .apng"),
    "WEBP": ("WebPImagePlugin", ".webp"),
    "TIFF": ("TiffImagePlugin", ".tif .tiff"),
    "AVIF": ("AvifImagePlugin", ".avif"),
    "BMP": ("BmpImagePlugin", ".bmp"),
    "GIF": ("GifImagePlugin", ".gif"),
    "JPEG2000": ("Jpeg2KImagePlugin", ".jp2"),
    "PPM": ("PpmImagePlugin", ".ppm .pgm .pbm .pnm"),
}
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_HEADER_BYTES = 64

PICTURE_SUFFIXES = frozenset(
    [".heic", ".heif", ".hif", *(suffix for _, suffixes in _FORMATS.values() for suffix in suffixes.split())]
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
    """Decode the pixels and metadata, which Pillow puts off until they are first used."""
    check_size(*image.size, name)
    with _reporting_damage(name):
        if image.format == "TIFF":
            return load_tiff(image, name)
        key = _png_key_in_eight_bits(image)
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
    except Image.DecompressionBombError as error:  # Its WebP and GIF readers apply Pillow's own limit.
        raise InputError(f"{name}: too many pixels for this format; shrink it, or save it as PNG or JPEG") from error
    except Exception as error:  # Pillow's decoders raise a dozen kinds, from SyntaxError to struct.error.
        cause = " ".join(str(error).split())
        raise InputError(f"{name}: the picture is truncated, damaged or of an unsupported kind ({cause})") from error


def _png_key_in_eight_bits(image: Image.Image) -> int | tuple[int, ...] | None:
    """Pillow scales a PNG's pixels to 8 bits but not its transparent colour. Only the tile tells the depth."""
    key, tiles = image.info.get("transparency"), getattr(image, "tile", None)
    if image.format != "PNG" or key is None or not tiles:
        return None
    if tiles[0].args == "RGB;16B":
        return tuple(value >> 8 for value in key)
    highest = {"L;2": 3, "L;4": 15}.get(tiles[0].args)
    return key * 255 // highest if highest and key <= highest else None


def _open(file: BinaryIO, name: str) -> Image.Image:
    """Like Image.open, whose pixel limit is a global and lies below what phones take."""
    header = file.read(_HEADER_BYTES)
    if not header:
        raise InputError(f"{name}: the file is empty")
    file.seek(0)
    if header[4:8] == b"ftyp" and header[8:12] in _HEIF_BRANDS and b"avif" not in header:
        return _open_heif(file, name)
    for format_name, (plugin, _) in _FORMATS.items():
        import_module(f"PIL.{plugin}")
        factory, accepts = Image.OPEN[format_name]
        if accepts and accepts(header):
            return factory(file, "")
    raise InputError(f"{name}: not a picture in a supported format ({', '.join(_FORMATS)}, HEIC)")


def _open_heif(file: BinaryIO, name: str) -> Image.Image:
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        raise MissingExtraError(f"{name}: reading HEIC", "heif") from None
    return HeifImageFile(file)
