"""Times whole jobs through the API and the command, each case in a process of its own.

    python benchmarks/speed.py PHOTO ARTWORK [CASE ...]

The photo is cut to each case's size. Warm figures are medians; memory is the process's peak.
"""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageOps

import portrait_style as ps

SIZES = {"portrait": (600, 800), "2.4 MP": (1342, 1789), "24 MP": (4243, 5657), "200 MP": (12247, 16330)}


def warm(job: Callable[[], object], repeats: int) -> str:
    walls, cpus, peaks = [], [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
    growth = f" ({peaks[repeats // 5]} after {repeats // 5} jobs)" if repeats > 99 else ""
    return f"{statistics.median(walls):.3f} s | {statistics.median(cpus):.3f} s | {peaks[-1]} MB{growth}"


def fresh(*arguments: object, repeats: int = 3, **environment: str) -> str:
    command = [sys.executable, "-m", "portrait_style", *map(str, arguments)]
    walls = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        walls.append(time.perf_counter() - started)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = (used.ru_utime + used.ru_stime) / repeats
    return f"{statistics.median(walls):.3f} s | {cpu:.3f} s | {used.ru_maxrss // 1024} MB"


def cases(folder: Path, artwork: str) -> dict[str, Callable[[], str]]:
    portrait, output = folder / "portrait.jpg", ("-o", folder / "out.png", "--overwrite")

    def api(
        cut: str, repeats: int, style: str = artwork, prepared: bool = False, **settings: object
    ) -> Callable[[], str]:
        def measure() -> str:
            stylizer, photo = ps.Stylizer(style, **settings), folder / f"{cut}.jpg"
            stylizer(portrait)
            return warm(lambda: stylizer(photo) if prepared else ps.stylize(photo, style, **settings), repeats)

        return measure

    return {
        "exemplar, with the artwork's preparation": api("portrait", 9),
        "exemplar, prepared": api("portrait", 9, prepared=True),
        "exemplar, paper preset": api("portrait", 5, preset="paper"),
        "gan": api("portrait", 15, "azure", engine="gan"),
        "gan, whole photo": api("portrait", 5, "azure", engine="gan", frame="photo"),
        "parse": lambda: warm(lambda: ps.parse(portrait).labels, 9),
        "exemplar command": lambda: fresh("stylize", portrait, "--style", artwork, *output),
        "exemplar command, first run": lambda: fresh(
            "stylize", portrait, "--style", artwork, *output, repeats=1, NUMBA_CACHE_DIR=str(folder / "cache")
        ),
        "gan command": lambda: fresh("stylize", portrait, "--style", "azure", "--engine", "gan", *output),
        "help": lambda: fresh("--help"),
        "2.4 MP": api("2.4 MP", 3),
        "24 MP": api("24 MP", 1),
        "200 MP": api("200 MP", 1),
        "500 small jobs": api("portrait", 500, prepared=True, size=96),
    }


def measure_case(folder: Path, artwork: str, name: str) -> None:
    print(f"| {name} | {cases(folder, artwork)[name]()} |", flush=True)


def cut_photo(photo: str, path: Path) -> None:
    ImageOps.fit(Image.open(photo).convert("RGB"), SIZES[path.stem], Image.Resampling.BILINEAR).save(path, quality=92)


def in_new_process(function: Callable[..., None], *arguments: object) -> None:
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()


if __name__ == "__main__":
    photo, artwork, *chosen = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        names = chosen or list(cases(Path(scratch), artwork))
        for size in {"portrait", *names} & SIZES.keys():
            in_new_process(cut_photo, photo, Path(scratch) / f"{size}.jpg")
        print("| job | wall | CPU | peak memory |\n| --- | --- | --- | --- |")
        for name in names:
            in_new_process(measure_case, Path(scratch), artwork, name)
