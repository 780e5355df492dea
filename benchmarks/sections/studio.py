"""The HTTP API, and the studio in Chromium on the same machine. CPU and memory are the server's."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx
import psutil
from timing import Timing, in_new_process, peak_megabytes, report

from sections.inputs import ANIME_STYLE, PORTRAIT, Inputs
from sections.video import cut_clip

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "web"))
from driver import chromium
from driver.server import running_studio

CLIENTS = 20
CAMERA = (640, 480)
# A control is timed inside the page, from its use to the drawn picture, so that the driver's delays do not count.
STOPWATCH = """() => {
    const picture = document.querySelector("#stage img");
    addEventListener("change", () => { window.started = performance.now() }, true);
    new MutationObserver(() => {
        window.elapsed = picture.decode().then(() => performance.now() - window.started);
    }).observe(picture, { attributeFilter: ["src"] });
}"""

Timer = Callable[[Callable[[], object]], Timing]


def studio(inputs: Inputs) -> None:
    photo, large = inputs.cut(), inputs.cut("24 MP")
    with server() as (client, timed, start):
        report("starting, to the first answer", "HTTP", start)
        _requests(client, timed, photo, inputs.count(5))
        if inputs.video is not None:
            _live(client, timed, inputs.made("camera.mp4", cut_clip, inputs.video, CAMERA, inputs.count(90)))
    with server() as (client, timed, _), chromium.launch() as open_studio:
        page = open_studio(str(client.base_url))
        report("a new photo", "studio", timed(lambda: page.pick(photo)))
        _controls(page, timed, inputs.count(5))
        report("every style, the first time", "studio", timed(lambda: page.choose("Every style")))
        page.choose("Before and after")
        page.choose("Painting")
        report("a new photo, 24 MP", "studio", timed(lambda: page.pick(large)))
        download = timed(lambda: (page.click("Download full size"), page.next_download(inputs.scratch)))
        report("download, 24 MP", "studio", download)
        for size in ("96×128", PORTRAIT, "24 MP"):
            _features(open_studio(str(client.base_url)), timed, inputs.cut(size), size)


@contextmanager
def server() -> Iterator[tuple[httpx.Client, Timer, Timing]]:
    """A client of a new server, a timer of that server, and what its start took."""
    started = time.perf_counter()
    with running_studio() as address, httpx.Client(base_url=address, timeout=None, trust_env=False) as client:
        client.get("/api/styles").raise_for_status()
        [process] = (child for child in psutil.Process().children() if "serve" in child.cmdline())

        def so_far() -> Timing:
            return Timing(time.perf_counter() - started, sum(process.cpu_times()[:2]), peak_megabytes(process.pid))

        def timed(job: Callable[[], object]) -> Timing:
            before, _, after = so_far(), job(), so_far()
            return Timing(after.wall - before.wall, after.cpu - before.cpu, after.megabytes)

        yield client, timed, so_far()


def _requests(client: httpx.Client, timed: Timer, photo: Path, repeats: int) -> None:
    def stylize(seed: int = 0) -> None:
        fields = {"style": "oil", "seed": seed}
        client.post("/api/stylize", data=fields, files={"photo": photo.read_bytes()}).raise_for_status()

    stylize()
    report("exemplar, 600×800", "HTTP", Timing.median_of(timed(stylize) for _ in range(repeats)))
    with ThreadPoolExecutor(CLIENTS) as pool:
        together = timed(lambda: list(pool.map(stylize, range(CLIENTS))))
    report(f"exemplar, {CLIENTS} clients at once", "HTTP", together, together.rate(CLIENTS, "pictures"))


def _live(client: httpx.Client, timed: Timer, clip: Path) -> None:
    """Each frame is sent as soon as the last is answered."""
    frames, key = in_new_process(_as_jpegs, clip), {"X-Visit": "k" * 32}

    def send_all() -> None:
        for frame in frames:
            client.post("/page/live/frame", content=frame, headers=key).raise_for_status()

    for name, style, engine in (("exemplar", "oil", "exemplar"), ("avatar", ANIME_STYLE, "gan")):
        job = {"photo": {"file": ""}, "style": style, "settings": {"engine": engine}}
        client.post("/page/live", json=job, headers=key).raise_for_status()
        timing = timed(send_all)
        report(f"live, {name}, {len(frames)} frames of 640×480", "HTTP", timing, timing.rate(len(frames), "frames"))


def _as_jpegs(clip: Path) -> list[bytes]:
    from portrait_style.video.opening import open_clip
    from portrait_style.web.views import compressed

    return [compressed(frame.picture, max(CAMERA))[1] for frame in open_clip(clip).frames()]


def _features(page: chromium.ChromiumStudio, timed: Timer, photo: Path, size: str) -> None:
    def measure(job: str, act: Callable[[], object]) -> None:
        report(f"{job}, {size}", "studio", timed(lambda: (act(), page.settle())))

    measure("painting, with the upload", partial(page.pick, photo))
    for feature, choice, usual in (("drawing", "Sketch", "Oil"), ("bust", "Bust", "Whole photo")):
        measure(feature, partial(page.choose, choice))
        page.choose(usual)
    page.choose("Retake a spot")
    measure("a retake", lambda: page.drag((0.3, 0.8), (0.5, 0.8)))
    measure("a second retake there", lambda: page.drag((0.3, 0.8), (0.5, 0.8)))
    page.click("Start over")
    page.choose("Regions")
    measure("corrected labels", lambda: page.drag((0.1, 0.1), (0.2, 0.1)))
    page.choose("Before and after")
    page.click("Start over")
    measure("avatar", partial(page.choose, "Anime"))
    measure("anime bust", partial(page.choose, "Bust"))
    page.choose("Painting")
    page.choose("Whole photo")
    measure("on its side", lambda: page.click("Turn"))
    page.close()


def _controls(page: chromium.ChromiumStudio, timed: Timer, repeats: int) -> None:
    def measure(job: str, slider: str, first: float) -> None:
        def once(turn: int) -> Timing:
            timing = timed(lambda: page.slide(slider, first + turn / 20))
            return replace(timing, wall=page.evaluate("() => window.elapsed") / 1000)

        report(job, "studio", Timing.median_of(map(once, range(repeats))))

    page.evaluate(STOPWATCH)
    measure("strength", "Strength", 0.55)
    measure("brush size", "Brush size", 1.3)
    page.slide("Brush size", 1)
    page.choose("Anime")
    measure("anime strength", "Strength", 0.3)
