"""Lays a video file's packets on one line of time, which starts at 0 and does not jump.

Camcorder and broadcast files start at any time, and start again wherever two of them were joined.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import av

# In seconds. As in FFmpeg, a longer step forwards is a join, in the containers that can have joins.
LONGEST_GAP = 10
# Sound that begins less than this before the picture is an encoder's lead-in.
LEAD_IN = Fraction(1, 10)


@dataclass
class _Run:
    """A stretch of one stream's packets whose times do not jump. Times are in seconds."""

    first_packet: int
    start: Fraction
    end: Fraction
    shift: Fraction = Fraction(0)


class Timeline:
    """Making one reads through the file, and decodes nothing."""

    def __init__(self, container: av.container.InputContainer, video: av.VideoStream, rate: Fraction) -> None:
        self.may_jump = bool(container.format.flags & av.format.Flags.ts_discont.value)
        self.frames = 0
        self._runs: dict[int, list[_Run]] = defaultdict(list)
        last_times: dict[int, Fraction] = {}
        for number, packet in enumerate(container.demux()):
            if not packet.size or packet.is_discard:
                continue
            index, is_video = packet.stream_index, packet.stream_index == video.index
            self.frames += is_video
            stamps = [stamp * as_fraction(packet.time_base) for stamp in (packet.pts, packet.dts) if stamp is not None]
            if not stamps:
                continue
            shown, decoded = stamps[0], stamps[-1]
            end = shown + ((packet.duration or 0) * as_fraction(packet.time_base) or is_video / rate)
            runs = self._runs[index]
            step = decoded - last_times.get(index, decoded)
            if not runs or (self.may_jump and packet.dts is not None and not 0 <= step <= LONGEST_GAP):
                runs.append(_Run(number, shown, end))
            runs[-1].start, runs[-1].end = min(runs[-1].start, shown), max(runs[-1].end, end)
            if packet.dts is not None:
                last_times[index] = decoded
        self.last_time = max((run.end for runs in self._runs.values() for run in runs), default=Fraction(0))
        if self._runs[video.index]:
            sound = [self._runs[stream.index] for stream in container.streams.audio]
            _join(self._runs[video.index], [runs for runs in sound if runs])

    def is_unbroken(self, stream: av.stream.Stream) -> bool:
        return len(self._runs[stream.index]) <= 1

    def packets(self, container: av.container.InputContainer, wanted: set[int]) -> Iterator[av.Packet]:
        """Of the `wanted` streams of the same file, newly opened. Each stream ends with an empty packet."""
        reached = dict.fromkeys(wanted, 0)
        for number, packet in enumerate(container.demux()):
            index = packet.stream_index
            if index not in wanted:
                continue
            if runs := self._runs[index]:
                if reached[index] + 1 < len(runs) and number >= runs[reached[index] + 1].first_packet:
                    reached[index] += 1
                shift = round(runs[reached[index]].shift / as_fraction(container.streams[index].time_base))
                packet.pts = None if packet.pts is None else packet.pts + shift
                packet.dts = None if packet.dts is None else packet.dts + shift
            yield packet


def _join(video: list[_Run], sound: list[list[_Run]]) -> None:
    """The picture's runs follow each other without a gap, and each run of sound moves with its picture."""
    lead = video[0].start - min((runs[0].start for runs in sound), default=video[0].start)
    time = lead if LEAD_IN < lead <= LONGEST_GAP else Fraction(0)
    for run in video:
        run.shift, time = time - run.start, time + run.end - run.start
    for run in (run for runs in sound for run in runs):
        overlapping = [other for other in video if other.start < run.end and run.start < other.end]
        run.shift = min(overlapping or video, key=lambda other: abs(other.first_packet - run.first_packet)).shift


def as_fraction(ratio: av.AVRational | Fraction | None) -> Fraction:
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(0)
