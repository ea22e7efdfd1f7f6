"""The one step: a frame in, the scene and its cues out. It does no I/O and has no clock.

Live, its two halves run in separate processes, so that the announcer outlives a crash of perception.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from assistive.cues.announcer import Announcer
from assistive.cues.cue import Cue
from assistive.frame import Frame
from assistive.health import HealthMonitor
from assistive.network.segmenter import Segments
from assistive.scene.perception import Perception
from assistive.scene.scene import Scene
from assistive.settings import Body, Settings
from assistive.voice.bank import Voice

# Given the usable streams of a frame, gives the newest segments that there are.
Network = Callable[[Frame], Segments | None]


@dataclass(frozen=True)
class Step:
    frame: Frame  # Only the streams that were used.
    segments: Segments | None
    scene: Scene
    cues: tuple[Cue, ...] = ()


class Perceiver:
    def __init__(self, body: Body, network: Network | None) -> None:
        self._network, self._beside = network, ThreadPoolExecutor(1)
        self._health, self._perception = HealthMonitor(), Perception(body)

    def perceive(self, frame: Frame) -> Step:
        health = self._health.judge(frame)
        if self._network is None or health.mode == "none":
            return Step(health.frame, None, self._perception.scene(health, lambda: None))
        segments = self._beside.submit(self._network, health.frame)
        scene = self._perception.scene(health, segments.result)
        return Step(health.frame, segments.result(), scene)


class Guide:
    def __init__(self, settings: Settings, voice: Voice, network: Network | None) -> None:
        self._perceiver, self._announcer = Perceiver(settings.body, network), Announcer(settings, voice)

    def step(self, frame: Frame) -> Step:
        step = self._perceiver.perceive(frame)
        return replace(step, cues=tuple(self._announcer.announce(step.scene)))
