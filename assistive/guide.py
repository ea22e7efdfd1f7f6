"""The one step: a frame in, the scene and its cues out. It does no I/O and has no clock."""

from collections.abc import Callable
from dataclasses import dataclass

from assistive.cues.announcer import Announcer
from assistive.cues.cue import Cue
from assistive.frame import Frame
from assistive.health import HealthMonitor
from assistive.network.segmenter import Segments
from assistive.scene.perception import Perception
from assistive.scene.scene import Scene
from assistive.settings import Settings
from assistive.voice.bank import Voice

# Given the usable streams of a frame, gives the newest segments that there are.
Network = Callable[[Frame], Segments | None]


@dataclass(frozen=True)
class Step:
    frame: Frame  # Only the streams that were used.
    segments: Segments | None
    scene: Scene
    cues: list[Cue]


class Guide:
    def __init__(self, settings: Settings, voice: Voice, network: Network | None) -> None:
        self._network = network
        self._health, self._perception = HealthMonitor(), Perception(settings.body)
        self.announcer = Announcer(settings, voice)

    def step(self, frame: Frame) -> Step:
        health = self._health.judge(frame)
        segments = self._network(health.frame) if self._network and health.mode != "none" else None
        scene = self._perception.scene(health, segments)
        return Step(health.frame, segments, scene, self.announcer.announce(scene))
