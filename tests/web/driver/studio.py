"""What a visitor does on the page, in any browser. Each action waits for its outcome, unless it says otherwise."""

import base64
import time
from abc import ABC, abstractmethod
from io import BytesIO

import numpy as np
from PIL import Image

LAPTOP, PHONE = {"width": 1366, "height": 820}, {"width": 390, "height": 844}
PATIENCE = 120  # In seconds.

HAND_OVER = """([kind, selector, name, content]) => {
    const data = new DataTransfer();
    const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
    data.items.add(new File([bytes], name, { type: "image/png" }));
    const event = new Event(kind, { bubbles: true, cancelable: true });
    document.querySelector(selector).dispatchEvent(Object.assign(event, { dataTransfer: data, clipboardData: data }));
}"""


class Studio(ABC):
    @abstractmethod
    def evaluate(self, function, argument=None): ...

    @abstractmethod
    def press(self, xpath):
        """Clicks an element. Does not wait."""

    @abstractmethod
    def mouse(self, *steps):
        """Each step is a place on the screen, "down" or "up". Does not wait."""

    @abstractmethod
    def type(self, setting, text):
        """In place of what a setting's number box holds. Does not wait."""

    @abstractmethod
    def next_download(self, folder):
        """Waits for the next file that the page saves, and gives its path in `folder`."""

    @abstractmethod
    def complaints(self):
        """Each crash of the page, and each request to another server."""

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, "the page never got there"
            time.sleep(0.03)
        return value

    def all(self, selector, name="textContent"):
        """A property of each element that matches."""
        script = "([selector, name]) => [...document.querySelectorAll(selector)].map((one) => one[name])"
        return self.evaluate(script, [selector, name])

    def text(self, selector):
        return "".join(self.all(selector))

    @property
    def command(self):
        return self.text("#command code")

    def settle(self):
        self.until(lambda: self.all("#stage[aria-busy=false]"))

    def click(self, name, wait=True):
        self.press(f'//button[normalize-space()="{name}" or @aria-label="{name}"][not(@tabindex="-1")]')
        if wait:
            self.settle()

    def choose(self, name):
        self.press(f'//label[span="{name}"]/input')
        self.settle()

    def hand_over(self, path, selector="#stage", kind="drop", name=None, wait=True):
        """Drops or pastes a file."""
        self.evaluate(HAND_OVER, [kind, selector, name or path.name, base64.b64encode(path.read_bytes()).decode()])
        if wait:
            self.settle()

    def place(self, x, y):
        """On the screen, of a point in shares of the first picture on the stage."""
        box = self.evaluate("() => document.querySelector('.window > .sheet').getBoundingClientRect().toJSON()")
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, start, end):
        """Does not wait."""
        self.mouse(self.place(*start), "down", self.place(*np.add(start, end) / 2), self.place(*end), "up")

    def shown(self, description="Result"):
        [address] = self.all(f"#stage img[alt='{description}']", "src")
        return np.array(Image.open(BytesIO(base64.b64decode(address.partition(",")[2]))))

    def download(self, folder):
        self.press('//*[@id="download"]')
        return np.array(Image.open(self.next_download(folder)))

    def fetch_inputs(self, folder):
        """Saves each file that the command links to."""
        for number in range(len(self.all("#command a"))):
            self.press(f'//*[@id="command"]//a[{number + 1}]')
            self.next_download(folder)
