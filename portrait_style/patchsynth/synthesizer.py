"""Guided patch synthesis, coarse to fine: search for each pixel's best patch of the style, vote, and repeat."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numba.core import event

from portrait_style.errors import InputError
from portrait_style.patchsynth import checks
from portrait_style.patchsynth.brush import lay_touches
from portrait_style.patchsynth.levels import prepare_levels
from portrait_style.patchsynth.planes import Plane, pyramid
from portrait_style.patchsynth.schedule import Effort, Schedule
from portrait_style.patchsynth.search import NO_MAP, Search, Start, Term, resample
from portrait_style.patchsynth.voting import Vote, Voter
from portrait_style.threads import Workers


@dataclass(frozen=True, eq=False)
class Guide:
    """The same property of the style (`source`) and of the picture wanted (`target`), as uint8 (H, W) or (H, W, C).

    The weight is spread over the channels. `name` stands in error messages.
    """

    source: np.ndarray
    target: np.ndarray
    weight: float = 1.0
    name: str | None = None


@dataclass(frozen=True, eq=False)
class InitialField:
    """A field to refine, from pyramid `level` (0 is full size) down, in place of a random start.

    A field of another size is stretched over the target. `style_shape` is the (height, width) of the style that it
    points into, if that was another size too.
    """

    field: np.ndarray
    level: int = 0
    style_shape: tuple[int, int] | None = None


@dataclass(frozen=True, eq=False)
class Synthesis:
    """`field` is int32 (H, W, 2): the x and y, in the style, of the patch centred on each pixel of `picture`."""

    picture: np.ndarray
    field: np.ndarray


def synthesize(
    style: np.ndarray,
    guides: Sequence[Guide],
    style_weight: float = 1,
    patch_size: int = 5,
    uniformity: float = 3500,
    seed: int = 0,
    **options: Any,
) -> np.ndarray:
    """The picture alone, from `synthesize_with_field`, which lists the options."""
    return synthesize_with_field(style, guides, style_weight, patch_size, uniformity, seed, **options).picture


def synthesize_with_field(
    style: np.ndarray,
    guides: Sequence[Guide],
    style_weight: float = 1,
    patch_size: int = 5,
    uniformity: float = 3500,
    seed: int = 0,
    *,
    threads: int | None = None,
    vote: Vote = "average",
    squared: bool = True,
    fine_guidance: Sequence[float] = (),
    guidance: np.ndarray | None = None,
    source_mask: np.ndarray | None = None,
    fair_shares: np.ndarray | None = None,
    schedule: Schedule | None = None,
    initial: InitialField | None = None,
    progress: Callable[[float], None] | None = None,
    memo: dict[Any, Any] | None = None,
) -> Synthesis:
    """Assemble a picture of the targets' size from patches of `style`, placed where the guides agree.

    style_weight: how much a patch must agree with the colours that its neighbours laid down.
    uniformity: the cost of using a part of the style once more than its fair share.
    seed: the same seed gives the same pixels, whatever the number of `threads`.
    vote: "average", or "contrast" to keep the style's fine grain.
    squared: if False, a weight multiplies the Euclidean distance of its guide's patches, over all its channels.
    fine_guidance: multipliers of all guide weights, from the finest level up; coarser levels get 1.
    guidance: (H, W) multipliers of all guide weights, one for each target pixel. The search follows them too.
    schedule: how long to search; `Schedule.tuned` by default.
    source_mask: (H, W) of the style's size; patches come only from where it is not zero.
    fair_shares: a map of the style, at any resolution, of multipliers of the share that uniformity allows a patch.
    progress: called in the calling thread with the share of the work done, ending at 1.
    memo: a dict that keeps the pyramids of the style and the sources, for later calls with those same unchanged arrays.
    """
    checks.check_painting(patch_size, vote)
    checks.check_whole("the seed", seed, 0)
    checks.check_number("the style weight", style_weight)
    checks.check_number("uniformity", uniformity)
    for multiplier in fine_guidance:
        checks.check_number("fine_guidance", multiplier, 1e30)
    colours = checks.as_picture("the style", style, checks.MAX_STYLE_CHANNELS)
    given = (style, *(guide.source for guide in guides))
    key = (*map(id, given), *(not guide.weight for guide in guides), patch_size)
    guides = _checked_guides(guides, colours.shape)
    patch_size, shape = int(patch_size), guides[0].target.shape[:2]
    schedule = schedule or Schedule.tuned(patch_size, shape)
    levels = max(1, (min(*shape, *colours.shape[:2]) // (2 * patch_size + 1)).bit_length())
    levels = min(levels, schedule.levels or levels)

    start = None
    if initial is not None:
        checks.check_whole("the initial field's level", initial.level, 0)
        levels = min(levels, int(initial.level) + 1)
        start = _initial_state(initial, shape, colours.shape, 0.5 ** (levels - 1))
    strengths, peak = _guidance_pyramid(guidance, shape, levels)
    if fair_shares is not None:
        checks.check_amounts("the map of fair shares", fair_shares)
    masks = _mask_pyramid(source_mask, colours.shape, levels)

    # Only ratios matter. With the largest weight at 1, no cost can overflow float32.
    style_weight, uniformity = float(style_weight), float(uniformity)
    largest = max(style_weight, uniformity, *(guide.weight for guide in guides)) or 1
    channels, guide_weights = [guide.source.shape[2] for guide in guides], [guide.weight / largest for guide in guides]

    random = np.random.default_rng(seed)
    efforts = schedule.by_level(levels, random_start=initial is None)
    work = [(effort.votes + 1) / 4**level for level, effort in enumerate(efforts)]
    with Workers(threads) as workers:
        pyramid_levels = prepare_levels(
            colours,
            [guide.source for guide in guides],
            [guide.target for guide in guides],
            np.atleast_2d(_by_channel(guide_weights, channels, squared)).sum(0),
            masks,
            efforts,
            patch_size,
            random,
            workers,
            (memo or {}).get((key, levels), (given, ()))[1],
        )
        if memo is not None:  # The arrays are kept too, so that no others come to have their ids.
            memo[key, levels] = given, [(one.style, one.sources) for one in pyramid_levels]
        for level in reversed(range(levels)):
            (styles, sources, targets, usable, tree), effort = pyramid_levels.pop(), efforts[level]
            pull = peak * effort.guide_boost * (float(fine_guidance[level]) if level < len(fine_guidance) else 1)
            damping = max(pull, 1)
            voter = Voter(styles, targets.shape, vote, workers)
            search = Search(
                Term(
                    voter.canvas, styles, _by_channel([style_weight / largest / damping], [colours.shape[2]], squared)
                ),
                Term(targets, sources, _by_channel(np.multiply(guide_weights, pull / damping), channels, squared)),
                usable,
                uniformity / largest / damping,
                workers,
                bool(squared),
                effort.stride,
            )
            if fair_shares is not None:
                search.allot(fair_shares.astype(np.float32))
            strength = np.ascontiguousarray(strengths.pop()[:: search.stride, :: search.stride])
            search.plan(effort, strength, tree)
            if start is None:
                search.start_at_random(random)
            else:
                search.start_from(start)
            for share_left in _refine(search, voter, strength, effort, schedule.stop_threshold, random):
                if progress:
                    progress(1 - (sum(work[:level]) + share_left * work[level]) / sum(work))
            field, stride = search.field, search.stride
            start = Start(field, (2, 2), (2, 2), stride)
            del search, sources, targets  # The guides are most of the memory.
        if stride > 1:
            sparse, field = Start(field, stride=stride), np.empty(shape, np.int32)
            resample(field, 1, sparse, usable, workers)
        voter.paint(field)
    if progress:
        progress(1.0)
    picture = voter.canvas.pixels.copy().reshape(shape + style.shape[2:])
    return Synthesis(picture, field.view(np.int16).reshape(*shape, 2).astype(np.int32))


def _by_channel(weights: Sequence[float] | np.ndarray, channels: Sequence[int], squared: bool) -> np.ndarray:
    """A Term's weights, for pictures of so many channels each."""
    if squared:
        return np.repeat(np.divide(weights, channels), channels)
    return np.repeat(np.diag(np.square(weights)), channels, axis=1)


