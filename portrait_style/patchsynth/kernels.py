"""The compiled inner loops: search, vote, and resampling a field.

The vector code shares a file with its callers because Numba's cache notices edits to the caller's file only. It is
generic LLVM IR, and takes patch size and channel count at run time: one compilation serves every job on x86 and Arm.

A *plane* is a uint8 (rows, columns, channels) picture with a border of half a patch and LANES spare columns. So the
patch centred on picture pixel (y, x) starts at plane[y, x], and a vector may overrun the end of a patch's row.
A *match* is a style pixel packed in an int32, `y << 16 | x`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from portrait_style.patchsynth.jit import intrinsic, kernel

LANES = 16
MAX_STYLE_CHANNELS = 8  # One pixel of a vote is one vector.
CELL_SHIFT = 2  # Usage is counted in cells of 4×4 patch centres.
LEAST_EFFORT = 0.05  # A pixel whose guidance is lower still gets this share of the probes.
PROBE = 128  # Fractions of a probe are counted in these units.
LOOK_UP = 0  # In place of a radius: ask the index.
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
    rows = np.tile(np.atleast_2d(channel_weights), size)
    rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % LANES)))
    return np.array(rows.reshape(len(rows), -1, LANES // 2, 2).transpose(0, 1, 3, 2), np.float32, order="C")


@intrinsic
def _sum_column(
    typing: Any, sums: Any, slot: Any, byte: Any, style: Any, field: Any, top: Any, rows: Any, x: Any, depth: Any
) -> Any:
    """Adds up what the patches of field[top : top + rows, x] lay on one row: row `depth` of the first patch."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = _Vectors(context, builder, signature, values)
        sums, slot, byte, style, field, top, rows, x, depth = vectors.arguments
        words = ir.VectorType(I16, LANES)

        def patch_row(index: Any) -> list[Any]:
            packed = vectors.load(field, builder.add(top, index), x, I64(0), I32, 1)
            match = builder.zext(builder.extract_element(packed, I32(0)), I64)
            row = builder.add(builder.lshr(match, I64(16)), builder.sub(depth, index))
            return [vectors.pixels(style, row, builder.and_(match, I64(0xFFFF)), byte)]

        total = vectors.for_size(rows, words, lambda count: vectors.sum(count, [words], patch_row)[0])
        vectors.store(total, sums, slot, byte, I64(0))

    index = types.int64
    return types.void(sums, index, index, style, field, index, index, index, index), generate


@intrinsic
def _average_pixel(typing: Any, canvas: Any, y: Any, x: Any, sums: Any, slot: Any, size: Any, share: Any) -> Any:
    """Writes canvas[y, x] from the column sums that reach it. Spills into the pixels on its right."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = _Vectors(context, builder, signature, values)
        canvas, y, x, sums, slot, size, share = vectors.arguments
        lanes = MAX_STYLE_CHANNELS
        integers, floats = ir.VectorType(I32, lanes), ir.VectorType(F32, lanes)
        channels = builder.extract_value(canvas.shape, 2)

        def column(index: Any) -> list[Any]:
            words = vectors.load(sums, builder.sub(slot, index), builder.mul(index, channels), I64(0), I16, lanes)
            return [builder.zext(words, integers)]

        total = vectors.for_size(size, integers, lambda count: vectors.sum(count, [integers], column)[0])
        shares = vectors.shuffle(builder.insert_element(floats(None), share, I32(0)), [0] * lanes)
        mean = builder.fadd(builder.fmul(builder.sitofp(total, floats), shares), floats([0.5] * lanes))
        vectors.store(builder.trunc(builder.fptosi(mean, integers), ir.VectorType(I8, lanes)), canvas, y, x, I64(0))

    index = types.int64
    return types.void(canvas, index, index, sums, index, index, types.float32), generate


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
    canvas: np.ndarray, style: np.ndarray, field: np.ndarray, size: int, sums: np.ndarray, start: int, stop: int
) -> None:
    """Average the overlapping patches into rows start to stop: down the columns first, then along the row.

    `sums` is zeroed uint16 scratch of shape (width + size - 1, size * channels + LANES).
    """
    height, width = field.shape
    half = size >> 1
    for y in range(start, stop):
        top = max(y - half, 0)
        rows = min(y + half + 1, height) - top
        byte = 0
        while byte < size * style.shape[2]:
            for x in range(width):
                _sum_column(sums, x + half, byte, style, field, top, rows, x, y - top + half)
            byte += LANES
        inner_share = np.float32(1) / np.float32(rows * size)
        for x in range(width):
            share = inner_share
            if x < half or x >= width - half:
                share = np.float32(1) / np.float32(rows * (min(x + half + 1, width) - max(x - half, 0)))
            _average_pixel(canvas, y + half, x + half, sums, x + size - 1, size, share)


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
    radii: np.ndarray,
    allowance: int,
    seed: int,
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
    """
    width = field.shape[1]
    style_height, style_width = usable.shape
    y = start
    while y != stop:
        counter = seed + (y << 32)
        bits = _random(counter)
        rung = (bits >> 8) % len(radii)
        credit = bits & (2 * PROBE - 1)
        x = 0 if step > 0 else width - 1
        best = np.int64(field[y, x]) - step
        for _ in range(width):
            column = np.uint64(x)  # Unsigned indices skip the test for wrapping round.
            current = np.int64(field[np.uint64(y), column])
            beside = best + step
            above = row_before[column] + (step << 16)
            best = current
            strength = guidance[np.uint64(y), column] if len(guidance) else np.float32(1)
            # Probes come in pairs, which share the cost of measuring the current match.
            credit += np.int64(np.float32(allowance) * max(abs(strength), np.float32(LEAST_EFFORT)))
            draws = credit // (2 * PROBE) * 2
            credit &= 2 * PROBE - 1
            if (above == current) | (above == beside):
                above, beside = beside, current
            # In a coherent field most neighbours propose the current match, and cost nothing.
            turn = -1 - (above != current) - (beside != current)
            if (turn < -1 or draws > 0) and strength >= 0:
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
                    if turn >= draws:
                        break
                    if turn < 0:
                        candidate = above if turn == -1 else beside
                    else:
                        counter += 1
                        bits = _random(counter)
                        rung = rung + 1 if rung + 1 < len(radii) else 0
                        radius = radii[np.uint64(rung)]
                        if radius != LOOK_UP:
                            candidate = _near(best >> 16, radius, style_height, bits) << 16
                            candidate |= _near(best & 0xFFFF, radius, style_width, bits >> 24)
                        else:
                            node = 1
                            while node < len(tests):
                                at = np.uint64(node)
                                value = target_guides[np.uint64(y) + tests[at, 0], column + tests[at, 1], tests[at, 2]]
                                node += node + (value > tests[at, 3])
                            low, high = starts[node - len(tests)], starts[node - len(tests) + 1]
                            candidate = indexed[low + ((high - low) * (bits >> 24) >> 24)] if high > low else best
                usage[home] += 1
                field[np.uint64(y), column] = best
            row_before[column] = best
            x += step
        y += step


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
    """Fill a band of `field` from a field of another size, and count its matches in `usage`.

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
            usage[np.uint64(sy >> CELL_SHIFT), np.uint64(sx >> CELL_SHIFT)] += 1
