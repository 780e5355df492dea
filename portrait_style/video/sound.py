"""Takes a video file's sound over into another: as it is where that plays right, or else encoded again."""

from collections.abc import Generator, Iterator
from fractions import Fraction

import av
import numpy as np

from portrait_style.video.formats import Format
from portrait_style.video.reading import VideoFile
from portrait_style.video.timeline import LEAD_IN

RATE = 48_000
# MP4 takes no MP3 below this.
LEAST_COPIED_RATE = 16_000
# In samples: sound that is further than this from its time is cut, or waited for in silence.
MOST_DRIFT = RATE // 30


class Soundtrack:
    """Every track of `clip`, written to `container` in step with the picture."""

    def __init__(self, clip: VideoFile, container: av.container.OutputContainer, target: Format) -> None:
        self._clip, self._container = clip, container
        self._copies: dict[int, av.AudioStream] = {}
        self._encoders: dict[int, _Encoder] = {}
        with clip.opened() as source:
            for stream in _tracks(source):
                if self._can_copy(stream, target):
                    added = self._copies[stream.index] = container.add_stream_from_template(stream)
                else:
                    added = container.add_stream(target.sound, RATE, layout=self._layout(stream))  # type: ignore[assignment]
                    self._encoders[stream.index] = _Encoder(added)
                if stream.language:
                    added.metadata["language"] = stream.language
        self._packets = self._written_packets()
        self._time = 0.0

    def write_until(self, time: float) -> None:
        while self._time <= time and (packet := next(self._packets, None)) is not None:
            if packet.pts is not None and packet.time_base:
                self._time = float(packet.pts * packet.time_base)
            self._container.mux(packet)

    def close(self) -> None:
        self._packets.close()

    def _written_packets(self) -> Generator[av.Packet, None, None]:
        if not (self._copies or self._encoders):
            return
        with self._clip.opened() as source:
            for packet in self._clip.timeline.packets(source, {*self._copies, *self._encoders}):
                index = packet.stream_index
                if index in self._encoders:
                    for samples in self._decoded(packet):
                        yield from self._encoders[index].encode(samples)
                elif packet.size:
                    packet.stream = self._copies[index]
                    yield packet
        for encoder in self._encoders.values():
            yield from encoder.finish()

    def _decoded(self, packet: av.Packet) -> list[av.AudioFrame]:
        try:
            return packet.decode()
        except av.FFmpegError:
            self._clip.note("some of the sound is damaged, and is left silent")
            return []

    def _packets_of(self, stream: av.AudioStream) -> Iterator[av.Packet]:
        with self._clip.opened() as source:
            yield from self._clip.timeline.packets(source, {stream.index})

    def _layout(self, stream: av.AudioStream) -> str:
        frames = (samples for packet in self._packets_of(stream) for samples in self._decoded(packet))
        return "stereo" if any(samples.layout.nb_channels > 1 for samples in frames) else "mono"

    def _can_copy(self, stream: av.AudioStream, target: Format) -> bool:
        """Not if it has joins or changes its kind, nor if it holds parts that an edit has hidden."""
        if stream.codec_context.codec.canonical_name not in target.copied_sound:
            return False
        if stream.codec_context.rate < LEAST_COPIED_RATE or not self._clip.timeline.is_unbroken(stream):
            return False
        kinds, last = set(), None
        for packet in self._packets_of(stream):
            if not packet.size:
                continue
            if packet.dts is None or (last is not None and packet.dts <= last):
                return False
            last, time = packet.dts, packet.dts * packet.time_base
            if time < -LEAD_IN or (packet.is_discard and time >= 0):
                return False
            kinds |= {(samples.rate, samples.layout.nb_channels) for samples in self._decoded(packet)}
        return len(kinds) == 1


def _tracks(source: av.container.InputContainer) -> list[av.AudioStream]:
    """A broadcast may list a track that it never sends."""
    return [stream for stream in source.streams.audio if stream.codec_context is not None and stream.codec_context.rate]


class _Encoder:
    """Takes samples of any rate and layout, and keeps each at its time."""

    def __init__(self, stream: av.AudioStream) -> None:
        self._stream, self._layout = stream, stream.codec_context.layout
        self._kind: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None
        self._written = 0
        self._taken = 0.0  # Where the samples that it was given end. The resampler holds some back.
        self._excess = 0  # Still to be dropped.

    def encode(self, samples: av.AudioFrame) -> Iterator[av.Packet]:
        kind = samples.format.name, samples.layout.name, samples.rate
        drift = 0 if samples.time is None else round(samples.time * RATE - self._taken)
        if self._resampler is None or kind != self._kind or abs(drift) > MOST_DRIFT:
            yield from self._drain()
            self._kind, self._resampler = kind, av.AudioResampler("fltp", self._layout, RATE)
            self._taken += drift
            self._excess = max(self._written - round(self._taken), 0)
            while (gap := min(round(self._taken) - self._written, RATE)) > 0:
                yield from self._write(np.zeros((self._layout.nb_channels, gap), np.float32))
        self._taken += samples.samples * RATE / samples.rate
        samples.pts = None
        for resampled in self._resampler.resample(samples):
            yield from self._write(resampled.to_ndarray())

    def finish(self) -> Iterator[av.Packet]:
        yield from self._drain()
        yield from self._stream.encode()

    def _drain(self) -> Iterator[av.Packet]:
        for resampled in self._resampler.resample(None) if self._resampler else ():
            yield from self._write(resampled.to_ndarray())

    def _write(self, wave: np.ndarray) -> list[av.Packet]:
        wave, self._excess = wave[:, self._excess :], max(self._excess - wave.shape[1], 0)
        if not wave.size:
            return []
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(wave), "fltp", self._layout.name)
        frame.rate, frame.pts, frame.time_base = RATE, self._written, Fraction(1, RATE)
        self._written += wave.shape[1]
        return self._stream.encode(frame)
