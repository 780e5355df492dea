"""What is shown is what is downloaded, whatever is slow or cut off. In each browser, served by the real command."""

import numpy as np
import pytest
from PIL import Image

import portrait_style as ps

from .driver.server import running_studio
from .driver.studio import PATIENCE

pytestmark = pytest.mark.parametrize("launched", ["chromium", "firefox"], indirect=True)

LOW, HIGH = ((0.2, 0.8), (0.8, 0.8)), ((0.2, 0.65), (0.8, 0.65))


def all_agree(studio, folder, run_line):
    """The preview, the download, and the command in a folder that holds only what it links to."""
    folder.mkdir()
    shown = studio.shown()
    studio.fetch_inputs(folder)
    assert np.array_equal(shown, studio.download(folder.parent))
    assert np.array_equal(shown, run_line(studio.command, folder))
    return shown


def test_work_goes_on_through_a_cut_and_a_restart(studio, line, photo, photo_file, tmp_path, run_line):
    Image.fromarray(photo[:, ::-1]).save(tmp_path / "art.png")
    studio.hand_over(photo_file)
    studio.hand_over(tmp_path / "art.png", "#gallery")
    studio.choose("Regions")
    studio.drag(*LOW)
    studio.settle()

    with running_studio() as restarted:
        with line.cut():
            studio.type("Strength", "0.8")
            studio.until(lambda: "does not answer" in studio.text("#offline"))
            studio.drag(*HIGH)
            assert len(studio.all(".overlay polyline")) == 2
            line.server = restarted
        studio.settle()
        assert not studio.text("#offline")
        assert "phone.jpg --style art.png --strength 0.8 --labels" in studio.command
        all_agree(studio, tmp_path / "terminal", run_line)
    [labels] = (np.array(Image.open(path)) for path in tmp_path.glob("terminal/*regions*"))
    assert (labels[[244, 300], 70:230] == ps.Region.HAIR).all()


def test_a_stroke_during_a_repaint_is_shown_and_used(studio, line, photo_file, tmp_path, run_line):
    studio.hand_over(photo_file)
    studio.choose("Regions")
    with line.holding("POST /page/preview") as arrived:
        studio.drag(*LOW)
        assert arrived.wait(PATIENCE)
        # This one is still being drawn when the first one's painting comes.
        studio.mouse(studio.place(*HIGH[0]), "down")
    studio.settle()
    with_one = studio.shown()
    studio.mouse(studio.place(*HIGH[1]))
    assert len(studio.all(".overlay polyline")) == 2
    studio.mouse("up")
    at_once = studio.download(tmp_path)
    studio.settle()
    assert np.array_equal(at_once, all_agree(studio, tmp_path / "terminal", run_line))
    assert not np.array_equal(at_once, with_one)


def test_each_download_is_the_picture_of_its_moment(studio, line, photo_file, pair_file, tmp_path):
    def downloaded():
        return np.array(Image.open(studio.next_download(tmp_path)))

    studio.hand_over(photo_file)
    first = studio.shown()
    with line.holding("POST /page/download") as arrived:
        studio.click("Download full size")
        assert arrived.wait(PATIENCE)
        studio.choose("Sketch")
        studio.click("Download full size")
    assert np.array_equal(downloaded(), first) and np.array_equal(downloaded(), studio.shown())
    assert not np.array_equal(first, studio.shown())

    with line.holding("PUT /page/files") as arrived:
        studio.hand_over(pair_file, wait=False)
        assert arrived.wait(PATIENCE)
        studio.click("Download full size", wait=False)
    studio.settle()
    assert studio.shown().shape == (375, 540, 3) and np.array_equal(downloaded(), studio.shown())


def test_a_number_box_waits_for_a_number_and_the_last_change_wins(studio, line, photo_file, tmp_path, run_line):
    studio.hand_over(photo_file, kind="paste", name="image.png")
    untouched = studio.command
    for text in ("", "7"):
        studio.type("Strength", text)
        studio.settle()
        assert (studio.command, studio.text("#failure")) == (untouched, "")
    with line.holding("POST /page/preview") as arrived:
        studio.type("Strength", "0.2")
        assert arrived.wait(PATIENCE)
        studio.type("Strength", "0.75")
    studio.settle()
    shown = all_agree(studio, tmp_path / "terminal", run_line)
    assert np.array_equal(shown, ps.stylize(photo_file, "oil", strength=0.75))
    assert np.array_equal(shown, run_line(studio.command, tmp_path / "terminal"))  # A second time.
