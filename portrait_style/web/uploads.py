"""Files that come with a request, and pictures that go back."""

import base64
import re
import tempfile
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

from fastapi import Response

from portrait_style.errors import OutputError
from portrait_style.images import Picture, encode_png, write_picture

MEDIA_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "webp": "image/webp",
    "tif": "image/tiff",
    "avif": "image/avif",
}


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes = field(repr=False)

    def open(self) -> BytesIO:
        """With the name that messages call it."""
        file = BytesIO(self.content)
        file.name = self.name
        return file


def base_name(name: str) -> str:
    return re.split(r"[/\\]", name)[-1] or "upload"


def encoded(picture: Picture, suffix: str) -> bytes:
    """The file that the command would write. `suffix` is a key of MEDIA_TYPES."""
    if suffix == "png":
        return encode_png(picture, threads=None)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"result.{suffix}")
        try:
            write_picture(path, picture)
        except OutputError as error:
            raise OutputError(str(error).replace(str(path), picture.name)) from None
        return path.read_bytes()


def attachment(name: str, content: bytes) -> Response:
    media_type = MEDIA_TYPES.get(name.rpartition(".")[2], "application/json")
    return Response(content, 200, {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}, media_type)


def as_text(content: bytes) -> str:
    return base64.b64encode(content).decode()
