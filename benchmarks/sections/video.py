"""Video, from file to file."""

import itertools
from pathlib import Path

from timing import COMMAND, Timing, in_new_process, report, timed, timed_program

import portrait_style as ps
from sections.inputs import ANIME_STYLE, Inputs

SQUARE, FULL_HD = (512, 512), (1920, 1080)
PEER_FRAMES = 3  # ebsynth takes seconds for each.


def video(inputs: Inputs) -> None:
    count, output = inputs.count(90), inputs.scratch / "painted.mp4"
    clip = inputs.made("square.mp4", cut_clip, inputs.video, SQUARE, count)
    for job, style, engine in (("exemplar", inputs.artwork, "exemplar"), ("avatar", ANIME_STYLE, "gan")):
        timing, frames = in_new_process(_paint, clip, style, engine, output, inputs.cut())
        report(f"{job}, {frames} frames of 512²", "API", timing, timing.rate(frames, "frames"))
    clip = inputs.made("full-hd.mp4", cut_clip, inputs.video, FULL_HD, count)
    timing = timed_program([*COMMAND, "stylize", clip, "--style", inputs.artwork, "-o", output, "--overwrite"])
    report(f"exemplar, {count} frames of 1920×1080", "command", timing, timing.rate(count, "frames"))


def propagation(inputs: Inputs) -> None:
    count = inputs.count(90)
    clip = inputs.made("square.mp4", cut_clip, inputs.video, SQUARE, count)
    keys = {n: inputs.made(f"key-{n}.png", _paint_key, clip, n, inputs.artwork) for n in (0, count - 1)}
    output = inputs.scratch / "propagated.mp4"
    one, two = (in_new_process(_propagate, clip, some, output) for some in ({0: keys[0]}, keys))
    report(f"propagate, a key, {count} frames of 512²", "API", one, one.rate(count, "frames"))
    report(f"propagate, a key at each end, {count} frames of 512²", "API", two, two.rate(count, "frames"))
    timing = timed_program([*COMMAND, "propagate", clip, "--key", f"0={keys[0]}", "-o", output, "--overwrite"])
    report(f"propagate, a key, {count} frames of 512²", "command", timing, timing.rate(count, "frames"))
    if inputs.ebsynth is not None:
        numbers = [(count - 1) * (part + 1) // PEER_FRAMES for part in range(inputs.count(PEER_FRAMES))]
        jobs = in_new_process(_write_guides, clip, keys[0], numbers, inputs.scratch)
        peer = Timing.median_of(timed_program([inputs.ebsynth.resolve(), *flags]) for flags in jobs)
        note = f"propagate is {peer.wall * count / one.wall:.0f}× as fast ({peer.cpu * count / one.cpu:.0f}× in CPU)"
        report("one of those frames, given its guides", "ebsynth", peer.without_memory(), note)


def _paint_key(path: Path, clip: Path, number: int, artwork: Path) -> None:
    from portrait_style.video.opening import open_clip

    ps.stylize(next(itertools.islice(open_clip(clip).frames(), number, None)).picture, artwork).save(path)


def _propagate(clip: Path, keys: dict[int, Path], output: Path) -> Timing:
    from portrait_style.patchsynth import load_kernels

    load_kernels()
    ps.parse(keys[0]).coarse  # noqa: B018, for it loads the networks.
    return timed(lambda: ps.propagate(clip, keys, output, overwrite=True))


def _write_guides(clip: Path, key: Path, numbers: list[int], folder: Path) -> list[list[object]]:
    """ebsynth's flags for each of those frames, with the guides that `propagate` has there from a key at frame 0."""
    import numpy as np
    from PIL import Image

    from portrait_style.images import read_picture
    from portrait_style.motion import pixel_grid
    from portrait_style.threads import Workers
    from portrait_style.video.opening import open_clip
    from portrait_style.video.propagation.correspondence import Correspondence
    from portrait_style.video.propagation.follower import UNIFORMITY, Follower
    from portrait_style.video.propagation.guides import WEIGHTS, guides
    from portrait_style.video.propagation.scene import Scene
    from portrait_style.video.tracking import Tracker

    def saved(name: str, guide: np.ndarray) -> Path:
        # To ebsynth, two channels are grey and alpha, and it reads them as two.
        Image.fromarray(guide.squeeze()).save(folder / f"{name}.png")
        return folder / f"{name}.png"

    tracker, last, jobs = Tracker(ps.Settings()), read_picture(key).rgb, []
    scenes = (Scene.of(tracker.see(frame.picture)) for frame in open_clip(clip).frames())
    first = next(scenes)
    sources = {name: saved(name, guide) for name, guide in guides(first, pixel_grid(*SQUARE), last).items()}
    with Workers() as workers:
        correspondence, follower = Correspondence(first), Follower(last, first, workers)
        for number, scene in enumerate(itertools.islice(scenes, max(numbers)), 1):
            match = correspondence.follow(scene)
            if number in numbers:
                flags = ["-backend", "cpu", "-uniformity", UNIFORMITY, "-style", key, "-output", folder / "peer.png"]
                for name, guide in guides(scene, match.to_key.origins(SQUARE), match.step.carry(last)).items():
                    flags += ["-guide", sources[name], saved(f"{name}-{number}", guide), "-weight", WEIGHTS[name]]
                jobs.append(flags)
            last = follower.paint(scene, match)
    return jobs


def cut_clip(path: Path, source: Path, size: tuple[int, int], count: int) -> None:
    """The first `count` frames, cropped about their middle."""
    import numpy as np
    from PIL import Image, ImageOps

    from portrait_style.images import Picture
    from portrait_style.video.opening import open_clip, open_writer

    clip = open_clip(source)
    with open_writer(path, clip) as writer:
        for frame in itertools.islice(clip.frames(), count):
            writer.write(Picture(np.array(ImageOps.fit(Image.fromarray(frame.picture.rgb), size))), frame)


def _paint(clip: Path, style: Path | str, engine: str, output: Path, warm_up: Path) -> tuple[Timing, int]:
    ps.stylize(warm_up, style, engine)
    outcomes = []
    timing = timed(lambda: outcomes.append(ps.stylize_video(clip, style, output, engine=engine, overwrite=True)))
    return timing, outcomes[0].frames
