"""The studio, in Chromium on the same machine. CPU and memory are the server's."""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import psutil
from timing import Timing, peak_megabytes, report

from sections.inputs import Inputs

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "web"))
from driver import choose, chromium, open_studio, repainting, running_studio

# A control is timed inside the page, from its use to the drawn picture, so that the driver's delays do not count.
STOPWATCH = """() => {
    for (const type of ["input", "click"]) addEventListener(type, () => { window.started = performance.now() }, true);
    new MutationObserver(() => {
        window.elapsed = document.querySelector("#stage img").decode().then(() => performance.now() - window.started);
    }).observe(document.querySelector("#stage .html-container"), { subtree: true, attributeFilter: ["src"] });
}"""


def studio(inputs: Inputs) -> None:
    photo, large = inputs.cut(), inputs.cut("24 MP")
    started = time.perf_counter()
    with running_studio() as address:
        [server] = (child for child in psutil.Process().children() if "serve" in child.cmdline())

        def so_far() -> Timing:
            return Timing(time.perf_counter() - started, sum(server.cpu_times()[:2]), peak_megabytes(server.pid))

        def timed(job: Callable[[], object]) -> Timing:
            before, _, after = so_far(), job(), so_far()
            return Timing(after.wall - before.wall, after.cpu - before.cpu, after.megabytes)

        report("starting", "studio", so_far())
        with chromium() as browser:
            page = open_studio(browser.new_context(), address)
            report("a new photo", "studio", timed(lambda: _upload(page, photo)))
            _controls(page, timed, inputs.count(5))
            report("every style, the first time", "studio", timed(lambda: choose(page, "Every style")))
            choose(page, "Before and after")
            choose(page, "Painting")
            report("a new photo, 24 MP", "studio", timed(lambda: _upload(page, large)))
            report("download, 24 MP", "studio", timed(lambda: _download(page)))


def _controls(page, timed: Callable[..., Timing], repeats: int) -> None:
    def slider(name, first):
        return lambda turn: page.get_by_role("slider", name=name).fill(f"{first + turn / 20:g}")

    def measure(job, use):
        def once(turn):
            def repaint():
                with repainting(page):
                    use(turn)

            return replace(timed(repaint), wall=page.evaluate("() => window.elapsed") / 1000)

        report(job, "studio", Timing.median_of(map(once, range(repeats))))

    page.evaluate(STOPWATCH)
    measure("strength", slider("Strength", 0.55))
    measure("brush size", slider("Brush size", 1.3))
    with repainting(page):
        slider("Brush size", 1)(0)
    choose(page, "Anime")
    measure("anime strength", slider("Strength", 0.3))


def _upload(page, photo: Path) -> None:
    with repainting(page):
        with page.expect_file_chooser() as asking:
            page.click("#choose")
        asking.value.set_files(photo)


def _download(page) -> None:
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download full size").click()
    saving.value.path()
