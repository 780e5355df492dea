"""Throughput and memory of folders, the overhead of a cluster, and the speed and flicker of video.

python benchmarks/pipelines.py --photos FOLDER --video CLIP [--only folders|memory|cluster|video ...]
"""

import argparse
import itertools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import psutil

import portrait_style as ps
from portrait_style.images import Picture, list_pictures, write_picture
from portrait_style.parsing.geometry import avatar_frame, crop
from portrait_style.threads import resolve_threads
from portrait_style.video.flicker import JUDGES, flicker
from portrait_style.video.reading import open_clip
from portrait_style.video.writing import open_writer

STYLE, ANIME_STYLE = "oil", "sakura"
PHOTO_SIDE, SMALL_SIDE, VIDEO_SIDE = 800, 96, 512
# Flicker is compared on runs of this many frames, spread over the clip.
RUNS, RUN_FRAMES = 4, 5


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def portraits(folder: Path, count: int) -> list[ps.Portrait]:
    parsed = (ps.parse(path) for path in list_pictures(folder))
    return list(itertools.islice((portrait.fitted(PHOTO_SIDE) for portrait in parsed if portrait.faces), count))


def fill(folder: Path, pictures: list[np.ndarray], count: int) -> Path:
    folder.mkdir()
    for number, rgb in zip(range(count), itertools.cycle(pictures)):
        write_picture(folder / f"{number:04}.jpg", Picture(rgb))
    return folder


def paint_folder(folder: Path, **options: object) -> None:
    with tempfile.TemporaryDirectory() as output:
        for outcome in ps.stylize_files(folder, STYLE, output, **options):
            if outcome.error:
                raise outcome.error


def folders(photos: Path, count: int, scratch: Path) -> None:
    stylizer = ps.Stylizer(STYLE)

    def loop() -> None:
        for path in list_pictures(photos):
            write_picture(scratch / "loop.png", stylizer.render(path).picture)

    for threads in (None, 1):
        stylizer(list_pictures(photos)[0], threads=threads)
    for name, work in (("warm loop", loop), ("stylize_files", lambda: paint_folder(photos))):
        wall, cpu = timed(work)
        print(f"{name}: {count / wall:.2f} pictures/s, {cpu / count:.3f} s of CPU each")


def memory(photos: Path, count: int, scratch: Path) -> None:
    sizes, failed, started = [], 0, time.perf_counter()
    for outcome in ps.stylize_files(photos, STYLE, scratch / "memory"):
        sizes.append(psutil.Process().memory_info().rss / 2**20)
        failed += outcome.error is not None
    tenths = " ".join(f"{part.max():.0f}" for part in np.array_split(np.array(sizes), 10))
    rate = count / (time.perf_counter() - started)
    print(f"memory over {count} pictures ({failed} failed, {rate:.1f}/s), peak MiB of each tenth: {tenths}")


def cluster(photos: Path, count: int) -> None:
    from distributed import Client, LocalCluster

    cores = resolve_threads(None)
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=cores, threads_per_worker=1, **addresses) as workers, Client(workers) as client:
        client.run(warm_up, list_pictures(photos)[0])
        warm_up(list_pictures(photos)[0])
        remote, _ = timed(lambda: paint_folder(photos, client=client))
    local, _ = timed(lambda: paint_folder(photos))
    each = f"{1000 * remote / count:.0f} ms a picture on {cores} workers, {1000 * local / count:.0f} ms on threads"
    print(f"cluster: {each}, overhead {1000 * (remote - local) / count:.0f} ms")


def warm_up(photo: Path) -> None:
    ps.stylize(photo, STYLE, threads=1)


def read_frames(path: Path) -> list[np.ndarray]:
    with open_clip(path) as clip:
        return [frame.picture.rgb for frame in clip.frames()]


def video(source: Path, count: int, scratch: Path) -> None:
    square = scratch / "square.mp4"
    with open_clip(source) as clip, open_writer(square, clip) as writer:
        for frame in itertools.islice(clip.frames(), count):
            height, width = frame.picture.rgb.shape[:2]
            side = min(height, width)
            middle = frame.picture.rgb[(height - side) // 2 :, (width - side) // 2 :][:side, :side]
            writer.write(Picture(cv2.resize(middle, (VIDEO_SIDE,) * 2, interpolation=cv2.INTER_AREA)), frame)
    originals = read_frames(square)
    runs = [slice(end - RUN_FRAMES, end) for end in np.linspace(0, len(originals), RUNS + 1, dtype=int)[1:]]
    for engine, style in (("exemplar", STYLE), ("gan", ANIME_STYLE)):
        stylizer, output = ps.Stylizer(style, engine), scratch / f"{engine}.mp4"
        stills = [[stylizer(frame) for frame in originals[run]] for run in runs]
        wall, cpu = timed(lambda: ps.stylize_video(square, style, output, engine=engine))  # noqa: B023
        print(f"{engine} video: {len(originals) / wall:.1f} frames/s, {1000 * cpu / len(originals):.0f} ms of CPU each")
        painted = read_frames(output)
        if engine == "gan":
            ours, theirs = (np.mean([jitter(clip) for clip in clips]) for clips in ([painted[r] for r in runs], stills))
            print(f"  jitter: {ours:.2f}, frame by frame {theirs:.2f}, ratio {ours / theirs:.2f}")
            continue
        for judge in JUDGES:
            ours = np.mean([flicker(originals[run], painted[run], judge) for run in runs])
            theirs = np.mean([flicker(originals[run], clip, judge) for run, clip in zip(runs, stills, strict=True)])
            print(f"  flicker by {judge}: {ours:.2f}, frame by frame {theirs:.2f}, ratio {ours / theirs:.2f}")
        ratios = (sharpness(painted[run]) / sharpness(clip) for run, clip in zip(runs, stills, strict=True))
        print("  sharpness over the stills', through the clip:", *(f"{ratio:.2f}" for ratio in ratios))


def jitter(frames: list[np.ndarray]) -> float:
    """The second difference over time, to which steady movement adds little."""
    return float(np.abs(np.diff(np.array(frames, np.int16), 2, axis=0)).mean())


def sharpness(frames: list[np.ndarray]) -> float:
    return float(np.mean([np.abs(cv2.Laplacian(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.CV_32F)) for rgb in frames]))


def main() -> None:
    parts = ("folders", "memory", "cluster", "video")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, required=True, help="a folder of portraits")
    parser.add_argument("--video", type=Path, required=True, help="a talking head")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--pictures", type=int, default=20, help="for throughput and the cluster")
    parser.add_argument("--small-pictures", type=int, default=1000, help="for memory")
    parser.add_argument("--frames", type=int, default=150)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if given.only != ["video"]:
            people = portraits(given.photos, given.pictures)
            photos = fill(scratch / "photos", [person.rgb for person in people], given.pictures)
        if "memory" in given.only:  # First, before larger pictures have grown the heap.
            heads = [crop(person.rgb, avatar_frame(person.faces[0].anchors), SMALL_SIDE) for person in people]
            memory(fill(scratch / "small", heads, given.small_pictures), given.small_pictures, scratch)
        if "folders" in given.only:
            folders(photos, given.pictures, scratch)
        if "cluster" in given.only:
            cluster(photos, given.pictures)
        if "video" in given.only:
            video(given.video, given.frames, scratch)


if __name__ == "__main__":
    main()