def _refine(
    search: Search, voter: Voter, guidance: np.ndarray, effort: Effort, threshold: int, random: np.random.Generator
) -> Iterator[float]:
    """Alternate vote and search at one level; after each round, yield the share of the level's work still to come."""
    unsettled = guidance
    for done in range(effort.votes):
        before = voter.canvas.pixels.copy() if threshold and done else None
        voter.paint(search.field, search.stride)
        if before is not None:
            change = np.atleast_3d(cv2.absdiff(before, voter.canvas.pixels)).max(axis=2)
            moving = cv2.dilate(change, np.ones((search.patch_size,) * 2, np.uint8)) >= threshold
            moving = moving[:: search.stride, :: search.stride]
            unsettled = np.where(moving, guidance if guidance.size else 1, -1).astype(np.float32)
        for _ in range(effort.sweeps):
            search.sweep(unsettled, random)
        yield (effort.votes - done) / (effort.votes + 1)


def _checked_guides(guides: Sequence[Guide], style_shape: tuple[int, ...]) -> list[Guide]:
    """The guides that have any weight, with (H, W, C) pictures; at least one, to give the target's size."""
    checked: list[Guide] = []
    for number, guide in enumerate(guides, 1):
        name = f"guide {number}" + (f" ({guide.name})" if guide.name else "")
        checks.check_number(f"the weight of {name}", guide.weight)
        source = checks.as_picture(f"the source of {name}", guide.source, checks.MAX_GUIDE_CHANNELS)
        target = checks.as_picture(f"the target of {name}", guide.target, checks.MAX_GUIDE_CHANNELS)
        checks.check_same_size(f"the source of {name}", source.shape, "the style", style_shape)
        if checked:
            first = checked[0]
            checks.check_same_size(f"the target of {name}", target.shape, f"that of {first.name}", first.target.shape)
        if source.shape[2] != target.shape[2]:
            raise InputError(f"{name} has {source.shape[2]} channels in its source but {target.shape[2]} in its target")
        checked.append(Guide(source, target, float(guide.weight), name))
    if not checked:
        raise InputError("at least one guide is needed")
    channels = sum(guide.source.shape[2] for guide in checked)
    if channels > checks.MAX_GUIDE_CHANNELS:
        raise InputError(f"the guides have {channels} channels in all; the limit is {checks.MAX_GUIDE_CHANNELS}")
    return [guide for guide in checked if guide.weight] or checked[:1]


