"""Retakes docs/images/studio.webp. Needs the dev extra and chromium.

python scripts/screenshot_studio.py
"""

import sys
from io import BytesIO
from pathlib import Path

from PIL import Image

from portrait_style.images import write_picture

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests" / "web"))
from driver import chromium  # noqa: E402
from driver.server import running_studio  # noqa: E402


def main() -> None:
    with running_studio() as address, chromium.launch() as open_studio:
        page = open_studio(address, viewport={"width": 1180, "height": 800}).page
        page.get_by_label("Divider").fill("36")
        page.evaluate("() => document.activeElement.blur()")
        screenshot = Image.open(BytesIO(page.screenshot(animations="disabled")))
    write_picture(ROOT / "docs" / "images" / "studio.webp", screenshot)


if __name__ == "__main__":
    main()
