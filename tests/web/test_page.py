"""The studio's tools in Chromium, served by the real command."""

import json
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import portrait_style as ps

from .driver.studio import PHONE

AWKWARD_NAME = "<b id=injected>${1+1} {{value}} it's.jpg"


def scale(studio):
    return float(studio.page.locator(".pane").first.evaluate("pane => pane.style.getPropertyValue('--scale')"))


def test_a_bad_file_then_a_photo_in_every_view(studio, photo_file, tmp_path):
    page = studio.page
    (tmp_path / "words").write_text("not a picture")
    studio.hand_over(tmp_path / "words", name=AWKWARD_NAME)
    assert page.locator("#problem").inner_text().startswith(f"{AWKWARD_NAME}: ")
    studio.hand_over(photo_file, name=AWKWARD_NAME)
    assert page.locator("#problem").is_hidden() and page.locator("#injected").count() == 0
    studio.click("Another take")
    assert np.array_equal(studio.download(tmp_path), ps.stylize(photo_file, "oil", seed=1))

    studio.choose("Guides")
    assert page.get_by_alt_text("semantic-photo").is_visible()
    studio.choose("Both engines")
    assert page.locator(".tile img[src]").count() == 2
    studio.choose("Every style")
    assert page.locator(".tile img[src]").count() == len(ps.builtin_styles())
    studio.choose("Anime: Mint")
    assert studio.radio("Anime").is_checked() and studio.radio("Mint").is_checked()
    assert np.array_equal(studio.download(tmp_path), ps.stylize(photo_file, "mint", engine="gan", seed=1))


def test_a_click_chooses_a_person(studio, pair_file):
    studio.pick(pair_file)
    studio.page.mouse.click(*studio.place(0.78, 0.45))
    studio.settle()
    assert np.array_equal(studio.shown(), ps.stylize(pair_file, "oil", faces=1))
    studio.click("Everyone")
    assert "--faces" not in studio.command
    studio.choose("Anime")
    studio.choose("Mint")
    studio.click("Person 2")
    assert np.array_equal(studio.shown(), ps.stylize(pair_file, "mint", engine="gan", faces=1))


@pytest.mark.parametrize("frame", ["Whole photo", "Face"])
def test_a_retake_changes_only_its_spot(frame, studio, photo_file):
    studio.pick(photo_file)
    studio.choose(frame)
    studio.choose("Retake a spot")
    takes = [studio.shown()]
    for _ in range(2):
        studio.drag((0.3, 0.8), (0.5, 0.8))
        studio.settle()
        takes.append(studio.shown())
        changed = np.argwhere((takes[-1] != takes[-2]).any(2)) / takes[0].shape[:2]
        assert np.abs(changed.mean(0) - (0.8, 0.4)).max() < 0.03 and np.abs(changed - (0.8, 0.4)).max() < 0.17
    assert studio.page.locator("polyline").count() == 0


def test_everything_can_be_undone_and_redone(studio, photo, photo_file, tmp_path):
    def step(*action):
        for act in action:
            act()
        studio.settle()
        commands.append(studio.command)

    commands = [studio.command]
    step(lambda: studio.pick(photo_file))
    step(lambda: studio.pick(shutil.copy(photo_file, tmp_path / "art.jpg"), button="Your own"))
    step(lambda: studio.slide("Brush size", 2))
    step(lambda: studio.choose("Regions"), lambda: studio.drag((0.2, 0.8), (0.8, 0.8)))
    step(lambda: studio.choose("Artwork"), lambda: studio.drag((0.2, 0.8), (0.8, 0.8)))
    assert "--style art.jpg --brush 2.0 --labels" in commands[-1] and "--style-labels" in commands[-1]
    step(lambda: studio.click("Start over"))
    assert commands[-1] == commands[-3]
    step(lambda: studio.click("Turn"))
    assert studio.shown("The artwork").shape == photo.shape and studio.shown().shape == (300, 375, 3)
    for keys, wanted in (("Control+z", commands[-2::-1]), ("Control+Shift+z", commands[1:])):
        for command in wanted:
            studio.page.keyboard.press(keys)
            studio.settle()
            assert studio.command == command


def test_a_landmark_is_dragged_in_an_enlarged_picture(studio, photo_file, tmp_path):
    landmarks = ps.parse(photo_file).faces[0].landmarks
    chin = (landmarks[8] + 0.5) / (300, 375)
    studio.pick(photo_file)
    studio.choose("Regions")
    studio.choose("Landmarks")
    # A wheel event has whole pixels, and zooming would enlarge the fraction.
    place, corner = np.round(studio.place(*chin)), np.array(studio.place(0, 0))
    pointed = (place - corner) / (studio.place(1, 1) - corner)
    studio.page.mouse.move(*place)
    studio.page.mouse.wheel(0, -700)
    expect(studio.page.locator(".window").first).to_have_attribute("data-zoomed", "true")
    assert np.allclose(studio.place(*pointed), place, atol=2)
    studio.drag(chin, np.add(chin, (0, 0.04)))
    studio.settle()
    studio.fetch_inputs(tmp_path)
    [points] = tmp_path.glob("*points*")
    landmarks[8, 1] += 0.04 * 375
    assert np.allclose(json.loads(points.read_text())["faces"][0], landmarks, atol=0.5)


