"""Each clip or still is encoded here by the standards' own formulas, from colours that the reader must give back."""

import struct
import sys

import av
import numpy as np
import pillow_heif
import pytest
from PIL import Image, PngImagePlugin

from portrait_style.errors import MissingExtraError
from portrait_style.images import read_picture
from portrait_style.images.profiles import srgb_profile
from portrait_style.video.opening import open_clip

COLOURS = np.array([(0, 0, 0), (40, 40, 40), (128, 128, 128), (250, 250, 250), (224, 172, 140), (200, 60, 50)])
LIGHT = (COLOURS / 255) ** 2.4
TO_BT_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
TO_P3 = np.array([[0.8225, 0.1774, 0], [0.0332, 0.9669, 0], [0.0171, 0.0724, 0.9108]])
BT_601, BT_709, BT_2020 = (0.299, 0.587, 0.114), (0.2126, 0.7152, 0.0722), (0.2627, 0.678, 0.0593)
NITS = 203 * LIGHT @ TO_BT_2020.T


def pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    scene = nits / 1000 * np.maximum(nits @ BT_2020 / 1000, 1e-9)[:, None] ** (1 / 1.2 - 1)
    upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


@pytest.mark.parametrize(
    ("signal", "luma", "tags", "width"),
    [
        pytest.param(pq(NITS), BT_2020, (9, 16, 9), 96, id="PQ"),
        pytest.param(hlg(NITS), BT_2020, (9, 18, 9), 96, id="HLG"),
        pytest.param((LIGHT @ TO_P3.T) ** (1 / 2.4), BT_709, (12, 1, 1), 96, id="Display P3"),
        pytest.param(COLOURS / 255, BT_709, (2, 2, 2), 1284, id="untagged HD"),
        pytest.param(COLOURS / 255, BT_601, (2, 2, 2), 96, id="untagged SD"),
        pytest.param(COLOURS / 255, BT_601, (6, 6, 6), 1284, id="HD tagged BT.601"),
    ],
)
def test_colours_are_those_that_a_player_shows(tmp_path, signal, luma, tags, width):
    y = signal @ luma
    blue, red = ((signal[:, channel] - y) / (2 - 2 * luma[channel]) for channel in (2, 0))
    frame, patch = av.VideoFrame(width, 16, "yuv420p10le"), width // len(COLOURS)
    for plane, values in zip(frame.planes, (64 + 876 * y, 512 + 896 * blue, 512 + 896 * red), strict=True):
        rows = np.frombuffer(plane, np.uint16).reshape(plane.height, -1)
        rows[:, : plane.width] = values.round().repeat(plane.width // len(COLOURS))
    with av.open(str(tmp_path / "in.mkv"), "w") as container:
        stream = container.add_stream("ffv1", 25, width=width, height=16, pix_fmt="yuv420p10le")
        for tagged in (stream.codec_context, frame):
            tagged.color_primaries, tagged.color_trc, tagged.colorspace = tags
        container.mux([*stream.encode(frame), *stream.encode()])
    [shown] = open_clip(tmp_path / "in.mkv").frames()
    assert shown.picture.rgb[8, patch // 2 :: patch].astype(int) == pytest.approx(COLOURS, abs=3)


def write_still(path, signal, primaries=9, curve=16):
    image = Image.fromarray((signal * 255).round().astype(np.uint8)[None].repeat(32, 0).repeat(32, 1))
    if path.suffix == ".png":
        chunks = PngImagePlugin.PngInfo()
        chunks.add(b"cICP", bytes([primaries, curve, 0, 1]))
        image.save(path, pnginfo=chunks)
    elif path.suffix == ".heic":
        tags = {"color_primaries": primaries, "transfer_characteristics": curve, "matrix_coefficients": 9}
        pillow_heif.from_pillow(image).save(path, quality=95, **tags)
    elif path.suffix == ".avif":
        image.save(path, quality=100, speed=10)
        before, box, after = path.read_bytes().partition(b"colrnclx")
        path.write_bytes(before + box + struct.pack(">HH", primaries, curve) + after[4:])
    else:
        profile = srgb_profile()  # Its first tag gives way to the one that names the colours.
        tag = struct.pack(">4sII", b"cicp", len(profile), 12)
        named = b"cicp" + bytes([0, 0, 0, 0, primaries, curve, 0, 1])
        image.save(path, quality=100, icc_profile=profile[:132] + tag + profile[144:] + named)
    return path


@pytest.mark.parametrize("suffix", [".png", ".heic", ".avif", ".jpg"])
def test_an_hdr_still_is_tone_mapped(tmp_path, suffix):
    rgb = read_picture(write_still(tmp_path / f"hdr{suffix}", pq(NITS))).rgb
    assert rgb[16, 16::32].astype(int) == pytest.approx(COLOURS, abs=7)  # A level of 8-bit PQ is up to four of sRGB.


def test_without_the_extra_an_hdr_still_is_refused_and_the_cause_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(MissingExtraError, match=r"hdr\.png: tone-mapping an HDR \(HLG\) picture"):
        read_picture(write_still(tmp_path / "hdr.png", hlg(NITS), curve=18))
