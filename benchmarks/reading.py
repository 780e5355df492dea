"""Time and peak memory of reading one large JPEG, at sizes ten times apart.

python benchmarks/reading.py [MEGAPIXELS ...]
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from portrait_style.images import read_picture


def make(path: Path, megapixels: float) -> None:
    width = round((megapixels * 1e6 * 4 / 3) ** 0.5)
    height = width * 3 // 4
    blobs = np.random.default_rng(0).integers(0, 256, (height // 16, width // 16, 3), np.uint8)
    Image.fromarray(blobs).resize((width, height), Image.Resampling.BILINEAR).save(path, quality=90)


def measure(path: Path) -> str:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    wall, cpu = time.perf_counter(), time.process_time()
    read_picture(path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return f"{wall:.3f} s wall, {cpu:.3f} s CPU, {added / 1024:.0f} MiB"  # Linux counts KiB.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megapixels", type=float, nargs="*", default=[2, 20, 200])
    # A new process for each step, so that each peak is its own.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        path = Path(folder, "large.jpg")
        for megapixels in parser.parse_args().megapixels:
            pool.submit(make, path, megapixels).result()
            print(f"{megapixels:g} megapixels: {pool.submit(measure, path).result()}")


if __name__ == "__main__":
    main()
