"""Chromium, through Playwright, which can also touch the screen, choose files and fake a camera."""

import shutil
from contextlib import closing, contextmanager
from functools import partial

from playwright.sync_api import expect, sync_playwright

from .studio import LAPTOP, PATIENCE, Studio

PROGRAM = shutil.which("chromium")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--use-fake-device-for-media-stream",
]

expect.set_options(timeout=1000 * PATIENCE)


@contextmanager
def launch():
    """Gives a function that opens the studio at an address."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PROGRAM, args=FLAGS)
        with closing(browser):
            yield partial(ChromiumStudio, browser)


class ChromiumStudio(Studio):
    def __init__(self, browser, address, **options):
        self.page = page = browser.new_page(**{"viewport": LAPTOP} | options)
        self._downloads, self._complaints = [], []
        complain, own = self._complaints.append, (address, "data:", "blob:")
        page.set_default_timeout(1000 * PATIENCE)
        page.on("download", lambda download: self._downloads.append(download))
        page.on("pageerror", lambda error: complain(error))
        page.on("request", lambda request: request.url.startswith(own) or complain(request.url))
        page.on("console", lambda line: "Content Security Policy" in line.text and complain(line.text))
        page.goto(address)
        self.settle()

    def close(self):
        self.page.close()

    def evaluate(self, function, argument=None):
        return self.page.evaluate(function, argument)

    def press(self, xpath):
        self.page.locator(xpath).click()

    def mouse(self, *steps):
        for step in steps:
            if isinstance(step, str):
                getattr(self.page.mouse, step)()
            else:
                self.page.mouse.move(*step)

    def type(self, setting, text):
        self.page.get_by_role("spinbutton", name=setting).fill(text)

    def next_download(self, folder):
        self.until(lambda: self.evaluate("1") and self._downloads)  # Events arrive only during a call.
        download = self._downloads.pop(0)
        download.save_as(path := folder / download.suggested_filename)
        return path

    def complaints(self):
        return self._complaints

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def radio(self, name):
        return self.page.get_by_role("radio", name=name, exact=True)

    def slide(self, setting, value):
        self.page.get_by_role("slider", name=setting).fill(f"{value:g}")
        self.settle()

    def pick(self, *paths, button="Choose…"):
        with self.page.expect_file_chooser() as asking:
            self.button(button).click()
        asking.value.set_files(paths)
        self.settle()
