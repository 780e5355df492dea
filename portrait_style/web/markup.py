"""Pieces of HTML. Text is escaped here, and pictures travel inside the markup, so they have no address to guess."""

import base64
import logging
from html import escape
from io import BytesIO
from pathlib import Path

from PIL import Image

from portrait_style import PortraitStyleError
from portrait_style.images import Picture, to_pil

STATIC = Path(__file__).parent / "static"
THUMBNAIL_SIDE = 200


def static_text(*names: str) -> str:
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)


def data_url(picture: Picture, longest: int | None = None, *, lossless: bool = False) -> str:
    image, encoded = to_pil(picture), BytesIO()
    if longest:
        image.thumbnail((longest, longest), Image.Resampling.BICUBIC)
    kind = "png" if lossless or image.mode == "RGBA" else "jpeg"
    image.save(encoded, kind, quality=90, subsampling="4:4:4", compress_level=1)
    return f"data:image/{kind};base64,{base64.b64encode(encoded.getvalue()).decode()}"


def image(picture: Picture, description: str, longest: int | None = None, *, lossless: bool = False) -> str:
    return f'<img src="{data_url(picture, longest, lossless=lossless)}" alt="{escape(description)}" draggable="false">'


def figure(content: str, caption: str) -> str:
    return f"<figure>{content}<figcaption>{escape(caption)}</figcaption></figure>"


def group(kind: str, *parts: str) -> str:
    return f'<div class="{kind}">{"".join(parts)}</div>'


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def link(address: str, name: str) -> str:
    return f'<a href="{escape(address)}" download="{escape(name)}">{escape(name)}</a>'


def plain_words(error: Exception) -> str:
    """A user's mistake as it is worded. Anything else goes to the terminal, since it may name the server's files."""
    if isinstance(error, PortraitStyleError):
        return str(error)
    logging.getLogger(__name__).error("The studio failed", exc_info=error)
    return "That did not work, through no fault of yours. The terminal has the details; other pictures may still work."


def problem(error: Exception) -> str:
    return f'<p class="problem" role="alert">{escape(plain_words(error))}</p>'
