"""The compiled inner loops: search, vote, and resampling a field.

The vector code shares a file with its callers because Numba's cache notices edits to the caller's file only. It is
generic LLVM IR, and takes patch size and channel count at run time: one compilation serves every job on x86 and Arm.

A *plane* is a uint8 (rows, columns, channels) picture with a border of half a patch and LANES spare columns. So the
patch centred on picture pixel (y, x) starts at plane[y, x], and a vector may overrun the end of a patch's row.
A *match* is a style pixel packed in an int32, `y << 16 | x`. A *field* has one for every `stride`th pixel each way.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from portrait_style.patchsynth.jit import helper, intrinsic, kernel

LANES = 16
CELL_SHIFT = 2  # Usage is counted in cells of 4×4 patch centres.
LEAST_EFFORT = 0.05  # A pixel whose guidance is lower still gets this share of the probes.
PROBE = 128  # Fractions of a probe are counted in these units.
LOOK_UP = 0  # In place of a radius: ask the index.
NO_MATCH = -1
RADII, COLUMNS, GUESSES = range(3)  # The rows of a plan of probes.
UNROLLED_SIZES = (3, 5)

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
F32 = ir.FloatType()


class _Vectors:
    """Emits loads and stores of whole vectors, which obey NUMBA_BOUNDSCHECK as plain indexing does."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.arguments = [
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]

    def _pointer(self, array: Any, row: Any, column: Any, byte: Any, element: Any, lanes: int) -> Any:
        builder = self.builder
        row_bytes, column_bytes = cgutils.unpack_tuple(builder, array.strides)[:2]
        start = builder.add(builder.mul(column, column_bytes), byte)
        if self.context.enable_boundscheck:
            last = builder.add(start, I64(lanes * self.context.get_abi_sizeof(element) - 1))
            for index, limit in ((row, builder.extract_value(array.shape, 0)), (start, row_bytes), (last, row_bytes)):
                cgutils.do_boundscheck(self.context, builder, index, limit)
        offset = builder.add(builder.mul(row, row_bytes), start)
        address = builder.gep(builder.bitcast(array.data, I8.as_pointer()), [offset])
        return builder.bitcast(address, ir.VectorType(element, lanes).as_pointer())

    def load(self, array: Any, row: Any, column: Any, byte: Any, element: Any, lanes: int) -> Any:
        return self.builder.load(self._pointer(array, row, column, byte, element, lanes), align=1)

    def store(self, vector: Any, array: Any, row: Any, column: Any, byte: Any) -> None:
        pointer = self._pointer(array, row, column, byte, vector.type.element, vector.type.count)
        self.builder.store(vector, pointer, align=1)

    def pixels(self, plane: Any, row: Any, column: Any, byte: Any) -> Any:
        return self.builder.zext(self.load(plane, row, column, byte, I8, LANES), ir.VectorType(I16, LANES))

    def shuffle(self, vector: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(vector, vector, ir.VectorType(I32, len(lanes))(lanes))

    def sum(self, count: Any, kinds: list[Any], terms: Callable[[Any], list[Any]]) -> list[Any]:
        """The sums of `terms(index)` below `count`; unrolled when the count is a Python int."""
        builder = self.builder
        totals = [cgutils.alloca_once(builder, kind) for kind in kinds]
        for total, kind in zip(totals, kinds, strict=True):
            builder.store(kind(None), total)

        def add(index: Any) -> None:
            for total, term in zip(totals, terms(index), strict=True):
                plus = builder.fadd if term.type.element == F32 else builder.add
                builder.store(plus(builder.load(total), term), total)

        if isinstance(count, int):
            for index in range(count):
                add(I64(index))
        else:
            with cgutils.for_range(builder, count) as loop:
                add(loop.index)
        return [builder.load(total) for total in totals]

    def for_size(self, size: Any, kind: Any, emit: Callable[[Any], Any]) -> Any:
        """`emit(size)`, with a branch of its own for each common patch size."""
        builder = self.builder
        result = cgutils.alloca_once(builder, kind)
        general, end = builder.append_basic_block(), builder.append_basic_block()
        branches = [(known, builder.append_basic_block()) for known in UNROLLED_SIZES]
        switch = builder.switch(size, general)
        for known, block in branches:
            switch.add_case(known, block)
        for count, block in [*branches, (size, general)]:
            builder.position_at_end(block)
            builder.store(emit(count), result)
            builder.branch(end)
        builder.position_at_end(end)
        return builder.load(result)


@intrinsic
def _distance(
    typing: Any, target: Any, y: Any, x: Any, source: Any, sy: Any, sx: Any, size: Any, weights: Any, term: Any
) -> Any:
    """The weighted sum of squared differences of two patches, for one term of `lane_weights`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = _Vectors(context, builder, signature, values)
        target, y, x, source, sy, sx, size, weights, term = vectors.arguments
        half = LANES // 2
        integers, floats = ir.VectorType(I32, half), ir.VectorType(F32, half)
        sixteen = integers([16] * half)

        def strip(index: Any, rows: Any) -> list[Any]:
            byte = builder.mul(index, I64(LANES))

            def squares(row: Any) -> list[Any]:
                ours = vectors.pixels(target, builder.add(y, row), x, byte)
                difference = builder.sub(ours, vectors.pixels(source, builder.add(sy, row), sx, byte))
                pairs = builder.bitcast(builder.mul(difference, difference), integers)
                return [pairs, builder.lshr(pairs, sixteen)]

            # Squares fit 16 bits and are summed in pairs. Taking the odd lanes' sum out leaves the even lanes'.
            pairs, odd = vectors.sum(rows, [integers, integers], squares)
            even = builder.sub(pairs, builder.shl(odd, sixteen))
            sides = (vectors.load(weights, term, index, I64(4 * half * side), F32, half) for side in (0, 1))
            weighted = [
                builder.fmul(builder.sitofp(sums, floats), side) for side, sums in zip(sides, (even, odd), strict=True)
            ]
            return [builder.fadd(*weighted)]

        strips = builder.extract_value(weights.shape, 1)
        total = vectors.for_size(size, floats, lambda rows: vectors.sum(strips, [floats], lambda i: strip(i, rows))[0])
        for width in (4, 2, 1):
            total = builder.fadd(*(vectors.shuffle(total, list(range(at, at + width))) for at in (0, width)))
        return builder.extract_element(total, I32(0))

    index = types.int64
    return types.float32(target, index, index, source, index, index, index, weights, index), generate


def lane_weights(channel_weights: np.ndarray, size: int) -> np.ndarray:
    """For each term's row of weights, one for each byte of a patch's row and zero past its end.

    The axes are (term, vector, even or odd lane, lane pair).
    """
    terms, channels = np.atleast_2d(channel_weights).shape
    rows = np.zeros((terms, -(-size * channels // LANES) * LANES))
    rows[:, : size * channels] = np.tile(channel_weights, size)
    return np.array(rows.reshape(len(rows), -1, LANES // 2, 2).transpose(0, 1, 3, 2), np.float32, order="C")


@intrinsic
def _sum_column(
    typing: Any, layers: Any, layer: Any, at: Any, style: Any, starts: Any, top: Any, rows: Any, x: Any, shift: Any
) -> Any:
    """Writes to layers[layer, at:] the sum of the flat style's vectors at starts[top : top + rows, x] + shift."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = _Vectors(context, builder, signature, values)
        layers, layer, at, style, starts, top, rows, x, shift = vectors.arguments
        words = ir.VectorType(I16, LANES)

        def patch_row(index: Any) -> list[Any]:
            start = builder.extract_element(vectors.load(starts, builder.add(top, index), x, I64(0), I64, 1), I32(0))
            return [vectors.pixels(style, I64(0), I64(0), builder.add(start, shift))]

        total = vectors.for_size(rows, words, lambda count: vectors.sum(count, [words], patch_row)[0])
        vectors.store(total, layers, layer, I64(0), builder.add(at, at))

    index = types.int64
    return types.void(layers, index, index, style, starts, index, index, index, index), generate


@intrinsic
def _average(typing: Any, canvas: Any, y: Any, byte: Any, layers: Any, counted: Any, shares: Any, share: Any) -> Any:
    """Writes one vector of a row of the canvas: the sum of the layers where `counted`, times both kinds of share."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = _Vectors(context, builder, signature, values)
        canvas, y, byte, layers, counted, shares, share = vectors.arguments
        integers, floats = ir.VectorType(I32, LANES), ir.VectorType(F32, LANES)

        def layer(index: Any) -> list[Any]:
            words, mask = (vectors.load(array, index, byte, I64(0), I16, LANES) for array in (layers, counted))
            return [builder.zext(builder.and_(words, mask), integers)]

        depth = builder.extract_value(layers.shape, 0)
        total = vectors.for_size(depth, integers, lambda count: vectors.sum(count, [integers], layer)[0])
        down = vectors.shuffle(builder.insert_element(floats(None), share, I32(0)), [0] * LANES)
        scale = builder.fmul(vectors.load(shares, I64(0), byte, I64(0), F32, LANES), down)
        mean = builder.fadd(builder.fmul(builder.sitofp(total, floats), scale), floats([0.5] * LANES))
        vectors.store(builder.trunc(builder.fptosi(mean, integers), ir.VectorType(I8, LANES)), canvas, y, I64(0), byte)

    index = types.int64
    return types.void(canvas, index, index, layers, counted, shares, types.float32), generate


@intrinsic
def _random(typing: Any, counter: Any) -> Any:
    """48 random bits for a counter: the SplitMix64 generator's output function."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.mul(values[0], I64(0x9E3779B97F4A7C15))
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits = builder.mul(builder.xor(bits, builder.lshr(bits, I64(shift))), I64(factor))
        return builder.lshr(bits, I64(16))

    return types.int64(types.int64), generate


@intrinsic
def _near(typing: Any, centre: Any, radius: Any, length: Any, bits: Any) -> Any:
    """A place within `radius` of `centre` and below `length`, chosen by the low 24 bits."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        centre, radius, length, bits = values
        low, high = builder.sub(centre, radius), builder.add(builder.add(centre, radius), I64(1))
        low = builder.select(builder.icmp_signed("<", low, I64(0)), I64(0), low)
        high = builder.select(builder.icmp_signed(">", high, length), length, high)
        scaled = builder.mul(builder.and_(bits, I64(0xFFFFFF)), builder.sub(high, low))
        return builder.add(low, builder.lshr(scaled, I64(24)))

    return types.int64(*[types.int64] * 4), generate


@kernel
def vote_rows(
    canvas: np.ndarray,
    style: np.ndarray,
    style_row: int,
    field: np.ndarray,
    size: int,
    stride: int,
    counted: np.ndarray,
    shares: np.ndarray,
    layers: np.ndarray,
    starts: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Average the overlapping patches into rows start to stop, and their borders.

    What each column of the field lays on a row is summed, and dealt in turn to one of `layers`, in which no two sums
    overlap. `counted` masks what lies between them, and `shares` is 1 / how many there are at each byte.
    `style` is one flat row, and `starts` is scratch of shape (2 * len(layers), the field's width).
    """
    half, depth, channels = size >> 1, len(layers), canvas.shape[2]
    height, width = len(canvas) - 2 * half, canvas.shape[1] - 2 * half - LANES
    known = max(start - half + stride - 1, 0) // stride
    for y in range(start, stop):
        top, bottom = max(y - half + stride - 1, 0) // stride, min((y + half) // stride + 1, len(field))
        for row in range(known, bottom):  # A ring of rows, kept twice so that any run of them is in order.
            slot = np.uint64(row % depth)
            for x in range(field.shape[1]):
                match = field[np.uint64(row), x]
                place = ((match >> 16) - row * stride + half) * style_row + (match & 0xFFFF) * channels
                starts[slot, x] = starts[slot + np.uint64(depth), x] = place
        known, first = bottom, top % depth
        byte = (size * channels - 1) // LANES * LANES
        while byte >= 0:  # The last vector of a sum overruns it, so it goes first.
            for layer in range(depth):
                x = layer
                while x < field.shape[1]:
                    at = x * stride * channels + byte
                    _sum_column(layers, layer, at, style, starts, first, bottom - top, x, y * style_row + byte)
                    x += depth
            byte -= LANES
        byte, share = half * channels, np.float32(1) / np.float32(bottom - top)
        while byte < (half + width) * channels:
            _average(canvas, y + half, byte, layers, counted, shares, share)
            byte += LANES
        for x in range(half):
            for channel in range(channels):
                canvas[y + half, x, channel] = canvas[y + half, half, channel]
                canvas[y + half, half + width + x, channel] = canvas[y + half, half + width - 1, channel]
    for x in range(width + 2 * half if start == 0 or stop == height else 0):
        for channel in range(channels):
            for y in range(half):
                if start == 0:
                    canvas[y, x, channel] = canvas[half, x, channel]
                if stop == height:
                    canvas[half + height + y, x, channel] = canvas[half + height - 1, x, channel]


@helper
def _plan_row(
    draws: np.ndarray,
    probes: np.ndarray,
    guidance: np.ndarray,
    row: int,
    step: int,
    allowance: int,
    radii: np.ndarray,
    stride: int,
    guides: np.ndarray,
    tests: np.ndarray,
    starts: np.ndarray,
    indexed: np.ndarray,
    counter: int,
) -> None:
    """Fills in how many probes each patch of a row `draws`, and in order of use their radii and the index's guesses.

    The look-ups go down the tree side by side. One alone would wait for two loads at every node.
    """
    bits = _random(counter)
    rung, credit, count, asked = (bits >> 8) % len(radii), bits & (2 * PROBE - 1), 0, 0
    place = 0 if step > 0 else len(draws) - 1
    for _ in range(len(draws)):
        strength = guidance[np.uint64(row), np.uint64(place)] if len(guidance) else np.float32(1)
        # Probes come in pairs, which share the cost of measuring the current match.
        credit += np.int64(np.float32(allowance) * max(abs(strength), np.float32(LEAST_EFFORT)))
        draws[np.uint64(place)] = last = credit // (2 * PROBE) * 2 if strength >= 0 else 0
        credit &= 2 * PROBE - 1
        last += count
        while count < last:
            rung = rung + 1 if rung + 1 < len(radii) else 0
            probes[RADII, np.uint64(count)] = radius = radii[np.uint64(rung)]
            probes[COLUMNS, np.uint64(asked)], probes[GUESSES, np.uint64(asked)] = place * stride, 1
            count, asked = count + 1, asked + (radius == LOOK_UP)
        place += step
    leaves = 1
    while leaves < len(tests):
        for at in range(asked):
            node = np.uint64(probes[GUESSES, at])
            byte = (
                np.uint64(row * stride + tests[node, 0]),
                np.uint64(probes[COLUMNS, at] + tests[node, 1]),
                tests[node, 2],
            )
            probes[GUESSES, at] = 2 * np.int64(node) + (guides[byte] > tests[node, 3])
        leaves *= 2
    for at in range(asked):
        leaf = probes[GUESSES, at] - leaves
        low, high = starts[np.uint64(leaf)], starts[np.uint64(leaf + 1)]
        chosen = low + ((high - low) * (_random(counter - 1 - at) >> 24) >> 24)
        probes[GUESSES, at] = indexed[np.uint64(chosen)] if high > low else NO_MATCH


@kernel
def sweep_rows(
    field: np.ndarray,
    canvas: np.ndarray,
    style: np.ndarray,
    style_weights: np.ndarray,
    target_guides: np.ndarray,
    source_guides: np.ndarray,
    guide_weights: np.ndarray,
    tests: np.ndarray,
    starts: np.ndarray,
    indexed: np.ndarray,
    guidance: np.ndarray,
    usable: np.ndarray,
    usage: np.ndarray,
    prices: np.ndarray,
    squared: bool,
    size: int,
    stride: int,
    radii: np.ndarray,
    allowance: int,
    seed: int,
    draws: np.ndarray,
    probes: np.ndarray,
    row_before: np.ndarray,
    start: int,
    stop: int,
    step: int,
) -> None:
    """One PatchMatch pass over a band of rows, forwards (step 1) or backwards (-1).

    Each pixel tries its two visited neighbours' matches, then on average `allowance` / PROBE more, times its
    guidance, at the next `radii` in turn; `tests`, `starts` and `indexed` are the index that LOOK_UP asks.
    `row_before` and `usage` are this band's own copies, so nothing here depends on another thread's progress.
    The cost adds up each term's distance, `squared` or not.
    `guidance` is empty or the field's size; a negative value there marks a settled pixel, which is skipped.
    `draws` and `probes` are scratch for `_plan_row`.
    """
    width = field.shape[1]
    style_height, style_width = usable.shape
    row, leap = start, step * stride
    while row != stop:
        y = row * stride
        counter = seed + (y << 32)
        _plan_row(
            draws, probes, guidance, row, step, allowance, radii, stride, target_guides, tests, starts, indexed, counter
        )
        place, taken, looked_up = 0 if step > 0 else width - 1, np.uint64(0), np.uint64(0)
        best = np.int64(field[row, place]) - leap
        for _ in range(width):
            column, x = np.uint64(place), place * stride  # Unsigned indices skip the test for wrapping round.
            current = np.int64(field[np.uint64(row), column])
            beside = best + leap
            above = row_before[column] + (leap << 16)
            best = current
            strength = guidance[np.uint64(row), column] if len(guidance) else np.float32(1)
            if (above == current) | (above == beside):
                above, beside = beside, current
            # In a coherent field most neighbours propose the current match, and cost nothing.
            turn = -1 - (above != current) - (beside != current)
            if (turn < -1 or draws[column] > 0) and strength >= 0:
                home = np.uint64(current >> 16 + CELL_SHIFT), np.uint64((current & 0xFFFF) >> CELL_SHIFT)
                usage[home] -= 1
                lowest = np.float32(np.inf)
                candidate = current
                while True:
                    sy, sx = np.uint64(candidate >> 16), np.uint64(candidate & 0xFFFF)
                    if sy < np.uint64(style_height) and sx < np.uint64(style_width) and usable[sy, sx]:
                        cell = sy >> np.uint64(CELL_SHIFT), sx >> np.uint64(CELL_SHIFT)
                        cost = usage[cell] * prices[cell]
                        apart = _distance(canvas, y, x, style, sy, sx, size, style_weights, 0)
                        cost += apart if squared else np.sqrt(apart)
                        if cost < lowest:
                            for term in range(len(guide_weights)):
                                apart = _distance(target_guides, y, x, source_guides, sy, sx, size, guide_weights, term)
                                cost += strength * (apart if squared else np.sqrt(apart))
                            if cost < lowest:
                                lowest, best, home = cost, candidate, cell
                    turn += 1
                    if turn >= draws[column]:
                        break
                    if turn < 0:
                        candidate = above if turn == -1 else beside
                    else:
                        radius = probes[RADII, taken]
                        taken += np.uint64(1)
                        if radius != LOOK_UP:
                            counter += 1
                            bits = _random(counter)
                            candidate = _near(best >> 16, radius, style_height, bits) << 16
                            candidate |= _near(best & 0xFFFF, radius, style_width, bits >> 24)
                        else:
                            candidate = probes[GUESSES, looked_up]
                            looked_up += np.uint64(1)
                usage[home] += 1
                field[np.uint64(row), column] = best
            row_before[column] = best
            place += step
        row += step


@kernel
def resample_rows(
    field: np.ndarray,
    old: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    zoom_y: int,
    zoom_x: int,
    usable: np.ndarray,
    refuge: int,
    usage: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Fill a band of `field` from a field of another size, and count its matches in `usage` unless that is empty.

    `rows` and `columns` give each new pixel's (old pixel, shift). Shifts and the style's zoom are in 1/65536.
    A match that is not usable moves to one nearby that is, or failing that to `refuge`.
    """
    height, width = usable.shape
    for y in range(start, stop):
        row, shift_y = np.uint64(rows[y, 0]), rows[y, 1]
        for x in range(field.shape[1]):
            match = old[row, np.uint64(columns[x, 0])]
            ideal_y = min(max((match >> 16) * zoom_y + shift_y >> 16, 0), height - 1)
            ideal_x = min(max((match & 0xFFFF) * zoom_x + columns[x, 1] >> 16, 0), width - 1)
            sy, sx, tries = ideal_y, ideal_x, 0
            while not usable[np.uint64(sy), np.uint64(sx)]:
                tries += 1
                bits, radius = _random(y << 32 | x << 8 | tries), 1 << (tries >> 2)
                sy = _near(ideal_y, radius, height, bits) if tries < 64 else refuge >> 16
                sx = _near(ideal_x, radius, width, bits >> 24) if tries < 64 else refuge & 0xFFFF
            field[np.uint64(y), x] = sy << 16 | sx
            if len(usage):
                usage[np.uint64(sy >> CELL_SHIFT), np.uint64(sx >> CELL_SHIFT)] += 1
