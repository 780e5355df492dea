"""Takes the measures of one engine's methods: a row of figures for each output."""

import platform
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from portrait_style.evaluation import costs
from portrait_style.evaluation.instruments import Instruments
from portrait_style.evaluation.kinds import TrackKind
from portrait_style.evaluation.methods import EngineMethod, FolderMethod, Method
from portrait_style.evaluation.outputs import OutputScorer, Row
from portrait_style.evaluation.places import input_place, output_place
from portrait_style.evaluation.plan import Plan
from portrait_style.evaluation.samples import Pair, Sample
from portrait_style.evaluation.sampling import fitted
from portrait_style.evaluation.workspace import Workspace, array_digest
from portrait_style.threads import resolve_threads


@dataclass
class Track:
    """One engine's pairs, and the methods that are scored on them."""

    kind: TrackKind
    measures: set[str]
    pairs: list[Pair]
    diversity_pairs: list[list[Pair]]
    likeness_pairs: list[Pair]
    full_size_pairs: list[Pair]
    rows: dict[Method, dict[Pair, Row]] = field(default_factory=dict)  # A folder of outputs may lack some pairs.
    likeness_rows: dict[Method, list[Row]] = field(default_factory=dict)
    full_size_outputs: dict[Method, dict[str, str]] = field(default_factory=dict)  # Their places, by pair.

    @property
    def engine(self) -> str:
        return self.kind.engine


class Scorer:
    def __init__(self, plan: Plan, workspace: Workspace, instruments: Instruments, photos: list[Sample]) -> None:
        self._plan, self._workspace, self._instruments = plan, workspace, instruments
        self._photos = photos
        self._machine = [platform.node(), resolve_threads(plan.threads)]

    def score(self, track: Track, say: Callable[[str], None]) -> None:
        """Fills in the track's rows."""
        self._write_inputs(track)
        scorer = OutputScorer(track.kind, track.measures, self._instruments, self._photos)
        for count, pair in enumerate(track.pairs, 1):
            if (count - 1) % max(len(track.pairs) // 10, 1) == 0:
                say(f"{track.engine}: pair {count} of {len(track.pairs)}")
            for method, rows in track.rows.items():
                if pair in rows:
                    rows[pair] |= scorer.row(pair, method.output(pair))
                    rows[pair]["output"] = output_place(track.engine, method.name, pair)
        for method, rows in track.rows.items():
            say(f"{track.engine}: finishing {method.name}")
            if "following" in track.measures:
                scorer.add_following(rows, [method.output(pair) for pair in rows])
            if track.likeness_pairs and all(map(method.has, track.likeness_pairs)):
                avatars = {pair: method.output(pair) for pair in track.likeness_pairs}
                track.likeness_rows[method] = scorer.likeness_rows(avatars)
            if track.kind.full_size:
                self._add_full_size(method, track, track.kind.full_size)
            self._add_diversity(method, rows, track.diversity_pairs)
            if isinstance(method, EngineMethod):
                self._add_costs(method, rows, track.measures)

    def _write_inputs(self, track: Track) -> None:
        pairs = [*track.pairs, *track.likeness_pairs, *(pair for group in track.diversity_pairs for pair in group)]
        photos, styles = {pair.photo for pair in pairs}, {pair.style for pair in pairs}

        def write(role: str, sample: Sample, rgb: np.ndarray, *, full_size: bool = False) -> None:
            place = input_place(track.engine, role, sample, full_size=full_size)
            self._workspace.picture(place, array_digest(rgb), rgb.view)

        for role, samples in (("photos", photos), ("styles", styles)):
            for sample in samples:
                write(role, sample, sample.views[track.engine].rgb)
        if side := track.kind.full_size:
            for photo in photos:
                write("photos", photo, track.kind.full_size_photo(photo.portrait), full_size=True)
            for style in styles:
                write("styles", style, fitted(style.portrait.rgb, side), full_size=True)

    def _add_full_size(self, method: Method, track: Track, side: int) -> None:
        places = track.full_size_outputs[method] = {}
        for pair in track.full_size_pairs:
            if pair in track.rows[method]:
                places[pair.name] = output_place(track.engine, method.name, pair, full_size=True)
                method.output_at(places[pair.name], pair, side)

    def _add_diversity(self, method: Method, rows: dict[Pair, Row], groups: list[list[Pair]]) -> None:
        """A photo's diversity goes into its first row."""
        for group in groups:
            row = next((row for pair, row in rows.items() if pair.photo is group[0].photo), None)
            lacking = isinstance(method, FolderMethod) and not all(map(method.follows_style, group))
            if row is not None and not lacking:
                row["diversity"] = self._instruments.diversity([method.output(pair) for pair in group])

    def _add_costs(self, method: EngineMethod, rows: dict[Pair, Row], measures: set[str]) -> None:
        pairs = list(rows)[: self._plan.costly_pairs]
        warm = False

        def time(pair: Pair) -> Row:
            nonlocal warm
            if not warm:
                method.prepare(pair.style).render(pair.photo.portrait.picture)
                warm = True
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
            if "energy" in measures:
                add(energy, pair, None)
        if "memory" in measures:
            add(memory, max(rows, key=lambda pair: pair.photo.portrait.rgb.size), self._machine)
