"""A job with its visit's pictures: the one place where the page's work becomes a call of the library."""

import copy
from typing import Any

import numpy as np

from portrait_style.engine import result_size
from portrait_style.parsing.portrait import Portrait, parse, turned_picture
from portrait_style.result import Result
from portrait_style.settings import Settings
from portrait_style.styles import builtin_styles
from portrait_style.styles.files import open_style
from portrait_style.stylizer import Stylizer, require_faces
from portrait_style.threads import cached
from portrait_style.web.corrections import brushed_labels, moved_points, retake_masks
from portrait_style.web.fields import builtin_name, plain_settings
from portrait_style.web.job import Corrections, Job, PhotoWork
from portrait_style.web.stylizers import prepare, render
from portrait_style.web.takes import RememberingEngine
from portrait_style.web.uploads import Upload
from portrait_style.web.visits import Visit
from portrait_style.web.workers import Progress

EDITING_SIDE = 1024


def parsed_photo(visit: Visit, photo: PhotoWork, largest_only: bool = False) -> Portrait:
    picture = visit.photo(photo.file)
    return visit.portraits.remembered(
        (photo.file, photo.turns, largest_only),
        lambda: parse(turned_picture(picture, -photo.turns), largest_only=largest_only),
    )


class Scene:
    def __init__(self, visit: Visit, job: Job, progress: Progress | None = None) -> None:
        self.visit, self.job, self.progress = visit, job, progress
        given = dict(job.settings)
        second = given.pop("blend_with", None)
        self.settings = Settings(**plain_settings(given), blend_with=None if second is None else builtin_name(second))
        self.upload: Upload | None = None if job.style in builtin_styles() else visit.style(job.style)

    # The photo

    @cached
    def portrait(self) -> Portrait:
        """Parsed as the command parses it: other faces change the regions a little."""
        found = parsed_photo(self.visit, self.job.photo, self.settings.avatar and not self.settings.faces)
        require_faces(found, self.settings)
        points = moved_points(found, self.job.photo.moves)
        if points is None:
            return found
        return self.visit.portraits.remembered((found, self.job.photo.moves), lambda: parse(found, points=points))

    @property
    def has_points(self) -> bool:
        return any(move.face < len(self.portrait.faces) for move in self.job.photo.moves)

    @property
    def size(self) -> tuple[int, int]:
        return result_size(self.portrait, self.settings)

    @cached
    def composed(self) -> Portrait:
        """At the size where a painting is composed, so that a larger download enlarges this very painting."""
        from portrait_style.exemplar.painting import working_size  # It loads Numba, which the start does not wait for.

        whole = self.portrait
        size = working_size(whole, whole.rgb.shape[1::-1] if self.settings.avatar else self.size)
        return self.visit.portraits.remembered((whole, size), lambda: whole.resized(*size))

    @cached
    def labels(self) -> np.ndarray | None:
        return brushed_labels(self.composed, self.job.photo.strokes) if self.job.photo.strokes else None

    @cached
    def retakes(self) -> list[np.ndarray]:
        return retake_masks(self.job.photo.retakes, self.portrait.size_with_longer_side(EDITING_SIDE))

    # The style

    @property
    def style_name(self) -> str:
        return self.upload.name if self.upload else self.job.style

    def _source(self) -> Any:
        return self.upload.open() if self.upload else self.job.style

    def _stylizer(self, corrections: Corrections) -> Stylizer:
        def prepared() -> Stylizer:
            points = self.style_points if corrections.moves else None
            labels = self.style_labels if corrections.strokes else None
            return prepare(self._source(), self.settings.replace(style_points=points, style_labels=labels))

        if self.upload is None and corrections == Corrections():
            return prepared()
        key = self.job.style, self.settings.engine, self.settings.blend_with, corrections
        return self.visit.stylizers.remembered(key, prepared)

    @cached
    def stylizer(self) -> Stylizer:
        return self._stylizer(self.job.artwork)

    def _artwork(self, corrections: Corrections) -> Portrait:
        """As its file has it, which the engine may have shrunk or set upright."""
        stylizer = self._stylizer(corrections)

        def as_in_file() -> Portrait:
            stored = parse(open_style(self._source(), self.settings.engine).picture, largest_only=True)
            used = stylizer.engine.style_portrait(self.portrait) or stored
            return used.turned(-stored.turns).resized(*stored.rgb.shape[1::-1])

        return self.visit.portraits.remembered(stylizer, as_in_file)

    @cached
    def style_points(self) -> np.ndarray | None:
        moves = self.job.artwork.moves
        return moved_points(self._artwork(Corrections()), moves) if moves else None

    @cached
    def artwork(self) -> Portrait:
        """With its moved landmarks, without its strokes, and at the size where it is brushed."""
        return self._artwork(Corrections(moves=self.job.artwork.moves)).fitted(EDITING_SIDE)

    @cached
    def style_labels(self) -> np.ndarray | None:
        return brushed_labels(self.artwork, self.job.artwork.strokes) if self.job.artwork.strokes else None

    # Paintings

    def painting(self, **changes: Any) -> Result:
        """What the command writes."""
        return self._render(self.stylizer, self.portrait, self.settings.replace(**changes))

    def preview(self, *, traced: bool = False) -> Result:
        """Unless its trace is wanted, it reuses the visit's earlier takes."""
        stylizer = copy.copy(self.stylizer)
        if not traced:
            stylizer.engine = RememberingEngine(stylizer.engine, self.visit.takes)
        if self.settings.avatar or self.composed.rgb.shape[1::-1] == self.size:
            return self._render(stylizer, self.portrait, self.settings)
        return self._render(stylizer, self.composed, self.settings.replace(size=None))

    def _render(self, stylizer: Stylizer, photo: Portrait, settings: Settings) -> Result:
        return render(stylizer, photo, settings, labels=self.labels, retakes=self.retakes, progress=self.progress)
