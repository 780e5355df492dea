"""From a row for each output to the figures of the tables."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from portrait_style.evaluation import statistics
from portrait_style.evaluation.samples import Sample
from portrait_style.evaluation.skin_tone import TONES, skin_tone
from portrait_style.evaluation.statistics import Estimate
from portrait_style.metrics.distribution import fid, kid

Rows = list[dict[str, Any]]
Figures = dict[str, Estimate]

_SHARES = ("rank1", "avatar_likeness", "reference_following", "content_following", "beard_kept", "lips_kept", "leak")
_MEANS = ("distance", "style_gain", "drift", "diversity", "energy")
_MEDIANS = ("wall", "cpu", "memory")
_PAIRED = ("distance", "style_gain", "diversity")


def summarise(rows: Rows, baseline: Rows | None, likeness_rows: Rows | None = None) -> dict[str, Any]:
    """`baseline` holds the rows of the method that this one is set against, pair by pair."""
    timed = [row["stages"] for row in rows if "stages" in row]
    stages = dict.fromkeys(stage for timing in timed for stage in timing)
    every, changes = rows + (likeness_rows or []), _differences(rows, baseline or [])
    return {
        "figures": _all_figures(every) | _dark_drift(rows),
        "by_tone": _by_tone(every, _all_figures),
        "against_first": _figures(changes, _PAIRED),
        "against_first_by_tone": _by_tone(changes, lambda group: _figures(group, _PAIRED)),
        "stages": {stage: statistics.median([timing.get(stage, 0.0) for timing in timed]) for stage in stages},
    }


def distances_by_tone(real: np.ndarray, features: np.ndarray, photos: Sequence[Sample]) -> dict[str, Figures]:
    """Of each tone's pictures from all of `real`, whose characters have no photo to take a tone from."""
    rows = [
        {"photo": photo.name, "tone": skin_tone(photo.portrait), "features": one}
        for photo, one in zip(photos, features, strict=True)
    ]

    def distances(group: Rows) -> Figures:
        return distances_to(real, np.array([row["features"] for row in group]), [row["photo"] for row in group])

    return _by_tone(rows, distances)


def distances_to(real: np.ndarray, features: np.ndarray, groups: statistics.Groups) -> Figures:
    if min(len(real), len(features)) < 2:
        return {}
    return {name: statistics.between_sets(one, features, groups, real) for name, one in (("fid", fid), ("kid", kid))}


def _by_tone(rows: Rows, figures_of: Callable[[Rows], Figures]) -> dict[str, Figures]:
    groups = {tone: [row for row in rows if row.get("tone") == tone] for tone in TONES}
    return {tone: figures_of(group) for tone, group in groups.items() if group}


def _all_figures(rows: Rows) -> Figures:
    return _figures(rows, (*_SHARES, *_MEANS, *_MEDIANS)) | _still_the_sitter(rows)


def _figures(rows: Rows, names: Iterable[str]) -> Figures:
    figures = {}
    for name in names:
        values, photos = ([row[key] for row in rows if name in row] for key in (name, "photo"))
        if values and name in _MEDIANS:
            figures[name] = statistics.median(values)
        elif values:
            figures[name] = (statistics.share if name in _SHARES else statistics.mean)(values, photos)
    if read := [row for row in rows if "drift" in figures and "drift" in row]:
        before, drift = np.array([(row["photo_lightness"], row["drift"]) for row in read]).T
        if skin := statistics.correlation((before + drift).round(6), before, [row["photo"] for row in read]):
            figures["skin_following"] = skin
    return figures


def _still_the_sitter(rows: Rows) -> Figures:
    """Its figures that are not plain shares."""
    figures: dict[str, Estimate | None] = {}
    for part in ("cheek", "hair"):
        read = [row for row in rows if f"photo_{part}" in row]
        after, before, photos = ([row[key] for row in read] for key in (f"painted_{part}", f"photo_{part}", "photo"))
        figures[f"{part}_following"] = statistics.correlation(after, before, photos)
    styles = dict.fromkeys(row["style"] for row in rows if "leak" in row)
    leaks = (_figures([row for row in rows if row["style"] == style], ["leak"])["leak"] for style in styles)
    figures["worst_leak"] = max(leaks, key=lambda figure: figure["value"], default=None)
    return {name: figure for name, figure in figures.items() if figure is not None}


def _dark_drift(rows: Rows) -> Figures:
    dark = [row for row in rows if row.get("photo_cheek", math.inf) < TONES["dark"]]
    changes = [row["painted_cheek"] - row["photo_cheek"] for row in dark]
    return {"dark_drift": statistics.mean(changes, [row["photo"] for row in dark])} if dark else {}


def _differences(rows: Rows, baseline: Rows) -> Rows:
    theirs = {(row["photo"], row["style"]): row for row in baseline}
    matched = ((row, theirs.get((row["photo"], row["style"]), {})) for row in rows)
    return [
        {"photo": row["photo"], "tone": row.get("tone")}
        | {name: row[name] - other[name] for name in _PAIRED if name in row and name in other}
        for row, other in matched
    ]
