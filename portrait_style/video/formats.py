"""The video files that are read and written. This module needs no PyAV."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from portrait_style.errors import OutputError

# FFmpeg's name for each container that is read, and its usual extensions. It also knows playlists, which would open
# other files and addresses.
CONTAINERS = {
    "mov": ".mp4 .m4v .mov .qt .3gp .3g2 .f4v",
    "matroska": ".mkv .webm",
    "mpegts": ".ts .mts .m2ts .m2t .tod",
    "mpeg": ".mpg .mpeg .mpe .vob .mod",
    "mpegvideo": ".m1v .m2v",
    "avi": ".avi .divx",
    "asf": ".wmv .asf",
    "flv": ".flv",
    "ogg": ".ogv .ogm .ogg",
    "mxf": ".mxf",
    "dv": ".dv",
    "rm": ".rm .rmvb",
    "yuv4mpegpipe": ".y4m",
    "h264": ".h264 .264",
    "hevc": ".h265 .265 .hevc",
}
VIDEO_SUFFIXES = frozenset(" ".join(CONTAINERS.values()).split())
# As FFmpeg takes it: %d or %04d in a file's name stands for the frame's number.
FRAME_NUMBER = re.compile(r"%(0[1-9])?d")


@dataclass(frozen=True)
class Format:
    container: str
    video: str
    options: Mapping[str, str]
    sound: str
    copied_sound: tuple[str, ...]  # Any other is encoded again.
    has_alpha: bool = False
    muxing: Mapping[str, str] = field(default_factory=dict)


# A shorter search for motion takes a third off the time, and adds a tenth to the size.
_SEARCH = "subme=1:me=dia:weightp=0:partitions=i8x8,i4x4"
# Brush strokes are all fine detail, hence the high quality. B-frames would shift the times of a variable frame rate.
_H264 = {"crf": "17", "preset": "veryfast", "bf": "0", "x264-params": _SEARCH}
_VP9 = {"crf": "22", "b": "0", "deadline": "realtime", "cpu-used": "6"}
_MP4 = Format("mp4", "libx264", _H264, "aac", ("aac", "mp3", "ac3", "eac3", "alac"), muxing={"movflags": "faststart"})
_LOSSLESS = ("pcm_s16le", "pcm_s24le")
_FORMATS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": replace(_MP4, container="mov", copied_sound=(*_MP4.copied_sound, *_LOSSLESS)),
    ".mkv": Format("matroska", "libx264", _H264, "aac", (*_MP4.copied_sound, *_LOSSLESS, "flac", "opus", "vorbis")),
    ".webm": Format("webm", "libvpx-vp9", _VP9, "libopus", ("opus", "vorbis"), has_alpha=True),
}


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_frame_pattern(path: Path) -> bool:
    return len(FRAME_NUMBER.findall(path.name)) == 1 and not is_video(path)


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in _FORMATS:
        raise OutputError(
            f"{path}: a video's name must end in one of {', '.join(_FORMATS)}, or number its frames as out/%04d.png"
        )
    return _FORMATS[path.suffix.lower()]
