"""Seconds from using a control of the studio until its new picture is drawn, in Chromium on the same machine.

python benchmarks/studio.py [PHOTO] [--repeats N]
"""

import argparse
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "web"))
from driver import choose, chromium, open_studio, repainting, running_studio

# Timed inside the page, so that the driver's own delays do not count.
STOPWATCH = """() => {
    for (const type of ["input", "click"]) addEventListener(type, () => { window.started = performance.now() }, true);
    new MutationObserver(() => {
        window.elapsed = document.querySelector("#stage img").decode().then(() => performance.now() - window.started);
    }).observe(document.querySelector("#stage .html-container"), { subtree: true, attributeFilter: ["src"] });
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path, nargs="?", help="by default, the example")
    parser.add_argument("--repeats", type=int, default=6, choices=range(1, 10))
    arguments = parser.parse_args()
    with running_studio() as address, chromium() as browser:
        page = open_studio(browser.new_context(), address)
        if arguments.photo:
            with repainting(page):
                with page.expect_file_chooser() as asking:
                    page.click("#choose")
                asking.value.set_files(arguments.photo)
        page.evaluate(STOPWATCH)

        def slider(name, first):
            return lambda turn: page.get_by_role("slider", name=name).fill(f"{first + turn / 20:g}")

        def switch(*names):
            return lambda turn: page.get_by_role("radio", name=names[turn % 2], exact=True).check()

        def report(name, use):
            seconds = []
            for turn in range(arguments.repeats):
                with repainting(page):
                    use(turn)
                seconds.append(page.evaluate("() => window.elapsed") / 1000)
            print(f"{name:<15} median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")

        report("another take", lambda turn: page.click("#again"))
        report("strength", slider("Strength", 0.55))
        report("colours", switch("Photo's", "Artwork's"))
        report("background", switch("Keep", "Paint"))
        report("brush size", slider("Brush size", 1.3))
        choose(page, "Anime")
        report("anime strength", slider("Strength", 0.3))


if __name__ == "__main__":
    main()
