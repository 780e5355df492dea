"""The report's plots, as SVG addresses."""

from io import BytesIO
from typing import Any

from portrait_style.errors import needs_extra
from portrait_style.evaluation.pages import data_address
from portrait_style.evaluation.statistics import Estimate

with needs_extra("Writing a report", "evaluate"):
    from matplotlib import colormaps
    from matplotlib.figure import Figure

_LIKENESS = {"rank1": "rank-1 (higher is more alike)", "distance": "face distance (lower is more alike)"}


def likeness_against_style(methods: dict[str, dict[str, Any]]) -> str | None:
    """A point for each method, and a line through the values of a sweep."""
    series: dict[str, dict[str, dict[str, Estimate]]] = {}
    for name, method in methods.items():
        if {"style_gain", *_LIKENESS} <= method["figures"].keys():
            series.setdefault(method["series"], {})[name] = method["figures"]
    if not series:
        return None
    figure = Figure((11, 4), layout="constrained")
    for axes, (measure, label) in zip(figure.subplots(1, 2), _LIKENESS.items(), strict=True):
        for index, (title, points) in enumerate(series.items()):
            (xs, across), (ys, up) = (_bars([one[key] for one in points.values()]) for key in ("style_gain", measure))
            marker = "os^Dv"[index // 10 % 5]
            axes.errorbar(xs, ys, up, across, marker=marker, elinewidth=0.5, label=title)
            for name, x, y in zip(points, xs, ys, strict=True):
                axes.annotate(name[len(title) + 1 :], (x, y), (4, 4), textcoords="offset points", fontsize=8)
        axes.set(xlabel="style gain", ylabel=label)
        axes.grid(alpha=0.25)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return _address(figure)


def time_per_stage(methods: dict[str, dict[str, Any]]) -> str | None:
    timed = {name: method["stages"] for name, method in methods.items() if method["stages"]}
    if not timed:
        return None
    figure = Figure((11, 1.6 + 0.35 * len(timed)), layout="constrained")
    axes, ends = figure.subplots(), [0.0] * len(timed)
    for index, stage in enumerate(dict.fromkeys(stage for stages in timed.values() for stage in stages)):
        seconds = [stages[stage]["value"] if stage in stages else 0 for stages in timed.values()]
        axes.barh(list(timed), seconds, left=ends, label=stage, color=colormaps["Paired"](index % 12))
        ends = [end + part for end, part in zip(ends, seconds, strict=True)]
    axes.invert_yaxis()
    axes.set(xlabel="median seconds")
    figure.legend(loc="outside upper center", ncols=8, frameon=False)
    return _address(figure)


def _bars(figures: list[Estimate]) -> tuple[list[float], list[list[float]]]:
    """The values, and how far their intervals reach below and above."""
    below = [0 if one["low"] is None else abs(one["value"] - one["low"]) for one in figures]
    above = [0 if one["high"] is None else abs(one["high"] - one["value"]) for one in figures]
    return [one["value"] for one in figures], [below, above]


def _address(figure: Figure) -> str:
    drawn = BytesIO()
    figure.savefig(drawn, format="svg", metadata={"Date": None})
    return data_address(drawn.getvalue(), "image/svg+xml")