def test_zooming_in_on_a_large_photo_shows_the_download_and_a_drag_pans(studio, photo, tmp_path):
    Image.fromarray(photo).resize((800, 1000)).save(tmp_path / "large.png")
    studio.pick(tmp_path / "large.png")
    assert len(studio.shown()) < 1000
    for _ in range(3):
        studio.click("Zoom in")
    assert np.abs(studio.shown() - studio.download(tmp_path).astype(int)).mean() < 6  # It comes as a JPEG.
    start, end = studio.place(0.55, 0.3), studio.place(0.5, 0.25)
    studio.mouse(start, "down", end, "up")
    assert np.allclose(studio.place(0.55, 0.3), end, atol=2)


def test_several_photos_come_as_one_archive(studio, photo_file, pair_file, tmp_path):
    Image.new("RGB", (64, 64)).save(tmp_path / "wall.png")
    studio.pick(photo_file, pair_file, tmp_path / "wall.png", photo_file)
    studio.choose("Anime")
    studio.choose("Mint")
    studio.page.get_by_label("Download size").select_option("1024 px")
    studio.page.get_by_label("Download format").select_option("TIFF")
    pair_file.rename(pair_file := tmp_path / "moved.png")  # The server no longer has it, and the page does.
    studio.click("Download all 4")
    with zipfile.ZipFile(studio.next_download(tmp_path)) as archive:
        assert archive.testzip() is None
        assert archive.namelist() == ["phone-mint.tif", "pair-mint.tif", "4-phone-mint.tif"]
        with archive.open("pair-mint.tif") as file:
            assert np.array_equal(Image.open(file), ps.stylize(pair_file, "mint", engine="gan", size=1024))
    assert "wall.png: no face" in studio.page.locator("#problem").inner_text()


def test_the_keyboard_works_the_groups_and_the_brush(studio, photo_file):
    def press(control, *keys):
        control.focus()
        for key in keys:
            studio.page.keyboard.press(key)
        studio.settle()

    studio.pick(photo_file)
    press(studio.radio("Paint"), "ArrowRight")
    press(studio.button("Choose…"), "ArrowRight")
    expect(studio.button("Take one")).to_be_focused()
    press(studio.radio("Before and after"), "ArrowLeft", "ArrowLeft", "ArrowLeft")
    editor = studio.page.get_by_role("application", name="The regions")
    press(editor, "+", "Shift+ArrowDown", "Enter", "Shift+ArrowLeft", "Enter")
    assert scale(studio) == 1.5 and "--background keep --labels" in studio.command
    press(studio.radio("Brush"), "ArrowRight")
    press(editor, "Enter", "ArrowDown", "Enter")
    assert "--points" in studio.command


def test_on_a_phone_two_fingers_zoom_and_one_brushes(open_studio, photo_file):
    def touch(*steps):
        for kind, places in zip(["Start", *["Move"] * (len(steps) - 1), "End"], [*steps, []], strict=True):
            fingers = [{"x": x, "y": y} for x, y in places]
            session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
        studio.settle()

    studio = open_studio(viewport=PHONE, has_touch=True, is_mobile=True)
    session = studio.page.context.new_cdp_session(studio.page)
    studio.pick(photo_file)
    studio.choose("Regions")
    assert studio.page.evaluate("() => document.documentElement.scrollWidth") <= PHONE["width"]
    studio.page.locator(".window").first.scroll_into_view_if_needed()
    x, y = studio.place(0.5, 0.4)
    touch([(x - 30, y)], [(x - 30, y), (x + 30, y)], [(x - 90, y), (x + 90, y)])
    assert scale(studio) == pytest.approx(3, abs=0.1) and "--labels" not in studio.command
    touch([(x, y)], [(x + 60, y)])
    assert "--labels" in studio.command and studio.page.locator(".overlay polyline").count() == 1


def test_the_camera_the_drop_zones_and_leaving(open_studio):
    studio = open_studio(permissions=["camera"])
    page = studio.page
    dragged = page.evaluate_handle(
        "() => { const data = new DataTransfer(); data.items.add(new File([], 'a')); return data }"
    )
    page.dispatch_event("#stage", "dragover", {"dataTransfer": dragged})
    assert "artwork" in page.locator("#gallery").evaluate("zone => getComputedStyle(zone, '::after').content")
    page.dispatch_event("#stage", "dragleave")

    studio.click("Take one")
    expect(page.locator("video")).not_to_have_js_property("videoWidth", 0)
    studio.click("Use this")
    expect(page.locator("#failure")).to_contain_text("no face found")  # The make-believe camera shows a test card.
    assert page.get_by_alt_text("Unpainted photo").is_visible()

    # A page that is left takes its pictures with it; one that comes back sends them again.
    studio.click("Undo")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.evaluate("() => dispatchEvent(new PageTransitionEvent('pagehide'))")
    with page.expect_response(lambda response: response.status == 410):
        studio.choose("Anime")
    assert studio.shown().shape == (512, 512, 3)
