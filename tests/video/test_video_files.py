"""Reading and writing alone: frames pass through unpainted."""

from fractions import Fraction

import av
import numpy as np
import pytest

from portrait_style.errors import InputError
from portrait_style.images import Picture
from portrait_style.video.reading import open_clip
from portrait_style.video.writing import open_writer


def transcribe(source, target, change=lambda picture: picture):
    with open_clip(source) as clip, open_writer(target, clip) as writer:
        for frame in clip.frames():
            writer.write(change(frame.picture), frame)
    return target


def frames_of(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))


def difference(frame, rgb):
    return np.abs(frame.to_ndarray(format="rgb24").astype(int) - rgb).mean()


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
@pytest.mark.parametrize("codec", ["aac", "pcm_s16le"])
def test_uneven_times_colours_and_sound_are_kept(tmp_path, write_clip, shot, suffix, codec):
    times = [0, 40, 55, 200, 240, 450]
    source = write_clip(tmp_path / "in.mov", shot[:6], times, codec)
    result = transcribe(source, tmp_path / f"out{suffix}")
    frames = frames_of(result)
    assert difference(frames[5], shot[5]) < 5
    with av.open(str(result)) as container:
        sound = list(container.decode(audio=0))
        assert not any("location" in key.lower() for key in container.metadata)
    assert [frame.time - frames[0].time for frame in frames] == pytest.approx(np.divide(times, 1000), abs=0.002)
    wave, rate = np.hstack([part.to_ndarray()[0] for part in sound]).astype(float), sound[0].sample_rate
    assert len(wave) / rate == pytest.approx(0.5, abs=0.05)
    assert np.abs(np.fft.rfft(wave)).argmax() * rate / len(wave) == pytest.approx(440, abs=3)
    onset = sound[0].time + np.argmax(np.abs(wave) > np.abs(wave).max() / 2) / rate
    assert onset == pytest.approx(frames[0].time, abs=0.03)


def test_sound_that_fits_is_copied_bit_for_bit(tmp_path, write_clip, shot):
    def packets(path):
        with av.open(str(path)) as container:
            return [bytes(packet) for packet in container.demux(audio=0)]

    source = write_clip(tmp_path / "in.mp4", shot, sound="aac")
    assert packets(transcribe(source, tmp_path / "out.mp4")) == packets(source)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_turned_clip_comes_out_as_a_player_shows_it(tmp_path, write_clip, shot, turns, mirrored):
    stored = np.rot90(shot[0][:, ::-1] if mirrored else shot[0], -turns)
    source = write_clip(tmp_path / "in.mp4", [stored], rotation=90 * turns, mirrored=mirrored)
    [frame] = frames_of(transcribe(source, tmp_path / "out.mp4"))
    assert frame.rotation == 0
    assert difference(frame, shot[0]) < 5


def test_wide_pixels_become_square(tmp_path, write_clip, shot):
    source = write_clip(tmp_path / "in.mp4", [shot[0][:, ::2]], aspect=Fraction(2))
    assert frames_of(transcribe(source, tmp_path / "out.mp4"))[0].width == 160


def test_odd_sides_are_padded_and_alpha_goes_white_except_in_webm(tmp_path, write_clip, shot):
    def cleared(picture):
        return Picture(picture.rgb[:99, :77].copy(), np.zeros((99, 77), np.uint8))

    source = write_clip(tmp_path / "in.mp4", shot[:2])
    assert difference(frames_of(transcribe(source, tmp_path / "a.mp4", cleared))[0], np.full((100, 78, 3), 255)) < 2
    with av.open(str(transcribe(source, tmp_path / "a.webm", cleared))) as container:
        # FFmpeg's own VP9 decoder ignores alpha.
        [frame] = av.CodecContext.create("libvpx-vp9", "r").decode(next(container.demux(video=0)))
    assert frame.to_ndarray(format="rgba")[..., 3].max() < 3


@pytest.mark.parametrize("damage", ["missing", "empty", "text", "playlist", "cut short"])
def test_a_bad_video_is_named_and_leaves_no_file(tmp_path, write_clip, shot, damage):
    whole = write_clip(tmp_path / "whole.mp4", shot, options={"movflags": "faststart"}).read_bytes()
    contents = {
        "empty": b"",
        "text": b"not a video",
        "playlist": b"ffconcat version 1.0\nfile whole.mp4\n",
        "cut short": whole[: len(whole) * 2 // 3],
    }
    if damage in contents:
        (tmp_path / "bad.mp4").write_bytes(contents[damage])
    before = set(tmp_path.iterdir())
    with pytest.raises(InputError, match=r"bad\.mp4"):
        transcribe(tmp_path / "bad.mp4", tmp_path / "out.mp4")
    assert set(tmp_path.iterdir()) == before
