"""A video file's frames, upright, with their times and the sound between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from portrait_style.errors import InputError
from portrait_style.images import Picture
from portrait_style.images.decoding import check_size

# FFmpeg also knows playlists, which would open other files and addresses.
_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo,asf,flv,ogg"
USUAL_RATE = Fraction(25)


@dataclass(frozen=True)
class VideoFrame:
    picture: Picture
    start: int  # Both in the time base of the video stream.
    duration: int
    sound: list[av.Packet]  # What the file holds between the last frame and this one.


class Clip:
    def __init__(self, container: av.container.InputContainer, name: str) -> None:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise InputError(f"{name}: holds no video that can be read")
        self._container, self.name = container, name
        self.stream = container.streams.video[0]
        self.rate = self.stream.average_rate or self.stream.guessed_rate or USUAL_RATE
        self.time_base = self.stream.time_base or 1 / self.rate
        self.sound_streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
        self.unread_sound: list[av.Packet] = []  # After the last frame, the rest of the sound.
        # Some containers do not say, so this is for progress only.
        self.expected_frames = self.stream.frames or round((container.duration or 0) / av.time_base * self.rate)

    def frames(self, every: int = 1) -> Iterator[VideoFrame]:
        start, duration = None, max(round(1 / (self.rate * self.time_base)), 1)
        with _reporting(self.name):
            for index, frame in enumerate(self._decoded()):
                # Times must rise, and some files have none.
                if start is None:
                    start = frame.pts or 0
                else:
                    start = frame.pts if frame.pts is not None and frame.pts > start else start + duration
                if index % every == 0:
                    sound, self.unread_sound = self.unread_sound, []
                    yield VideoFrame(
                        Picture(self._upright(frame), name=self.name), start, frame.duration or duration, sound
                    )
        if start is None:
            raise InputError(f"{self.name}: holds no frames")

    def _decoded(self) -> Iterator[av.VideoFrame]:
        for packet in self._container.demux([self.stream, *self.sound_streams]):
            if packet.stream.type == "video":
                yield from self.stream.decode(packet)
            elif packet.size:
                self.unread_sound.append(packet)

    def _upright(self, frame: av.VideoFrame) -> np.ndarray:
        """As a player shows it: with square pixels, turned and mirrored."""
        width = round(frame.width * (self.stream.sample_aspect_ratio or 1))
        check_size(width, frame.height, self.name)
        rgb = frame.to_ndarray(width=width, format="rgb24")
        display = frame.side_data.get("DISPLAYMATRIX")
        if display is not None:
            # A stored (x, y) shows at (a·x + c·y, b·x + d·y).
            a, b, _, c, d = np.frombuffer(bytes(display), np.int32)[:5].tolist()
            if abs(b) > abs(a):
                rgb, a, d = rgb.transpose(1, 0, 2), c, b
            rgb = rgb[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
        return np.ascontiguousarray(rgb)


@contextmanager
def open_clip(path: Path) -> Iterator[Clip]:
    with _reporting(str(path)):
        container = av.open(
            f"file:{path}", container_options={"format_whitelist": _CONTAINERS}, metadata_errors="ignore"
        )
    with container:
        yield Clip(container, str(path))


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name}: no such file") from None
    except (PermissionError, IsADirectoryError) as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from error
    except av.FFmpegError as error:
        raise InputError(f"{name}: the video is truncated, damaged or of an unsupported kind") from error
