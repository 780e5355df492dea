"""The nodes. ComfyUI calls `run` with a keyword for each input that is connected or has a widget."""

import dataclasses
import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from portrait_style.comfyui.host import progress_bar
from portrait_style.comfyui.inputs import Control, controls, style_control
from portrait_style.comfyui.tensors import Batches, to_batch
from portrait_style.engines import ENGINES
from portrait_style.images import Picture
from portrait_style.parsing.portrait import parse
from portrait_style.parsing.regions import PALETTE, Region
from portrait_style.settings import Settings
from portrait_style.stylizer import Stylizer

CATEGORY = "image/portrait style"
_PHOTOS = {"image": ("IMAGE", {"tooltip": "The photos."})}
_CORRECTIONS = {
    "labels": ("IMAGE", {"tooltip": "The photo's regions, as the parse node gives them and you corrected them."}),
    "retake": ("MASK", {"tooltip": "Where to paint another take."}),
}


class Stylize:
    """`stylize_node` makes a kind for each engine."""

    ENGINE: str
    CATEGORY = CATEGORY
    DESCRIPTION = "Turns portrait photos into art, in a built-in style or that of your own picture."
    FUNCTION = "run"
    RETURN_TYPES = ("IMAGE", "MASK")
    RETURN_NAMES = ("image", "mask")
    OUTPUT_TOOLTIPS = ("The results.", "1 where a result is transparent, as Load Image gives it.")

    @classmethod
    def INPUT_TYPES(cls) -> dict[str, Any]:
        return {"required": _PHOTOS, "optional": _inputs_of(cls._controls().values()) | _CORRECTIONS}

    @classmethod
    def _controls(cls) -> dict[str, Control]:
        foreign = {name for kind in ENGINES.values() for name in kind.options} - set(ENGINES[cls.ENGINE].options)
        names = {entry.name for entry in dataclasses.fields(Settings)} - foreign
        style = style_control("style", cls.ENGINE, "A built-in style, or a style file from models/portrait_style.")
        return {"style": style} | controls(names, cls.ENGINE)

    def run(self, **values: Any) -> tuple[torch.Tensor, torch.Tensor]:
        batches, settings = Batches(values), self._controls()
        progress = progress_bar(batches.count)
        style_varies = bool(batches.varying() - {*_PHOTOS, *_CORRECTIONS})
        stylizer, results = None, []
        for number in range(batches.count):
            picture = functools.partial(batches.picture, number=number)
            if stylizer is None or style_varies:
                given = {name: control.read(values, picture) for name, control in settings.items()}
                stylizer = Stylizer(engine=self.ENGINE, **given)
            retake = picture("retake")
            result = stylizer.render(
                _photo(batches, number),
                labels=picture("labels"),
                # For a picture without a mask, Load Image gives an empty one of another shape.
                retakes=[retake] if retake is not None and retake.rgb.any() else [],
                progress=functools.partial(progress, number),
            )
            results.append(result.picture)
        return to_batch([result.rgb for result in results]), to_batch([_transparency(result) for result in results])


def stylize_node(engine: str) -> Any:
    return type(f"Stylize{engine.title()}", (Stylize,), {"ENGINE": engine, "TITLE": f"Portrait Style: {engine}"})


class Parse:
    TITLE = "Portrait Style: parse"
    CATEGORY = CATEGORY
    DESCRIPTION = "Finds a portrait's regions, and makes a mask of those that you choose."
    FUNCTION = "run"
    RETURN_TYPES = ("MASK", "IMAGE")
    RETURN_NAMES = ("mask", "labels")
    OUTPUT_TOOLTIPS = ("1 in the chosen regions.", "Each region in its colour, to correct and pass on as labels.")

    @classmethod
    def INPUT_TYPES(cls) -> dict[str, Any]:
        softness = ("FLOAT", {"default": 0, "min": 0, "max": 100, "step": 0.5, "tooltip": "The edge's σ in pixels."})
        # Last, since later releases may know more regions.
        regions = {region.name.lower(): ("BOOLEAN", {"default": _is_person(region)}) for region in Region}
        settings = _inputs_of(controls(Settings().parsing).values())
        return {"required": _PHOTOS, "optional": {"softness": softness} | settings | regions}

    def run(self, softness: float = 0, **values: Any) -> tuple[torch.Tensor, torch.Tensor]:
        batches = Batches(values)
        given = {name: control.read(values, lambda _: None) for name, control in controls(Settings().parsing).items()}
        chosen = [region for region in Region if values.get(region.name.lower(), _is_person(region))]
        progress, masks, labels = progress_bar(batches.count), [], []
        for number in range(batches.count):
            portrait = parse(_photo(batches, number), **Settings(**given).parsing)
            masks.append(portrait.mask(*chosen, softness=softness).clip(0, 1))
            labels.append(PALETTE[portrait.labels])
            progress(number, 1)
        return to_batch(masks), to_batch(labels)


def _inputs_of(chosen: Iterable[Control]) -> dict[str, Any]:
    return {name: declared for control in chosen for name, declared in control.inputs.items()}


def _photo(batches: Batches, number: int) -> Picture:
    photo = batches.picture("image", number)
    assert photo is not None, "ComfyUI runs no node without its required inputs"
    return photo


def _transparency(picture: Picture) -> np.ndarray:
    return np.zeros(picture.rgb.shape[:2], np.uint8) if picture.alpha is None else 255 - picture.alpha


def _is_person(region: Region) -> bool:
    return region != Region.BACKGROUND
