"""Where a run keeps its pictures, and which of them people are shown."""

from typing import Any

from portrait_style.evaluation.samples import Pair, Sample


def input_place(engine: str, role: str, sample: Sample, *, full_size: bool = False) -> str:
    return f"inputs/{_folder(engine, full_size)}/{role}/{sample.name}.png"


def output_place(engine: str, method: str, pair: Pair, *, full_size: bool = False) -> str:
    return f"outputs/{_folder(engine, full_size)}/{method}/{pair.name}.png"


def listed(engine: str, pair: Pair, *, full_size: bool = False) -> dict[str, str]:
    """A pair as results.json lists it."""
    photo = input_place(engine, "photos", pair.photo, full_size=full_size)
    return {"name": pair.name, "photo": photo, "style": input_place(engine, "styles", pair.style, full_size=full_size)}


def shown_pictures(table: dict[str, Any]) -> tuple[list[dict[str, str]], dict[str, dict[str, str]]]:
    """From one engine's part of results.json: the pairs, and each method's outputs by pair, at their largest."""
    pairs, outputs = ("full_size_pairs", "full_size_outputs") if table.get("full_size_pairs") else ("pairs", "outputs")
    return table[pairs], {name: method[outputs] for name, method in table["methods"].items()}


def _folder(engine: str, full_size: bool) -> str:
    return f"{engine}-full-size" if full_size else engine
