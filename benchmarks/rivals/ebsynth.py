"""The exemplar engine with ebsynth (Jamriška 2018) in the place of our synthesizer."""

import functools
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from PIL import Image

import portrait_style as ps
from portrait_style.exemplar import painting
from portrait_style.patchsynth import Guide, Synthesis

OWN_STYLE_WEIGHT, OWN_UNIFORMITY = 1, 3500


def paint(program: Path, preset: str, seed: int, photo: Path, style: Path) -> np.ndarray:
    portrait = ps.parse(photo)
    size = portrait.rgb.shape[1::-1]
    if painting.working_size(portrait, size) != size:
        raise ps.InputError(f"{photo}: our synthesizer would enlarge this one; evaluate with --max-size 800 or less")
    compose = functools.partial(painting.compose, synthesizer=functools.partial(synthesize, program))
    with mock.patch.object(painting, "compose", compose):
        result = ps.Stylizer(style, preset=preset, seed=seed).render(portrait)
    assert result.trace.field is not None and not result.trace.field.any(), "our own synthesizer painted this"
    return result.picture.rgb


def synthesize(
    program: Path,
    style: np.ndarray,
    guides: Sequence[Guide],
    *,
    style_weight: float,
    uniformity: float,
    squared: bool = True,
    source_mask: np.ndarray | None = None,
    **ours_alone: Any,
) -> Synthesis:
    """With ebsynth's default schedule. It tells no field, so that is all zeros."""
    guides = [guide for guide in guides if guide.weight]
    if not squared:  # ebsynth squares all distances, and values that were set for another scale would handicap it.
        style_weight, uniformity = OWN_STYLE_WEIGHT, OWN_UNIFORMITY
    if source_mask is not None and not source_mask.all():
        # ebsynth has no mask, but shuns what a heavy guide marks as unlike the whole target.
        unusable, target = np.uint8(255) * (source_mask == 0), np.zeros(guides[0].target.shape[:2], np.uint8)
        guides.append(Guide(unusable, target, style_weight + sum(guide.weight for guide in guides)))
    with tempfile.TemporaryDirectory() as folder:

        def saved(name: str, pixels: np.ndarray) -> Path:
            Image.fromarray(pixels).save(path := Path(folder, f"{name}.png"), compress_level=1)
            return path

        output = Path(folder, "output.png")
        words = [program.absolute(), "-backend", "cpu", "-uniformity", uniformity, "-output", output]
        words += ["-style", saved("style", style), "-weight", style_weight]
        for index, part in enumerate(part for guide in guides for part in as_pictures(guide)):
            words += ["-guide", saved(f"source-{index}", part.source), saved(f"target-{index}", part.target)]
            words += ["-weight", part.weight]
        run = subprocess.run([*map(str, words)], capture_output=True, text=True, errors="replace")
        if run.returncode or not output.exists():
            cause = (run.stdout + run.stderr).strip().rpartition("\n")[2]
            raise ps.PortraitStyleError(f"{program}: made no picture (status {run.returncode}): {cause}")
        with Image.open(output) as image:
            picture = np.array(image.convert("RGB"))
    return Synthesis(picture, np.zeros((*picture.shape[:2], 2), np.int32))


def as_pictures(guide: Guide) -> Iterator[Guide]:
    """RGB and grey parts that cost the same: both programs spread a guide's weight over its channels."""
    source, target = np.atleast_3d(guide.source), np.atleast_3d(guide.target)
    count = source.shape[2]
    in_triples = count - count % 3
    for start in range(0, in_triples, 3):
        yield Guide(source[..., start : start + 3], target[..., start : start + 3], guide.weight * 3 / count)
    for channel in range(in_triples, count):
        yield Guide(source[..., channel], target[..., channel], guide.weight / count)
