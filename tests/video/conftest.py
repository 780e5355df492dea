from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from portrait_style.parsing.geometry import shrink

TONE = (440, 44_100, "mono")  # Its pitch, rate and layout.


@pytest.fixture(scope="session")
def shot(photo):
    """Ten noisy frames of 160×200, over which the picture drifts by (1.3, 0.6) pixels a frame."""
    small, random = shrink(photo, 180, 225), np.random.default_rng(0)
    moved = (
        cv2.warpAffine(small, np.array([[1, 0, 1.3 * step - 15], [0, 1, 0.6 * step - 8]]), (160, 200), flags=2)
        for step in range(10)
    )
    return [(frame + random.normal(0, 1.5, frame.shape)).clip(0, 255).astype(np.uint8) for frame in moved]


@pytest.fixture(scope="session")
def scenery():
    """A frame of that size without a face."""
    stripes = np.sin(np.add.outer(np.arange(200) / 9, np.arange(160) / 14))
    return (stripes[..., None] * (20, 50, 30) + (30, 150, 60)).astype(np.uint8)


@pytest.fixture(scope="session")
def write_clip():
    def write(path, frames, times=None, sound=None, rotation=0, mirrored=False, aspect=None, options=None, tone=TONE):
        """`times` are in milliseconds, and `sound` names a codec for half a second of `tone`."""
        hertz, rate, layout = tone
        with av.open(str(path), "w", container_options=options or {}) as container:
            container.metadata["location"] = "+48.8577+002.2950/"
            video = container.add_stream("libx264", 25, options={"crf": "8", "preset": "ultrafast"})
            video.codec_context.height, video.codec_context.width = frames[0].shape[:2]
            video.time_base = video.codec_context.time_base = Fraction(1, 1000)
            if aspect:
                video.codec_context.sample_aspect_ratio = aspect
            if rotation or mirrored:
                video.set_display_rotation(rotation, hflip=mirrored)
            audio = sound and container.add_stream(sound, rate, layout=layout)
            for rgb, time in zip(frames, times or range(0, 40 * len(frames), 40), strict=True):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
                frame.pts, frame.time_base = time, Fraction(1, 1000)
                container.mux(video.encode(frame))
            container.mux(video.encode())
            if audio:
                wave = np.sin(np.arange(rate // 2, dtype=np.float32) * np.float32(2 * np.pi * hertz / rate)) / 2
                samples = av.AudioFrame.from_ndarray(wave[None], "fltp", "mono")
                samples.sample_rate, samples.time_base = rate, Fraction(1, rate)
                samples.pts = times[0] * rate // 1000 if times else 0
                container.mux([*audio.encode(samples), *audio.encode()])
        return path

    return write
