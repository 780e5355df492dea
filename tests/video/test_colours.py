"""Each clip is encoded here by the standards' own formulas, from colours that the reader must give back."""

import av
import numpy as np
import pytest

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
    assert shown.picture.rgb[8, patch // 2 :: patch] == pytest.approx(COLOURS, abs=3)
