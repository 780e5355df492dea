"""The built-in styles."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from portrait_style.engines import ENGINES

FOLDER = Path(__file__).parent
DEMO_PHOTO = FOLDER / "demo.webp"


@dataclass(frozen=True)
class BuiltinStyle:
    name: str
    engine: str
    description: str

    @property
    def path(self) -> Path:
        return FOLDER / (self.name + ENGINES[self.engine].builtin_suffix)


def builtin_styles() -> dict[str, BuiltinStyle]:
    listed = tomllib.loads((FOLDER / "styles.toml").read_text(encoding="utf-8"))
    return {name: BuiltinStyle(name, engine, text) for engine in listed for name, text in listed[engine].items()}