def _initial_state(initial: InitialField, shape: tuple[int, ...], style_shape: tuple[int, ...], scale: float) -> Start:
    """The packed field, and how much target and style grow from it to a level `scale` times full size."""
    old_style = style_shape if initial.style_shape is None else initial.style_shape
    for side in old_style[:2]:
        checks.check_whole("each side in the initial field's style_shape", side, 1, checks.MAX_SIDE)
    field = checks.pack_field("the initial field", initial.field, old_style)
    zoom = (scale * shape[0] / field.shape[0], scale * shape[1] / field.shape[1])
    return Start(field, zoom, (scale * style_shape[0] / old_style[0], scale * style_shape[1] / old_style[1]))


def _guidance_pyramid(
    guidance: np.ndarray | None, shape: tuple[int, ...], levels: int
) -> tuple[list[np.ndarray], float]:
    """The map at each level over its peak, and that peak."""
    if guidance is None:
        return [NO_MAP] * levels, 1.0
    checks.check_map("the guidance map", guidance, "the target", shape)
    peak = float(guidance.max()) or 1.0
    return pyramid(np.divide(guidance, peak, dtype=np.float32, order="C"), levels), peak


def _mask_pyramid(mask: np.ndarray | None, style_shape: tuple[int, ...], levels: int) -> list[np.ndarray]:
    if mask is None:
        return []
    checks.check_map("the source mask", mask, "the style", style_shape)
    if not mask.any():
        raise InputError("the source mask leaves no part of the style to use")
    return pyramid(np.ascontiguousarray(mask != 0) * np.uint8(255), levels)


def vote(
    style: np.ndarray, field: np.ndarray, patch_size: int = 5, *, vote: Vote = "average", threads: int | None = None
) -> np.ndarray:
    """Paint `field`, (H, W, 2) of x and y, with patches of `style`. Places outside the style move to its edge."""
    checks.check_painting(patch_size, vote)
    colours = checks.as_picture("the style", style, checks.MAX_STYLE_CHANNELS)
    matches = checks.pack_field("the field", field, colours.shape)
    with Workers(threads) as workers:
        voter = Voter(Plane.stack([colours], int(patch_size)), matches.shape, vote, workers)
        voter.paint(matches)
    return voter.canvas.pixels.copy().reshape(matches.shape + style.shape[2:])


class _FirstCompilation(event.Listener):
    def __init__(self, announce: Callable[[], object]) -> None:
        self.pending = [announce]

    def on_start(self, _: event.Event) -> None:
        if self.pending:
            self.pending.pop()()

    def on_end(self, _: event.Event) -> None:
        pass


def load_kernels(on_compile: Callable[[], object] = lambda: None) -> None:
    """Get the kernels ready now. If they are not cached, call `on_compile` once before compiling them."""
    pixel = np.zeros((1, 1), np.uint8)
    with event.install_listener("numba:compile", _FirstCompilation(on_compile)):
        synthesize(pixel, [Guide(pixel, pixel)], vote="contrast", threads=1)
        lay_touches(np.zeros((1, 1, 4), np.uint8), np.zeros((1, 1, 3), np.uint8), pixel, np.zeros((0, 11)), 1, 1)
