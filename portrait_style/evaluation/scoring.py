"""Takes the measures of one engine's methods: a row of figures for each output."""

import dataclasses
import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from portrait_style.errors import InputError
from portrait_style.evaluation import costs, following
from portrait_style.evaluation.instruments import Instruments
from portrait_style.evaluation.likeness import likeness
from portrait_style.evaluation.methods import EngineMethod, FolderMethod, Method, output_place
from portrait_style.evaluation.plan import Plan
from portrait_style.evaluation.sampling import Pair, Sample, View
from portrait_style.evaluation.skin_tone import skin_lightness, skin_tone
from portrait_style.evaluation.workspace import Workspace, array_digest
from portrait_style.images import Picture
from portrait_style.threads import resolve_threads

Row = dict[str, Any]


@dataclass
class Track:
    """One engine's pairs, and the methods that are scored on them."""

    engine: str
    pairs: list[Pair]
    diversity_pairs: list[list[Pair]]
    rows: dict[Method, dict[Pair, Row]]  # A folder of outputs may lack some pairs.


def input_place(engine: str, role: str, sample: Sample) -> str:
    return f"inputs/{engine}/{role}/{sample.name}.png"


class Scorer:
    def __init__(self, plan: Plan, workspace: Workspace, instruments: Instruments, photos: list[Sample]) -> None:
        self._plan, self._workspace, self._instruments = plan, workspace, instruments
        self.people = [photo for photo in photos if photo.alone] if "likeness" in plan.measures else []
        self._gallery = np.array([instruments.descriptor(photo.views["exemplar"]) for photo in self.people])
        self._machine = [platform.node(), resolve_threads(plan.threads)]

    def score(self, track: Track, say: Callable[[str], None]) -> None:
        """Fills in the track's rows."""
        self._write_inputs(track)
        for count, pair in enumerate(track.pairs, 1):
            if (count - 1) % max(len(track.pairs) // 10, 1) == 0:
                say(f"{track.engine}: pair {count} of {len(track.pairs)}")
            for method, rows in track.rows.items():
                if pair in rows:
                    rows[pair] |= self._score_output(method, pair)
        for method, rows in track.rows.items():
            say(f"{track.engine}: finishing {method.name}")
            if track.engine == "gan" and "following" in self._plan.measures:
                _add_following(method, rows)
            self._add_diversity(method, rows, track.diversity_pairs)
            if isinstance(method, EngineMethod):
                self._add_costs(method, rows)

    def _write_inputs(self, track: Track) -> None:
        pairs = [*track.pairs, *(pair for group in track.diversity_pairs for pair in group)]
        for role, samples in (("photos", {pair.photo for pair in pairs}), ("styles", {pair.style for pair in pairs})):
            for sample in samples:
                rgb = sample.views[track.engine].rgb
                self._workspace.picture(input_place(track.engine, role, sample), array_digest(rgb), rgb.view)

    def _score_output(self, method: Method, pair: Pair) -> Row:
        engine, output = method.engine, method.output(pair)
        photo, style = pair.photo.views[engine], pair.style.views[engine]
        row: Row = {"photo": pair.photo.name, "style": pair.style.name}
        row["output"] = output_place(engine, method.name, pair)
        if pair.photo in self.people:
            descriptor = self._instruments.descriptor(View(output, photo.landmarks))
            found = likeness(descriptor[None], self._gallery, [self.people.index(pair.photo)])
            row["distance"] = found.distance
            if found.people > 1:
                row["rank1"] = float(found.recognised_among()[0])
        # Gain is undefined for a style without a face, and for one that is the photo itself.
        if "style" in self._plan.measures and style.landmarks is not None and pair.photo.digest != pair.style.digest:
            row["style_gain"] = self._instruments.style_gain(output, photo, style)
        if "skin" in self._plan.measures:
            before, after = (_cheeks(rgb, pair.photo, engine) for rgb in (photo.rgb, output))
            row |= {"tone": skin_tone(pair.photo.portrait), "photo_lightness": before, "drift": after - before}
        return row

    def _add_diversity(self, method: Method, rows: dict[Pair, Row], groups: list[list[Pair]]) -> None:
        """A photo's diversity goes into its first row."""
        for group in groups:
            row = next((row for pair, row in rows.items() if pair.photo is group[0].photo), None)
            lacking = isinstance(method, FolderMethod) and not all(map(method.follows_style, group))
            if row is not None and not lacking:
                row["diversity"] = self._instruments.diversity([method.output(pair) for pair in group])

    def _add_costs(self, method: EngineMethod, rows: dict[Pair, Row]) -> None:
        measures, pairs = self._plan.measures, list(rows)[: self._plan.costly_pairs]
        warm = False

        def time(pair: Pair) -> Row:
            nonlocal warm
            if not warm:
                method.prepare(pair.style).render(pair.photo.portrait.picture)
                warm = True
            if method.engine == "exemplar":
                _ = method.parsed(pair.style).probabilities  # Parsing the artwork is no part of a photo's time.
            return costs.timed(method.prepare(pair.style), pair.photo.portrait.picture)

        def energy(pair: Pair) -> Row:
            return {"energy": costs.painting_energy(method.prepare(pair.style), method.parsed(pair.photo))}

        def memory(pair: Pair) -> Row:
            photo = f"cache/{pair.photo.digest}.png"
            self._workspace.picture(photo, pair.photo.portrait.rgb.shape, pair.photo.portrait.rgb.view)
            return {"memory": costs.peak_memory(self._workspace.folder / photo, pair.style.path, method.settings)}

        def add(measure: Callable[[Pair], Row], pair: Pair, machine: Any) -> None:
            key = [measure.__name__, method.key(pair), machine]
            rows[pair] |= self._workspace.remembered(key, lambda: measure(pair))

        for pair in pairs:
            if "time" in measures:
                add(time, pair, self._machine)
            if "energy" in measures and method.engine == "exemplar":
                add(energy, pair, None)
        if "memory" in measures:
            add(memory, max(rows, key=lambda pair: pair.photo.portrait.rgb.size), self._machine)


def _cheeks(rgb: np.ndarray, photo: Sample, engine: str) -> float:
    if engine == "gan":
        return following.cheek_lightness(rgb)
    return skin_lightness(dataclasses.replace(photo.portrait, picture=Picture(rgb)))


def _add_following(method: Method, rows: dict[Pair, Row]) -> None:
    avatars = [method.output(pair) for pair in rows]
    for name, measure, inputs in (
        ("reference_following", following.reference_shares, [pair.style.views["gan"].rgb for pair in rows]),
        ("content_following", following.content_shares, [pair.photo.views["gan"].rgb for pair in rows]),
    ):
        with suppress(InputError):  # With a single photo or reference there is nothing to follow.
            for row, value in zip(rows.values(), measure(avatars, inputs), strict=True):
                row[name] = float(value)
