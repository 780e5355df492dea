import av
import numpy as np
import pytest
from PIL import Image

from portrait_style.errors import InputError, OutputError, SettingError
from portrait_style.video.opening import check_clip_output, open_clip, open_writer


def folder_of(path, *names):
    """Each frame is as grey as its place among the names, times 40."""
    path.mkdir()
    for place, name in enumerate(names):
        Image.new("RGB", (16, 16), (40 * place,) * 3).save(path / name)
    return path


def copy(source, target, overwrite=False, fps=None, meanwhile=lambda: None):
    clip = open_clip(source, fps)
    check_clip_output(target, clip, [], overwrite)
    with open_writer(target, clip, overwrite) as writer:
        for frame in clip.frames():
            writer.write(frame.picture, frame)
        meanwhile()
    return clip


def greys(folder):
    return {file.name: int(np.array(Image.open(file))[0, 0, 0]) for file in folder.iterdir()}


def test_frames_are_read_by_number_and_keep_their_names_unless_a_pattern_gives_others(tmp_path):
    source = folder_of(tmp_path / "in", "f9.png", "f10.bmp", "f12.png", "key.png", ".f1.png")
    copy(source, tmp_path / "same")
    copy(source, tmp_path / "new/at 5%-%03d.tif")
    assert greys(tmp_path / "same") == {"f9.png": 0, "f10.png": 40, "f12.png": 80}
    assert greys(tmp_path / "new") == {"at 5%-000.tif": 0, "at 5%-001.tif": 40, "at 5%-002.tif": 80}


def test_frames_become_a_video_at_their_rate_and_frames_again(tmp_path):
    copy(folder_of(tmp_path / "in", "1.png", "2.png", "3.png"), tmp_path / "clip.mp4", fps=12.5)
    with av.open(str(tmp_path / "clip.mp4")) as container:
        assert [frame.time for frame in container.decode(video=0)] == pytest.approx([0, 0.08, 0.16])
    copy(tmp_path / "clip.mp4", tmp_path / "out")
    assert greys(tmp_path / "out") == pytest.approx({"00000.png": 0, "00001.png": 40, "00002.png": 80}, abs=2)
    with pytest.raises(SettingError, match="its own times"):
        open_clip(tmp_path / "clip.mp4", 30)


@pytest.mark.parametrize("names", [("key.png",), ("a1.png", "b2.png"), ("1.png", "01.jpg")])
def test_a_folder_that_is_not_one_run_of_frames_is_refused(tmp_path, names):
    with pytest.raises(InputError, match=r"no numbered pictures|not of one run"):
        open_clip(folder_of(tmp_path / "in", *names))


def test_frames_that_are_there_need_overwrite_and_inputs_are_never_replaced(tmp_path):
    source, target = folder_of(tmp_path / "in", "0.png"), folder_of(tmp_path / "out", "key.png", "0.png", "1.png")
    with pytest.raises(OutputError, match="exists"):
        copy(source, target)
    with pytest.raises(OutputError, match="is an input"):
        copy(source, source, overwrite=True)
    with pytest.raises(OutputError, match="is an input"):
        check_clip_output(target, open_clip(source), [target / "0.png"], True)
    [note] = copy(source, target, overwrite=True).notes
    assert "1 older" in note
    assert greys(target) == {"key.png": 0, "0.png": 0, "1.png": 80}


def test_a_frame_that_appears_meanwhile_is_kept_and_none_is_added(tmp_path):
    source, theirs = folder_of(tmp_path / "in", "0.png", "1.png"), tmp_path / "out/1.png"
    with pytest.raises(OutputError, match=r"1\.png"):
        copy(source, theirs.parent, meanwhile=lambda: theirs.write_bytes(b"theirs"))
    assert [file.read_bytes() for file in theirs.parent.iterdir()] == [b"theirs"]


def test_an_interrupted_run_leaves_no_folder(tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        copy(folder_of(tmp_path / "in", "0.png"), tmp_path / "out", meanwhile=interrupt)
    assert not (tmp_path / "out").exists()
