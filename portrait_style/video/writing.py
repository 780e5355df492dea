"""Writes painted frames at their originals' times, with the original's sound and none of its metadata."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from portrait_style.errors import OutputError
from portrait_style.files import replacing
from portrait_style.images import Picture, to_pil
from portrait_style.images.colour import on_white
from portrait_style.video.formats import Format, format_of
from portrait_style.video.reading import Clip, VideoFrame


class Writer:
    def __init__(self, container: av.container.OutputContainer, target: Format, clip: Clip) -> None:
        self._container, self._target, self._clip = container, target, clip
        self._video = container.add_stream(target.video, clip.rate, options=dict(target.options))
        assert isinstance(self._video, av.VideoStream)
        self._video.time_base = self._video.codec_context.time_base = clip.time_base
        self._sound = {stream.index: self._sound_stream(stream) for stream in clip.sound_streams}
        self._durations: dict[int | None, int] = {}  # By start, for the frames that are still in the encoder.
        self._started = False

    def _sound_stream(self, source: av.AudioStream) -> tuple[av.AudioStream, bool]:
        """The new stream, and whether packets are copied to it as they are."""
        copied = source.codec_context.codec.canonical_name in self._target.copied_sound
        if copied:
            stream = self._container.add_stream_from_template(source)
        else:
            layout = "mono" if source.layout.nb_channels == 1 else "stereo"
            stream = self._container.add_stream(self._target.sound, 48_000, layout=layout)  # type: ignore[assignment]
        if source.language:
            stream.metadata["language"] = source.language
        return stream, copied

    def write(self, picture: Picture, original: VideoFrame) -> None:
        assert isinstance(self._video, av.VideoStream)
        keeps_alpha = picture.alpha is not None and self._target.has_alpha
        image = to_pil(picture)
        pixels = np.asarray(image if keeps_alpha or picture.alpha is None else on_white(image, image.getchannel("A")))
        # Players need colour at half size, and so even sides.
        pixels = np.pad(pixels, ((0, pixels.shape[0] % 2), (0, pixels.shape[1] % 2), (0, 0)), "edge")
        codec = self._video.codec_context
        if not self._started:
            codec.height, codec.width = pixels.shape[:2]
            codec.pix_fmt = "yuva420p" if keeps_alpha else "yuv420p"
            codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
            codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
            codec.thread_type = "AUTO"  # The encoder then works while the next frame is painted.
            self._started = True
        frame = av.VideoFrame.from_ndarray(pixels, "rgba" if keeps_alpha else "rgb24").reformat(
            codec.width, codec.height, codec.pix_fmt, dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
        )
        frame.pts, frame.time_base = original.start, self._clip.time_base
        self._durations[original.start] = original.duration
        self._write_video(self._video.encode(frame))
        self._write_sound(original.sound)

    def _write_video(self, packets: Iterable[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts, 0)
            self._container.mux(packet)

    def _write_sound(self, packets: Iterable[av.Packet]) -> None:
        for packet in packets:
            stream, copied = self._sound[packet.stream.index]
            if copied:
                packet.stream = stream
                self._container.mux(packet)
            else:
                for samples in packet.decode():
                    self._container.mux(stream.encode(samples))  # type: ignore[arg-type]

    def flush(self) -> None:
        assert isinstance(self._video, av.VideoStream)
        self._write_video(self._video.encode())
        self._write_sound(self._clip.unread_sound)
        for stream, copied in self._sound.values():
            if not copied:
                self._container.mux(stream.encode())


@contextmanager
def open_writer(path: Path, clip: Clip) -> Iterator[Writer]:
    """The file appears whole when the block ends, or not at all."""
    target = format_of(path)
    with replacing(path) as temporary:
        try:
            with av.open(
                f"file:{temporary}", "w", target.container, container_options=dict(target.muxing)
            ) as container:
                writer = Writer(container, target, clip)
                yield writer
                writer.flush()
        except av.FFmpegError as error:
            raise OutputError(f"{path}: cannot be written: {error.strerror}") from error
