"""The studio in a real browser, served by the real command."""

import base64
import os
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import portrait_style as ps

from .driver import CHROMIUM, LAPTOP, PHONE, choose, chromium, open_studio, repainting, running_studio

AWKWARD_NAME = "<b id=injected>${1+1} {{value}} it's.jpg"
INKED = """[...document.querySelectorAll(".editor canvas")].some(
    (canvas) => canvas.offsetParent && canvas.getContext("2d").getImageData(60, 300, 1, 1).data[3])"""


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def address(scratch):
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("the browser tests need chromium on PATH")
    # ONNX Runtime's telemetry leaves a file in TMPDIR, which shows whether the command has turned it off.
    with running_studio(TMPDIR=str(scratch), ORT_DISABLE_TELEMETRY="0") as address:
        yield address


@pytest.fixture(scope="module")
def context(address):
    with chromium() as browser:
        yield browser.new_context(viewport=LAPTOP, permissions=["camera"])


@pytest.fixture
def page(context, address, scratch):
    """Every test also checks that the page asked only its own server, never crashed, and left no file behind."""
    asked, crashes = [], []
    context.on("request", lambda request: asked.append(request.url))
    context.on("weberror", lambda crash: crashes.append(crash.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and crashes.append(line.text))
    with open_studio(context, address) as page:
        yield page
    assert [url for url in asked if not url.startswith((address, "data:", "blob:"))] == []
    assert asked and not crashes
    assert [path for path in scratch.rglob("*") if path.is_file()] == []


def pick(page, button, name, content):
    with page.expect_file_chooser() as asking:
        button.click()
    asking.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def hand_over(page, kind, selector, path):
    """Drop or paste a file."""
    script = """(target, [kind, name, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], name));
        target.dispatchEvent(kind === "drop"
            ? new DragEvent(kind, { dataTransfer: data, bubbles: true })
            : new ClipboardEvent(kind, { clipboardData: data, bubbles: true }));
    }"""
    with repainting(page):
        page.locator(selector).evaluate(script, [kind, path.name, list(path.read_bytes())])


def download(page):
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download full size").click()
    return np.array(Image.open(saving.value.path()))


def shown(page, description):
    address = page.get_by_alt_text(description, exact=True).first.get_attribute("src")
    return np.array(Image.open(BytesIO(base64.b64decode(address.partition(",")[2]))))


def command_line(page):
    return page.locator("#command code").inner_text()


def test_a_bad_file_then_a_photo_in_both_engines(page, photo_file, run_line):
    pick(page, page.locator("#choose"), AWKWARD_NAME, b"not a picture")
    assert page.locator("#problem:not(:empty)").inner_text().startswith(f"{AWKWARD_NAME}: ")

    photo_file = photo_file.rename(photo_file.with_name(AWKWARD_NAME))
    with repainting(page):
        pick(page, page.locator("#choose"), AWKWARD_NAME, photo_file.read_bytes())
    assert page.locator("#problem").is_hidden()
    # Quicker than the answers come: the last change must win.
    for strength in ("0.2", "0.8"):
        page.get_by_role("slider", name="Strength").fill(strength)
    page.get_by_role("button", name="Another take").click()
    page.wait_for_selector("#command code:has-text('--strength 0.8 --seed 1')")
    painting = download(page)
    assert np.array_equal(painting, ps.stylize(photo_file, "oil", strength=0.8, seed=1))
    assert np.array_equal(painting, run_line(command_line(page)))
    assert np.abs(shown(page, "Result") - painting.astype(int)).mean() < 8  # The preview is a JPEG.
    assert page.locator("#injected").count() == 0

    choose(page, "Anime")
    choose(page, "Mint")
    assert np.array_equal(download(page), ps.stylize(photo_file, "mint", engine="gan"))
    choose(page, "Both engines")
    assert (shown(page, "oil").shape, shown(page, "mint").shape) == ((375, 300, 3), (512, 512, 3))
    choose(page, "Every style")
    assert page.locator(".sheet img").count() == len(ps.builtin_styles())


def test_correcting_a_dropped_photo_and_an_own_artwork(page, photo, photo_file, tmp_path, run_line):
    hand_over(page, "drop", "#photo", photo_file)
    Image.fromarray(photo[:, ::-1]).save(tmp_path / "art.jpg")
    with repainting(page):
        pick(page, page.get_by_role("radio", name="Your own"), "art.jpg", (tmp_path / "art.jpg").read_bytes())
    choose(page, "Regions")
    uncorrected = shown(page, "art.jpg")
    page.get_by_role("radio", name="Hat").check()
    for subject in ("photo", "artwork"):
        page.get_by_label(f"On the {subject}").check()
        box = page.locator(f".of-{subject} canvas").bounding_box()
        page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 0.8 * box["height"])
        page.mouse.down()
        page.wait_for_function(INKED)
        page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 0.8 * box["height"], steps=3)
        page.mouse.up()
    with repainting(page):
        page.get_by_role("button", name="Paint again").click()
    assert not np.array_equal(shown(page, "art.jpg"), uncorrected)
    page.wait_for_function(f"!{INKED}")  # The server's regions have taken over.

    for name in ("photo-regions.png", "artwork-regions.png"):
        with page.expect_download() as saving:
            page.get_by_role("link", name=name).click()
        saving.value.save_as(tmp_path / saving.value.suggested_filename)
        assert (np.array(Image.open(tmp_path / name))[300, 70:230] == ps.Region.HAT).all()
    assert np.array_equal(download(page), run_line(command_line(page)))

    with repainting(page):
        page.get_by_role("button", name="Undo").click()
    assert "--labels" in command_line(page) and "--style-labels" not in command_line(page)
    choose(page, "Guides")
    assert page.get_by_alt_text("semantic-photo").is_visible()


def test_a_second_visitor_on_a_phone_sees_nothing_of_the_first(page, context, address, photo_file):
    example = shown(page, "Photo")
    hand_over(page, "paste", "#masthead", photo_file)
    assert shown(page, "Photo").shape == (375, 300, 3)
    with open_studio(context, address) as other:
        other.set_viewport_size(PHONE)
        assert np.array_equal(shown(other, "Photo"), example) and photo_file.name not in other.content()
        assert other.evaluate("() => document.documentElement.scrollWidth") <= PHONE["width"]

        other.get_by_role("button", name="Take one").click()
        other.wait_for_function("() => document.querySelector('video').videoWidth")
        other.get_by_role("button", name="Use this").click()
        # The make-believe camera shows a test card.
        assert other.locator("#problem:not(:empty)").inner_text() == "camera.png: no face found"

        # A page that is left takes its pictures with it.
        with other.expect_response(lambda response: response.request.method == "DELETE"):
            other.evaluate("() => dispatchEvent(new PageTransitionEvent('pagehide'))")
        choose(other, "Sketch")
        assert "Reload" in other.locator("#stage [role=alert]").inner_text()
    choose(page, "Sketch")
    assert shown(page, "Photo").shape == (375, 300, 3)
