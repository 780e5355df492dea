"""Writes painted frames at their originals' times, with the original's sound and none of its metadata."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from portrait_style.errors import OutputError
from portrait_style.files import replacing
from portrait_style.images import Picture, to_pil
from portrait_style.images.colour import on_white
from portrait_style.video.footage import Clip, VideoFrame, letterboxed
from portrait_style.video.formats import Format, format_of
from portrait_style.video.reading import VideoFile
from portrait_style.video.sound import Soundtrack


class FileWriter:
    def __init__(self, container: av.container.OutputContainer, target: Format, clip: Clip, folder: Path) -> None:
        self._container, self._target, self._clip, self.folder = container, target, clip, folder
        video = container.add_stream(target.video, clip.rate, options=dict(target.options))
        assert isinstance(video, av.VideoStream)
        video.time_base = video.codec_context.time_base = clip.time_base
        self._video, self._converter = video, VideoReformatter()
        self._sound = Soundtrack(clip, container, target) if isinstance(clip, VideoFile) else None
        self._durations: dict[int | None, int] = {}  # By start, for the frames that are still in the encoder.
        self._size: tuple[int, ...] | None = None

    def write(self, picture: Picture, original: VideoFrame) -> None:
        codec = self._video.codec_context
        if self._size is None:
            self._size = picture.rgb.shape[1::-1]
            # Players need colour at half size, and so even sides.
            codec.width, codec.height = (side + side % 2 for side in self._size)
            codec.pix_fmt = "yuva420p" if picture.alpha is not None and self._target.has_alpha else "yuv420p"
            codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
            codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
            codec.thread_type = "AUTO"  # The encoder then works while the next frame is painted.
        picture = letterboxed(picture, self._size)
        pixels = picture.rgb
        if picture.alpha is not None:
            image = to_pil(picture)
            pixels = np.asarray(image if codec.pix_fmt == "yuva420p" else on_white(image, image.getchannel("A")))
        even: np.ndarray = cv2.copyMakeBorder(pixels, 0, len(pixels) % 2, 0, pixels.shape[1] % 2, cv2.BORDER_REPLICATE)
        frame = self._converter.reformat(
            av.VideoFrame.from_numpy_buffer(even, "rgba" if pixels.shape[2] == 4 else "rgb24"),
            format=codec.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts, frame.time_base = original.start, self._clip.time_base
        self._durations[original.start] = original.duration
        self._write_video(self._video.encode(frame))

    def _write_video(self, packets: Iterable[av.Packet]) -> None:
        for packet in packets:
            start = packet.pts or 0
            packet.duration = self._durations.pop(packet.pts, 0)
            self._container.mux(packet)
            if self._sound is not None:
                self._sound.write_until(float(start * self._clip.time_base))

    def flush(self) -> None:
        self._write_video(self._video.encode())
        if self._sound is not None:
            self._sound.write_until(math.inf)

    def close(self) -> None:
        if self._sound is not None:
            self._sound.close()


@contextmanager
def open_file_writer(path: Path, clip: Clip, overwrite: bool, trailer: Callable[[], bytes]) -> Iterator[FileWriter]:
    target = format_of(path)
    with replacing(path, overwrite=overwrite) as temporary:
        try:
            with (
                av.open(f"file:{temporary}", "w", target.container, container_options=dict(target.muxing)) as container,
                closing(FileWriter(container, target, clip, temporary.parent)) as writer,
            ):
                yield writer
                writer.flush()
        except av.FFmpegError as error:
            raise OutputError(f"{path}: cannot be written: {error.strerror}") from error
        with temporary.open("ab") as file:
            file.write(trailer())
