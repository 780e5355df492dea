"""An ordinary Firefox, through Mozilla's Marionette. Playwright drives only a build of its own."""

import shutil
import tempfile
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from .studio import LAPTOP, Studio

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
WATCH = """() => {
    window.complaints = [];
    for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
        addEventListener(type, (event) => complaints.push(`${event.message ?? event.reason ?? event.blockedURI}`));
    }
}"""


@contextmanager
def launch():
    """Gives a function that opens the studio at an address."""
    with tempfile.TemporaryDirectory() as workspace:
        (downloads := Path(workspace, "downloads")).mkdir()
        preferences = {
            "network.dns.disabled": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
            "browser.download.viewableInternally.enabledTypes": "",
        }
        places = {"workspace": workspace, "gecko_log": workspace}
        browser = Marionette(port=0, app="fxdesktop", bin=PROGRAM, headless=True, prefs=preferences, **places)
        browser.instance.profile.restore = False  # It goes with the workspace, not as the interpreter exits.
        try:
            browser.start_session()
            browser.set_window_rect(width=LAPTOP["width"], height=LAPTOP["height"] + 100)
            yield partial(FirefoxStudio, browser, downloads)
        finally:
            browser.cleanup()


class FirefoxStudio(Studio):
    def __init__(self, browser, downloads, address):
        self.browser, self._downloads = browser, downloads
        browser.navigate(address)
        self.evaluate(WATCH)
        self.settle()

    def close(self):
        self.browser.navigate("about:blank")

    def evaluate(self, function, argument=None):
        return self.browser.execute_script(f"return ({function})(arguments[0])", [argument], sandbox=None)

    def press(self, xpath):
        self.browser.find_element("xpath", xpath).click()

    def mouse(self, *steps):
        actions = self.browser.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        for step in steps:
            if isinstance(step, str):
                getattr(actions, f"pointer_{step}")()
            else:
                actions.pointer_move(*map(round, step))
        actions.perform()

    def type(self, setting, text):
        box = self.browser.find_element("css selector", f"[type=number][aria-label='{setting}']")
        box.send_keys(Keys.END + Keys.BACK_SPACE * len(box.get_property("value")) + text)

    def next_download(self, folder):
        def finished():
            with suppress(FileNotFoundError):  # A file is renamed as it is finished.
                files = sorted(self._downloads.iterdir(), key=lambda path: path.stat().st_mtime_ns)
                return files and all(path.suffix != ".part" and path.stat().st_size for path in files) and files[0]

        file = self.until(finished)
        return Path(shutil.move(file, folder / file.name))

    def complaints(self):
        return self.evaluate("() => complaints")
