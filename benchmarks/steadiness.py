"""How much steadier a painted video is than its frames painted one by one, and how sharp it stays.

python benchmarks/steadiness.py CLIP [--frames N]
"""

import argparse
import tempfile
from pathlib import Path

import cv2
import numpy as np
from sections.video import SQUARE, cut_clip

import portrait_style as ps
from portrait_style.video.flicker import JUDGES, flicker
from portrait_style.video.opening import open_clip

# The comparison is on runs of this many frames, spread over the clip. They are long enough to hold some key frames.
RUNS, RUN_FRAMES = 4, 12


def read_runs(path: Path) -> list[list[np.ndarray]]:
    frames = [frame.picture.rgb for frame in open_clip(path).frames()]
    return [frames[end - RUN_FRAMES : end] for end in np.linspace(0, len(frames), RUNS + 1, dtype=int)[1:]]


def painted_both_ways(clip: Path, style: str, engine: str) -> tuple[list[list[np.ndarray]], list[list[np.ndarray]]]:
    """The runs of the painted video, and the same as stills."""
    stylizer, output = ps.Stylizer(style, engine), clip.with_stem(engine)
    ps.stylize_video(clip, style, output, engine=engine)
    return read_runs(output), [[stylizer(frame) for frame in run] for run in read_runs(clip)]


def jitter(frames: list[np.ndarray]) -> float:
    """The second difference over time, to which steady movement adds little."""
    return float(np.abs(np.diff(np.array(frames, np.int16), 2, axis=0)).mean())


def sharpness(frames: list[np.ndarray]) -> float:
    return float(np.mean([np.abs(cv2.Laplacian(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.CV_32F)) for rgb in frames]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="a talking head")
    parser.add_argument("--frames", type=int, default=150)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clip = Path(scratch, "square.mp4")
        cut_clip(clip, given.clip, SQUARE, given.frames)
        originals, paintings = read_runs(clip), painted_both_ways(clip, "oil", "exemplar")
        avatars = painted_both_ways(clip, "sakura", "gan")
    print("The video's over the stills':")
    for judge in JUDGES:
        video, stills = (sum(flicker(*pair, judge) for pair in zip(originals, runs, strict=True)) for runs in paintings)
        print(f"flicker by {judge}: {video / stills:.2f}")
    ratios = (sharpness(video) / sharpness(stills) for video, stills in zip(*paintings, strict=True))
    print("sharpness, through the clip:", *(f"{ratio:.2f}" for ratio in ratios))
    video, stills = (sum(map(jitter, runs)) for runs in avatars)
    print(f"avatar's jitter: {video / stills:.2f}")


if __name__ == "__main__":
    main()
