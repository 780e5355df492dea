"""Reading and writing alone: frames pass through unpainted."""

from fractions import Fraction

import av
import numpy as np
import pytest

from portrait_style.errors import InputError, OutputError
from portrait_style.images import Picture
from portrait_style.video.formats import is_video
from portrait_style.video.opening import open_clip, open_writer


def transcribe(source, target, change=lambda picture: picture):
    clip = open_clip(source)
    with open_writer(target, clip) as writer:
        for frame in clip.frames():
            writer.write(change(frame.picture), frame)
    return target


def frames_of(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))


def sound_of(path):
    """The first channel, its rate, and when it starts."""
    with av.open(str(path)) as container:
        parts = list(container.decode(audio=0))
    return np.hstack([part.to_ndarray()[0] for part in parts]).astype(float), parts[0].rate, parts[0].time


def pitch(wave, rate):
    return np.abs(np.fft.rfft(wave)).argmax() * rate / len(wave)


def seconds(path):
    with av.open(str(path)) as container:
        return container.duration / av.time_base


def remuxed(source, target, shift=0, video_filter=None):
    """As `ffmpeg -c copy` does it, with every time moved by `shift` seconds."""
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        streams = [new.add_stream_from_template(stream) for stream in old.streams]
        edit = video_filter and av.BitStreamFilterContext(video_filter, old.streams.video[0], streams[0])
        for packet in filter(lambda packet: packet.size, old.demux()):
            index, step = packet.stream.index, round(shift / float(packet.time_base))
            packet.pts, packet.dts = packet.pts + step, packet.dts + step
            for edited in edit.filter(packet) if edit and index == 0 else [packet]:
                edited.stream = streams[index]
                new.mux(edited)
    return target


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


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
        assert not any("location" in key.lower() for key in container.metadata)
    assert [frame.time - frames[0].time for frame in frames] == pytest.approx(np.divide(times, 1000), abs=0.002)
    wave, rate, start = sound_of(result)
    assert len(wave) / rate == pytest.approx(0.5, abs=0.05)
    assert pitch(wave, rate) == pytest.approx(440, abs=3)
    onset = start + np.argmax(np.abs(wave) > np.abs(wave).max() / 2) / rate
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


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_sound_that_an_edit_cut_away_stays_away(tmp_path, write_clip, shot, suffix):
    source = remuxed(write_clip(tmp_path / "whole.mp4", shot, sound="aac"), tmp_path / "cut.mp4", -0.28)
    result = transcribe(source, tmp_path / f"out{suffix}")
    wave, rate, _ = sound_of(result)
    assert len(frames_of(result)) == 3
    assert (len(wave) / rate, seconds(result)) == pytest.approx((0.22, 0.22), abs=0.05)


@pytest.mark.parametrize("name", ["late.mts", "late.ts", "late.mkv", "late.mp4"])
def test_a_clip_that_starts_late_is_moved_to_zero(tmp_path, write_clip, shot, name):
    source = remuxed(write_clip(tmp_path / "in.mp4", shot, sound="aac"), tmp_path / name, 3600)
    result = transcribe(source, tmp_path / "out.mp4")
    assert is_video(source)
    assert frames_of(result)[0].time == 0
    assert seconds(result) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
@pytest.mark.parametrize("start", [0, 400, 3_600_000])
def test_joined_files_follow_each_other_though_the_sound_changes(tmp_path, write_clip, shot, suffix, start):
    first = write_clip(tmp_path / "a.mts", shot, sound="aac")
    second = write_clip(tmp_path / "b.mts", shot, range(start, start + 400, 40), "aac", tone=(880, 32_000, "stereo"))
    result = transcribe(joined(tmp_path / "both.mts", first, second), tmp_path / f"out{suffix}")
    times = [frame.time for frame in frames_of(result)]
    assert np.subtract(times, times[0]) == pytest.approx(np.arange(20) * 0.04, abs=0.035)
    wave, rate, _ = sound_of(result)
    assert len(wave) / rate == pytest.approx(0.9, abs=0.07)
    assert (pitch(wave[: rate // 3], rate), pitch(wave[-rate // 3 :], rate)) == pytest.approx((440, 880), abs=5)


def test_mp3_at_a_rate_that_mp4_refuses_is_converted(tmp_path, write_clip, shot):
    source = write_clip(tmp_path / "in.mkv", shot, sound="libmp3lame", tone=(440, 8000, "mono"))
    assert pitch(*sound_of(transcribe(source, tmp_path / "out.mp4"))[:2]) == pytest.approx(440, abs=3)


def test_a_file_that_was_cut_off_gets_a_note_and_a_whole_one_none(tmp_path, write_clip, shot):
    whole = write_clip(tmp_path / "whole.mkv", shot)
    (tmp_path / "cut.mkv").write_bytes(whole.read_bytes()[: whole.stat().st_size * 6 // 10])
    assert open_clip(whole).notes == []
    [note] = open_clip(tmp_path / "cut.mkv").notes
    assert "cut.mkv: the file is cut short" in note
    assert "of its 0.4 seconds" in note


def test_a_frame_of_another_size_is_fitted_between_black_bars(tmp_path, write_clip, shot):
    parts = ([shot[0]] * 2, [shot[0][::2, ::2]] * 2, [shot[0][:100]] * 2)
    source = joined(tmp_path / "all.ts", *(write_clip(tmp_path / f"{n}.ts", part) for n, part in enumerate(parts)))
    frames = frames_of(transcribe(source, tmp_path / "out.mp4"))
    assert len(frames) == 6
    assert difference(frames[3], shot[0]) < 10
    assert difference(frames[5], np.pad(shot[0][:100], ((50, 50), (0, 0), (0, 0)))) < 4


def test_a_turn_in_the_stream_itself_holds_for_every_frame(tmp_path, write_clip, shot):
    stored = write_clip(tmp_path / "in.mp4", [np.rot90(frame, -1) for frame in shot[:3]])
    source = remuxed(stored, tmp_path / "sei.mp4", video_filter="h264_metadata=display_orientation=insert:rotate=90")
    frames = frames_of(transcribe(source, tmp_path / "out.mp4"))
    assert max(difference(frame, rgb) for frame, rgb in zip(frames, shot[:3], strict=True)) < 5


def test_metadata_that_is_not_utf8_is_no_obstacle(tmp_path, write_clip, shot):
    source = write_clip(tmp_path / "in.mkv", shot[:2])
    source.write_bytes(source.read_bytes().replace(b"+48.8577", b"+48.85\xe9\xff"))
    assert len(frames_of(transcribe(source, tmp_path / "out.mp4"))) == 2


def test_a_file_that_appears_meanwhile_is_kept(tmp_path, write_clip, shot):
    def intrude(picture):
        (tmp_path / "out.mp4").write_bytes(b"theirs")
        return picture

    with pytest.raises(OutputError, match="is kept"):
        transcribe(write_clip(tmp_path / "in.mp4", shot[:1]), tmp_path / "out.mp4", intrude)
    assert (tmp_path / "out.mp4").read_bytes() == b"theirs"
