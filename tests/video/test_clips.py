import json
import sys

import av
import numpy as np
import pytest

import portrait_style as ps
from portrait_style.video.opening import open_clip


def frames_in(path):
    return np.array([frame.picture.rgb for frame in open_clip(path).frames()], float)


def test_the_command_paints_a_turned_clip_that_begins_without_a_face(tmp_path, command, write_clip, shot, scenery):
    stored = [frame.transpose(1, 0, 2)[::-1] for frame in (scenery, *shot[:5])]
    clip = write_clip(tmp_path / "a: b.mp4", stored, sound="aac", rotation=-90)
    status, out, _ = command("stylize", clip, "--style", "oil", "-o", tmp_path / "out.mp4", "--json")
    assert (status, json.loads(out)["frames"], json.loads(out)["faces"]) == (0, 6, 1)
    with av.open(str(tmp_path / "out.mp4")) as result:
        assert result.streams.video[0].duration * result.streams.video[0].time_base == pytest.approx(0.24, abs=0.01)
        assert len(result.streams.audio) == 1
        assert [(frame.width, frame.height) for frame in result.decode(video=0)] == [(160, 200)] * 6


def test_a_clip_without_a_face_leaves_no_file(tmp_path, command, write_clip, scenery):
    clip = write_clip(tmp_path / "hills.mp4", [scenery] * 3)
    assert command("stylize", clip, "--style", "oil", "-o", tmp_path / "out.mp4")[::2] == (
        1,
        f"portrait-style: {clip}: no face found\n",
    )
    assert list(tmp_path.iterdir()) == [clip]


def test_an_interrupted_video_leaves_the_old_file(tmp_path, write_clip, shot):
    def interrupt(share):
        raise KeyboardInterrupt

    clip, output = write_clip(tmp_path / "in.mp4", shot), tmp_path / "out.mp4"
    output.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        ps.stylize_video(clip, "oil", output, overwrite=True, progress=interrupt)
    assert output.read_bytes() == b"old"
    assert set(tmp_path.iterdir()) == {clip, output}


@pytest.mark.parametrize(("name", "cause"), [("in.mp4", "is an input"), ("out.png", "must end in")])
def test_a_wrong_output_is_refused(tmp_path, write_clip, shot, name, cause):
    with pytest.raises(ps.OutputError, match=cause):
        ps.stylize_video(write_clip(tmp_path / "in.mp4", shot[:1]), "oil", tmp_path / name, overwrite=True)


def test_a_video_among_other_inputs_goes_to_the_folder(tmp_path, write_clip, shot):
    clip = write_clip(tmp_path / "clip.mov", shot[:2])
    bad, good = ps.stylize_files([tmp_path / "gone.mp4", clip], "oil", tmp_path / "out")
    assert "no such file" in str(bad.error)
    assert (good.output, good.frames) == (tmp_path / "out/clip.mp4", 2)


def test_the_missing_extra_is_named(tmp_path, command, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.delitem(sys.modules, "portrait_style.video.reading", raising=False)
    status, _, err = command("stylize", tmp_path / "in.mp4", "--style", "oil", "-o", tmp_path / "out.mp4")
    assert status == 1
    assert "portrait-style[video]" in err


@pytest.mark.parametrize(("style", "settings"), [("oil", {}), ("sakura", {"engine": "gan", "size": 96})])
@pytest.mark.parametrize("level", [0, 255])
def test_a_fade_fades_the_painting(tmp_path, write_clip, shot, style, settings, level):
    shares = np.array([0, 0, 0.25, 0.5, 0.75, 1, 1])
    faded = [(level + share * (shot[0].astype(float) - level)).round().astype(np.uint8) for share in shares]
    ps.stylize_video(write_clip(tmp_path / "in.mp4", faded), style, tmp_path / "out", **settings)
    frames = frames_in(tmp_path / "out") - level
    assert np.abs(frames[:2]).max() <= 2
    middles = frames[:, 35:70, 35:70].mean((1, 2))
    assert middles == pytest.approx(np.outer(shares, middles[-1]), abs=8)


def test_a_faceless_shot_shows_itself_in_a_whole_photo_anime(tmp_path, write_clip, shot, scenery):
    clip = write_clip(tmp_path / "in.mp4", [scenery, scenery[::-1], shot[0]])
    ps.stylize_video(clip, "sakura", tmp_path / "out", engine="gan", frame="photo")
    assert np.abs(frames_in(tmp_path / "out") - frames_in(clip))[:2].mean() < 10


def test_a_finished_video_is_skipped_and_one_of_other_settings_is_not(tmp_path, write_clip, shot):
    def run(**settings):
        [outcome] = ps.stylize_files(clip, "oil", tmp_path / "out", **settings)
        return outcome

    clip = write_clip(tmp_path / "clip.ts", shot[:2])
    first, again, other = run(), run(), run(seed=1)
    assert (first.skipped, again.skipped, again.error, again.faces) == (False, True, None, 1)
    assert "--overwrite" in str(other.error)
    assert len(frames_in(first.output)) == 2


def test_the_command_writes_frames_by_a_pattern_and_reads_a_folder_of_them(tmp_path, command, write_clip, shot):
    clip, frames = write_clip(tmp_path / "in.mp4", shot[:2]), tmp_path / "frames"
    assert command("stylize", clip, "--style", "oil", "-o", frames / "f%02d.png")[0] == 0
    assert sorted(file.name for file in frames.iterdir()) == ["f00.png", "f01.png"]
    assert command("stylize", frames, "--style", "sketch", "--fps", 10, "-o", tmp_path / "out.mp4")[0] == 0
    with av.open(str(tmp_path / "out.mp4")) as result:
        assert [frame.time for frame in result.decode(video=0)] == [0, 0.1]
