"""Self-contained HTML pages. Everything put into one is escaped."""

import base64
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from portrait_style.errors import needs_extra
from portrait_style.evaluation.sampling import fitted
from portrait_style.images import read_picture

with needs_extra("Writing a report or a study", "evaluate"):
    import jinja2


def data_address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def embedded(picture: Path, longest: int, quality: int = 85) -> str:
    encoded = BytesIO()
    Image.fromarray(fitted(read_picture(picture).rgb, longest)).save(encoded, "JPEG", quality=quality, subsampling=0)
    return data_address(encoded.getvalue(), "image/jpeg")


def render_page(template: str, **values: Any) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # A file's name need not be valid text.
    return environment.get_template(template).render(values).encode(errors="replace")
