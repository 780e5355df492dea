"""What the benchmark was given, and the files that it makes of that. They are made in other processes, once."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from timing import in_new_process

import portrait_style as ps

ANIME_STYLE = "azure"
PORTRAIT = "600×800"
SIZES = {
    "96×128": (96, 128),
    PORTRAIT: (600, 800),
    "2.4 MP": (1342, 1789),
    "24 MP": (4243, 5657),
    "200 MP": (12247, 16330),
}
PHOTO_SIDE, GROUP_SIDE = 800, 1600


@dataclass(frozen=True)
class Inputs:
    photo: Path
    artwork: Path
    photos: Path | None
    video: Path | None
    examples: Path | None
    ebsynth: Path | None
    backbones: Path | None
    quick: bool
    scratch: Path

    def count(self, usual: int) -> int:
        """Of repeats, pictures or frames."""
        return -(-usual // 5) if self.quick else usual

    def made(self, name: str, make: Callable[..., None], *arguments: object) -> Path:
        path = self.scratch / name
        if not path.exists():
            in_new_process(make, path, *arguments)
        return path

    def cut(self, size: str = PORTRAIT) -> Path:
        return self.made(f"{size}.jpg", _cut, self.photo, SIZES[size])

    def portraits(self, count: int) -> Path:
        """A folder of photos that show a face, of up to PHOTO_SIDE pixels."""
        return self.made(f"portraits-{count}", _portraits, self.photos, count)

    def group(self) -> Path:
        """The photo with the most faces."""
        return self.made("group.jpg", _group, self.photos)

    def artworks(self) -> Path:
        """A folder of the given artwork and the built-in ones."""
        return self.made("artworks", _builtin_pictures, "exemplar", self.artwork)

    def anime(self) -> Path:
        return self.made("anime", _builtin_pictures, "gan")


def _cut(path: Path, photo: Path, size: tuple[int, int]) -> None:
    from PIL import Image, ImageOps

    ImageOps.fit(Image.open(photo).convert("RGB"), size, Image.Resampling.BILINEAR).save(path, quality=92)


def _portraits(folder: Path, photos: Path, count: int) -> None:
    from portrait_style.images import list_pictures, write_picture

    folder.mkdir()
    files = list_pictures(photos)
    for number in range(count):
        portrait = ps.parse(files[(2 * number + 1) * len(files) // (2 * count)])
        portrait.largest_face()
        write_picture(folder / f"{number:03}.jpg", portrait.fitted(PHOTO_SIDE).picture)


def _group(path: Path, photos: Path) -> None:
    from portrait_style.images import list_pictures, write_picture

    group = max(map(ps.parse, list_pictures(photos)), key=lambda portrait: len(portrait.faces))
    write_picture(path, group.fitted(GROUP_SIDE).picture)


def _builtin_pictures(folder: Path, engine: str, *others: Path) -> None:
    from portrait_style.images import write_picture
    from portrait_style.styles.files import open_style

    folder.mkdir()
    for style in ps.builtin_styles().values():
        if style.engine == engine:
            write_picture(folder / f"{style.name}.jpg", open_style(style.name, engine).picture)
    for file in others:
        shutil.copy(file, folder)
