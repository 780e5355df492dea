"""Folders, from JPEG files to PNG files, on this machine's threads and on a cluster of its cores."""

import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import psutil
from timing import COMMAND, in_new_process, peak_megabytes, report, timed, timed_program

import portrait_style as ps
from portrait_style.threads import resolve_threads
from sections.inputs import Inputs


def folders(inputs: Inputs) -> None:
    count = inputs.count(16)
    photos, job = inputs.portraits(count), f"folder of {count}"
    words = [*COMMAND, "stylize", photos, "--style", inputs.artwork, "-o", inputs.scratch / "painted"]
    timing = timed_program(words)
    report(job, "command", timing, timing.rate(count, "pictures"))
    report(f"{job}, all done already", "command", timed_program(words))
    for measure in (_in_a_loop, _on_threads, _on_a_cluster):
        through, timing = in_new_process(measure, photos, inputs.artwork, inputs.cut())
        report(job, through, timing, timing.rate(count, "pictures"))


def long_folder(inputs: Inputs) -> None:
    """Memory must not grow with the folder."""
    count, photos = inputs.count(1000), inputs.scratch / "small"
    photos.mkdir()
    for number in range(count):
        shutil.copy(inputs.cut("96×128"), photos / f"{number:04}.jpg")
    peaks = []
    timing = timed(lambda: peaks.extend(peak_megabytes() for _ in _outcomes(photos, inputs.artwork)))
    note = f"{timing.rate(count, 'pictures')}; {peaks[count // 10]:.0f} MB after the first tenth"
    report(f"folder of {count}, 96×128", "`stylize_files`", timing, note)


def _outcomes(photos: Path, artwork: Path, **options: object):
    with tempfile.TemporaryDirectory() as output:
        for outcome in ps.stylize_files(photos, artwork, output, **options):
            if outcome.error:
                raise outcome.error
            yield outcome


def _warm_up(photo: Path, artwork: Path, threads: int | None = 1) -> None:
    ps.stylize(photo, artwork, threads=threads)


def _in_a_loop(photos: Path, artwork: Path, photo: Path):
    from portrait_style.images import list_pictures, write_picture

    def loop() -> None:
        stylizer = ps.Stylizer(artwork)
        for path in list_pictures(photos):
            write_picture(photos.with_name("loop.png"), stylizer.render(path).picture)

    _warm_up(photo, artwork, None)
    return "a loop over a `Stylizer`", timed(loop)


def _on_threads(photos: Path, artwork: Path, photo: Path):
    _warm_up(photo, artwork)
    return "`stylize_files`", timed(lambda: list(_outcomes(photos, artwork)))


def _on_a_cluster(photos: Path, artwork: Path, photo: Path):
    from distributed import Client, LocalCluster

    def workers_cpu() -> float:
        return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())

    os.environ["MALLOC_MMAP_THRESHOLD_"] = "33554432"  # For the workers, as docs/pipelines.md advises.
    cores = resolve_threads(None)
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=cores, threads_per_worker=1, **addresses) as workers, Client(workers) as client:
        client.run(_warm_up, photo, artwork)
        _warm_up(photo, artwork)
        before = workers_cpu()
        timing = timed(lambda: list(_outcomes(photos, artwork, client=client)))
        return f"{cores} Dask workers", replace(timing, cpu=timing.cpu + workers_cpu() - before, megabytes=None)
