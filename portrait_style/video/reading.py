"""A video file as a clip."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import av
import numpy as np

from portrait_style.errors import InputError
from portrait_style.images import Picture
from portrait_style.video.display import Screen
from portrait_style.video.footage import USUAL_RATE, Clip, VideoFrame
from portrait_style.video.formats import CONTAINERS
from portrait_style.video.timeline import Timeline, as_fraction

# In seconds, besides one frame: by how much a whole file may fall short of the length that it states.
LENGTH_SLACK = 0.1


class VideoFile(Clip):
    def __init__(self, path: Path) -> None:
        self.path, self.files, self.notes = path, [path], []
        self._screen = Screen(str(path))
        with self.opened() as container:
            stream = self._video_in(container)
            self.rate = as_fraction(stream.average_rate or stream.guessed_rate) or USUAL_RATE
            self.time_base = as_fraction(stream.time_base) or 1 / self.rate
            self.timeline = Timeline(container, stream, self.rate)
            # FFmpeg takes an AVI's length from the size that the file has now. Its count of frames is the header's.
            is_avi = container.format.name == "avi"
            stated = float(stream.frames * self.time_base) if is_avi else (container.duration or 0) / av.time_base
            held = float(self.timeline.last_time)
        if held and not self.timeline.may_jump and stated - held > LENGTH_SLACK + 1 / self.rate:
            self.note(f"the file is cut short: it holds {held:.1f} of its {stated:.1f} seconds")

    def note(self, problem: str) -> None:
        if (line := f"{self.path}: {problem}") not in self.notes:
            self.notes.append(line)

    @contextmanager
    def opened(self) -> Iterator[av.container.InputContainer]:
        options = {"format_whitelist": ",".join(CONTAINERS)}
        try:
            with av.open(f"file:{self.path}", container_options=options) as container:
                yield container
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(f"{self.path}: no such file") from None
        except PermissionError as error:
            raise InputError(f"{self.path}: cannot be read: {error.strerror}") from error
        except av.FFmpegError as error:
            raise InputError(f"{self.path}: the video is truncated, damaged or of an unsupported kind") from error

    def _video_in(self, container: av.container.InputContainer) -> av.VideoStream:
        for stream in container.streams.video:
            if stream.codec_context is not None and not stream.disposition & av.stream.Disposition.attached_pic:
                return stream
        raise InputError(f"{self.path}: holds no video that can be read")

    def _stored_frames(self) -> Iterator[VideoFrame]:
        usual = max(round(1 / (self.rate * self.time_base)), 1)
        start, duration = None, usual
        for frame, rgb in self._shown():
            # Times must rise, and some files have none.
            if start is None:
                start = max(frame.pts or 0, 0)
            else:
                start = frame.pts if frame.pts is not None and frame.pts > start else start + duration
            duration = frame.duration or usual
            yield VideoFrame(Picture(rgb, name=str(self.path)), start, duration)
        if start is None:
            raise InputError(f"{self.path}: holds no frames")

    def _shown(self) -> Iterator[tuple[av.VideoFrame, np.ndarray]]:
        with self.opened() as container:
            stream = self._video_in(container)
            codec, turn = stream.codec_context, None
            aspect, coded_aspect = as_fraction(stream.sample_aspect_ratio), None
            for frame in self._decoded(container, stream):
                # A turn that the stream itself asks for comes with one frame, and holds for those after it.
                if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
                    turn = bytes(matrix)
                # The container's word holds until the stream changes its own. The decoder may be some frames ahead.
                if (codec.width, codec.height) == (frame.width, frame.height):
                    now = as_fraction(codec.sample_aspect_ratio)
                    aspect, coded_aspect = aspect if coded_aspect in (None, now) else now, now
                yield frame, self._screen.show(frame, float(aspect or 1), turn)

    def _decoded(self, container: av.container.InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        missing = self.timeline.frames
        for packet in self.timeline.packets(container, {stream.index}):
            # A recording of a broadcast begins and ends anywhere.
            with suppress(av.InvalidDataError) if self.timeline.may_jump else nullcontext():
                for frame in stream.decode(packet):
                    missing -= 1 + frame.interlaced_frame  # Each field may have a packet of its own.
                    yield frame
        if self.timeline.may_jump and missing > 0:
            self.note(f"{missing} of its {self.timeline.frames} frames cannot be decoded, and are left out")
