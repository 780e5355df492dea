"""The photo and the styles that a visitor works with, each parsed once."""

import dataclasses
import functools
from dataclasses import dataclass
from pathlib import Path

from portrait_style import Portrait, Stylizer, builtin_styles, parse
from portrait_style.exemplar.painting import working_size
from portrait_style.images import Picture, read_picture
from portrait_style.styles import DEMO_PHOTO
from portrait_style.styles.files import open_style
from portrait_style.threads import cached

EXAMPLE_NAME = f"example{DEMO_PHOTO.suffix}"
PREVIEW_SIDE = 1024


class Photo:
    def __init__(self, path: Path, name: str) -> None:
        self.name = name
        self.whole = parse(dataclasses.replace(read_picture(path), name=name))
        self.whole.largest_face()

    @cached
    def preview(self) -> Portrait:
        """At the size where the exemplar engine composes, so that a download enlarges this very painting."""
        return self.whole.resized(*working_size(self.whole, self.whole.rgb.shape[1::-1])).fitted(PREVIEW_SIDE)

    @cached
    def sitter(self) -> Portrait:
        """Parsed as the command parses for an avatar, since other faces change the regions a little."""
        return parse(self.whole.picture, largest_only=True)


@dataclass(frozen=True, eq=False)
class PreparedStyle:
    name: str
    stylizer: Stylizer
    builtin: bool

    @property
    def engine(self) -> str:
        return self.stylizer.settings.engine

    @property
    def picture(self) -> Picture:
        return self.stylizer.engine.prepared_style().picture


@functools.cache
def example_photo() -> Photo:
    return Photo(DEMO_PHOTO, EXAMPLE_NAME)


@functools.cache
def builtin_style(name: str) -> PreparedStyle:
    return PreparedStyle(name, Stylizer(name, builtin_styles()[name].engine), builtin=True)


def builtin_picture(name: str) -> Picture:
    """Without preparing the style."""
    return open_style(name, builtin_styles()[name].engine).picture
