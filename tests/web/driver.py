"""Starts the studio and works its page in Chromium, for the tests, the benchmark and the screenshot."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
LAPTOP, PHONE = {"width": 1366, "height": 820}, {"width": 390, "height": 844}
PATIENCE_MS = 60_000
STAGE = "document.querySelector('#stage .html-container').firstElementChild.innerHTML"


@contextmanager
def running_studio(*arguments, **environment):
    """Runs `portrait-style serve` on a free port, and gives its address."""
    command = [sys.executable, "-m", "portrait_style", "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)


@contextmanager
def chromium():
    """A browser with a make-believe camera, which can reach no name at all."""
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*flags, "--use-fake-device-for-media-stream"])


def open_studio(context, address):
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    page.goto(address)
    page.wait_for_selector("#stage .compare")
    return page


@contextmanager
def repainting(page):
    """Waits until what the block does has put something new on the stage."""
    page.evaluate(f"() => {{ window.before = {STAGE} }}")
    yield
    page.wait_for_function(f"() => window.before !== {STAGE}")


def choose(page, name):
    with repainting(page):
        page.get_by_role("radio", name=name, exact=True).check()
