"""The views of the stage, each as HTML."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

from portrait_style import Result
from portrait_style.images import Picture
from portrait_style.parsing.geometry import avatar_frame, view
from portrait_style.parsing.regions import PALETTE
from portrait_style.web.command import LABEL_FILES
from portrait_style.web.corrections import Corrections
from portrait_style.web.markup import figure, group, image, link, note, problem
from portrait_style.web.subjects import EXAMPLE_NAME, PreparedStyle, example_photo
from portrait_style.web.visit import Visit

ENGINE_NAMES = {"exemplar": "Painting", "gan": "Anime"}
SHEET_SIDE = 400


@dataclass(frozen=True)
class Scene:
    """A visit, and where its controls stand."""

    key: str
    visit: Visit
    engine: str
    styles: dict[str, str]  # By engine, as are the settings.
    settings: dict[str, dict[str, Any]]
    progress: Callable[[float], None]

    @property
    def style(self) -> PreparedStyle:
        return self.visit.style(self.engine, self.styles[self.engine])

    def preview(self, style: PreparedStyle, size: int | None = None) -> Result:
        return self.visit.preview(style, self.settings[style.engine], size)


def before_and_after(scene: Scene) -> str:
    result = scene.preview(scene.style)
    before = result.portrait.picture
    if scene.settings[scene.engine]["frame"] == "face":
        side = len(result.picture.rgb)
        before = Picture(
            view(before.rgb, avatar_frame(result.portrait.faces[0].anchors).to_picture(side), (side, side))
        )
    height, width = before.rgb.shape[:2]
    return (
        f'<div class="compare" style="--shape: {width / height}">{image(result.picture, "Result")}'
        f'{image(before, "Photo")}<input type="range" value="25" aria-label="Before and after"></div>'
        + "".join(map(note, result.trace.notes))
    )


def both_engines(scene: Scene) -> str:
    return group("pair", *(_tile(scene, scene.visit.style(*choice)) for choice in scene.styles.items()))


def every_style(scene: Scene) -> str:
    styles, tiles = scene.visit.every_style(), []
    for done, style in enumerate(styles):
        scene.progress(done / len(styles))
        tiles.append(_tile(scene, style, SHEET_SIDE))
    return group("sheet", *tiles)


def regions(scene: Scene) -> str:
    editors = [_editor(scene.visit.photo_regions, "photo", "labels?style=")]
    if scene.engine == "exemplar":
        target = f"style_labels?style={scene.styles[scene.engine]}"
        editors.append(_editor(scene.visit.artwork_regions(scene.style), "artwork", target))
    return group("pair", *editors, _tile(scene, scene.style))


def guides(scene: Scene) -> str:
    pictures = scene.preview(scene.style).trace.pictures()
    if not pictures:
        return note("An anime avatar is drawn without guides. Choose Painting to see them.")
    tiles = [
        figure(image(Picture(rgb), name, 2 * SHEET_SIDE), name.replace("-", ", ")) for name, rgb in pictures.items()
    ]
    return note("Each patch comes from where the artwork's guides look most like the photo's.") + group(
        "guides", *tiles
    )


VIEWS = {
    "Before and after": before_and_after,
    "Both engines": both_engines,
    "Every style": every_style,
    "Regions": regions,
    "Guides": guides,
}


def command(scene: Scene) -> str:
    """The command line, with links to the files that it needs and the visitor does not have."""
    links = [link(EXAMPLE_NAME, EXAMPLE_NAME)] if scene.visit.photo is example_photo() else []
    for option in scene.visit.corrected(scene.style):
        address = f"visits/{scene.key}/regions/{option}?style={scene.styles['exemplar']}"
        links.append(link(address, LABEL_FILES[option]))
    line = scene.visit.command(scene.style, scene.settings[scene.engine])
    needs = f", with {' and '.join(links)}" if links else ""
    return f'<p class="note">The same picture from a terminal{needs}:</p><code>{escape(line)}</code>'


def _tile(scene: Scene, style: PreparedStyle, size: int | None = None) -> str:
    """One painting, or why there is none, so that the others still show."""
    try:
        content = image(scene.preview(style, size).picture, style.name)
    except Exception as error:
        content = problem(error)
    return figure(content, f"{ENGINE_NAMES[style.engine]}: {style.name}")


def _editor(corrections: Corrections, subject: str, target: str) -> str:
    labels = corrections.labels()
    height, width = labels.shape
    canvas = f'<canvas width="{width}" height="{height}" data-target="{escape(target)}"></canvas>'
    overlay = group("overlay", image(Picture(PALETTE[labels]), "Its regions", lossless=True), canvas)
    layers = image(corrections.small.picture, f"The {subject}") + overlay
    editor = f'<div class="editor" style="--shape: {width / height}">{layers}</div>'
    return group(f"of-{subject}", figure(editor, f"Regions of the {subject}: brush over what is wrong"))
