"""Paints one shot from its keys: backwards to the key before, then forwards from that one, merging the two."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.ahead import ahead
from portrait_style.images import Picture
from portrait_style.motion import Motion
from portrait_style.result import Trace
from portrait_style.settings import Settings
from portrait_style.threads import Workers
from portrait_style.video.fades import Fade
from portrait_style.video.footage import VideoFrame
from portrait_style.video.propagation.correspondence import Correspondence, Match
from portrait_style.video.propagation.follower import Follower
from portrait_style.video.propagation.keys import Keys, over
from portrait_style.video.propagation.merging import Merger
from portrait_style.video.propagation.scene import Scene
from portrait_style.video.propagation.spool import Spool
from portrait_style.video.tracking import Tracker

FRAMES_AHEAD = 3


class Painted(NamedTuple):
    layer: np.ndarray
    to_key: Motion


class Step(NamedTuple):
    """A frame on its way."""

    number: int
    frame: VideoFrame
    fade: Fade
    scene: Scene | None = None  # With its faces, once they were looked for.
    backwards: Painted | None = None  # By the next key.

    @property
    def unfaded(self) -> Picture:
        return self.fade.undone(self.frame.picture)


class ShotPainter:
    """`advance` is called whenever a key has painted a frame. Spooled frames go to `folder`."""

    def __init__(self, keys: Keys, folder: Path, workers: Workers, advance: Callable[[], None]) -> None:
        self._keys, self._folder, self._workers, self._advance = keys, folder, workers, advance
        # Tracking, flow and merging each run beside the painting.
        self._helpers = min(workers.count - 1, 1)
        self.trace = Trace()
        self.most_faces = 0

    def paint(
        self, shot: range, frames: Iterable[tuple[VideoFrame, Fade]]
    ) -> Generator[tuple[VideoFrame, np.ndarray], None, None]:
        """Each frame with its new pixels, in order."""
        steps = (Step(number, frame, fade) for number, (frame, fade) in enumerate(frames, shot.start))
        with ExitStack() as stack:
            waiting, reached = (stack.enter_context(closing(Spool[Step](self._folder))) for _ in range(2))
            earlier, start = None, shot.start
            for number in self._keys.within(shot):
                for step in itertools.islice(steps, number - start):
                    waiting.push(step)
                key = next(steps)
                for step, painted in self._spread(key, waiting.drain()):
                    reached.push(step._replace(backwards=painted))
                if earlier is None:
                    yield from (_finished(step, step.backwards) for step in reached.drain())
                else:
                    yield from self._between(earlier, key, reached.drain())
                self._advance()
                yield key.frame, over(self._layer(key), key.frame.picture.rgb)
                earlier, start = key, number + 1
            assert earlier is not None
            yield from itertools.starmap(_finished, self._spread(earlier, steps))

    def _layer(self, key: Step) -> np.ndarray:
        return self._keys.layer(key.number, key.frame.picture.rgb.shape[1::-1])

    def _spread(self, key: Step, steps: Iterator[Step]) -> Iterator[tuple[Step, Painted]]:
        if (first := next(steps, None)) is None:
            return
        tracker = Tracker(Settings(threads=max(self._workers.count // 2, 1)))
        with self.trace.stage("faces"):
            sighting = tracker.see(key.unfaded)
            scene = Scene.of(sighting) if sighting.portrait.faces else Scene(sighting.portrait.rgb)
        self.most_faces = max(self.most_faces, len(scene.faces))
        correspondence = Correspondence(scene)
        follower = Follower(key.fade.inverse.applied_to(self._layer(key)), scene, self._workers)

        def observe(step: Step) -> tuple[Step, Scene]:
            if not scene.faces:
                return step, Scene(step.unfaded.rgb)
            with self.trace.stage("faces"):
                seen = step.scene or Scene.of(tracker.see(step.unfaded))
            return step._replace(scene=seen), seen

        def follow(observed: tuple[Step, Scene]) -> tuple[Step, Scene, Match]:
            with self.trace.stage("flow"):
                return *observed, correspondence.follow(observed[1])

        with (
            closing(ahead(observe, itertools.chain([first], steps), self._helpers, FRAMES_AHEAD)) as observed,
            closing(ahead(follow, observed, self._helpers, FRAMES_AHEAD)) as followed,
        ):
            for step, seen, match in followed:
                with self.trace.stage("synthesis"):
                    layer = follower.paint(seen, match)
                self._advance()
                yield step, Painted(layer, match.to_key)

    def _between(self, early: Step, late: Step, steps: Iterator[Step]) -> Iterator[tuple[VideoFrame, np.ndarray]]:
        merger = Merger()

        def merge(reached: tuple[Step, Painted]) -> tuple[VideoFrame, np.ndarray]:
            step, forwards = reached
            assert step.backwards is not None
            with self.trace.stage("merging"):
                way = (step.number - early.number) / (late.number - early.number)
                first, second = (_finished(step, painted)[1] for painted in (forwards, step.backwards))
                filmed = step.frame.picture.rgb
                merged = merger.merge(filmed, first, second, forwards.to_key, step.backwards.to_key, way)
                if forwards.layer.shape[2] == step.backwards.layer.shape[2] == 4:
                    is_painted = cv2.max(forwards.layer[..., 3], step.backwards.layer[..., 3])
                    merged = cv2.copyTo(merged, is_painted, filmed.copy())
            return step.frame, merged

        with closing(ahead(merge, self._spread(early, steps), self._helpers, FRAMES_AHEAD)) as merged:
            yield from merged


def _finished(step: Step, painted: Painted | None) -> tuple[VideoFrame, np.ndarray]:
    assert painted is not None
    return step.frame, over(step.fade.applied_to(painted.layer), step.frame.picture.rgb)
