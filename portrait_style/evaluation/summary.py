"""From a row for each output to the figures of the tables."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from portrait_style.evaluation import statistics
from portrait_style.evaluation.skin_tone import TONES
from portrait_style.evaluation.statistics import Estimate
from portrait_style.metrics.distribution import fid, kid

Rows = list[dict[str, Any]]

_SHARES = ("rank1", "reference_following", "content_following", "beard_kept", "lips_kept", "leak")
_MEANS = ("distance", "style_gain", "drift", "diversity", "energy")
_MEDIANS = ("wall", "cpu", "memory")
_PAIRED = ("distance", "style_gain", "diversity")


def summarise(rows: Rows, baseline: Rows | None) -> dict[str, Any]:
    """`baseline` holds the rows of the method that this one is set against, pair by pair."""
    timed = [row["stages"] for row in rows if "stages" in row]
    stages = dict.fromkeys(stage for timing in timed for stage in timing)
    by_tone = {tone: [row for row in rows if row.get("tone") == tone] for tone in TONES}
    return {
        "figures": _figures(rows, (*_SHARES, *_MEANS, *_MEDIANS)) | _still_the_sitter(rows),
        "by_tone": {tone: _figures(group, ["drift"]) for tone, group in by_tone.items() if group},
        "against_first": _figures(_differences(rows, baseline or []), _PAIRED),
        "stages": {stage: statistics.median([timing.get(stage, 0.0) for timing in timed]) for stage in stages},
    }


def distances_to(real: np.ndarray, features: np.ndarray, groups: statistics.Groups) -> dict[str, Estimate]:
    if min(len(real), len(features)) < 2:
        return {}
    return {name: statistics.between_sets(one, features, groups, real) for name, one in (("fid", fid), ("kid", kid))}


def _figures(rows: Rows, names: Iterable[str]) -> dict[str, Estimate]:
    figures = {}
    for name in names:
        values, photos = ([row[key] for row in rows if name in row] for key in (name, "photo"))
        if values and name in _MEDIANS:
            figures[name] = statistics.median(values)
        elif values:
            figures[name] = (statistics.share if name in _SHARES else statistics.mean)(values, photos)
    if "drift" in figures:
        before, drift = np.array([(row["photo_lightness"], row["drift"]) for row in rows]).T
        if skin := statistics.correlation((before + drift).round(6), before, [row["photo"] for row in rows]):
            figures["skin_following"] = skin
    return figures


def _still_the_sitter(rows: Rows) -> dict[str, Estimate]:
    """Its figures that are not plain shares."""
    figures: dict[str, Estimate | None] = {}
    for part in ("cheek", "hair"):
        read = [row for row in rows if f"photo_{part}" in row]
        after, before, photos = ([row[key] for row in read] for key in (f"painted_{part}", f"photo_{part}", "photo"))
        figures[f"{part}_following"] = statistics.correlation(after, before, photos)
    if dark := [row for row in rows if row.get("photo_cheek", math.inf) < TONES["dark"]]:
        changes = [row["painted_cheek"] - row["photo_cheek"] for row in dark]
        figures["dark_drift"] = statistics.mean(changes, [row["photo"] for row in dark])
    styles = dict.fromkeys(row["style"] for row in rows if "leak" in row)
    leaks = (_figures([row for row in rows if row["style"] == style], ["leak"])["leak"] for style in styles)
    figures["worst_leak"] = max(leaks, key=lambda figure: figure["value"], default=None)
    return {name: figure for name, figure in figures.items() if figure is not None}


def _differences(rows: Rows, baseline: Rows) -> Rows:
    theirs = {(row["photo"], row["style"]): row for row in baseline}
    matched = ((row, theirs.get((row["photo"], row["style"]), {})) for row in rows)
    return [
        {"photo": row["photo"]} | {name: row[name] - other[name] for name in _PAIRED if name in row and name in other}
        for row, other in matched
    ]
