"""A seeded walk through a scenario: the wearer's gait, the camera's mount, and the truth of each frame."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from assistive.frame import Camera, Frame, Lens, Picture
from assistive.geometry.pose import Pose, bearing_deg
from assistive.geometry.sighting import Kind
from assistive.simulation.scenarios import SCENARIOS, Scenario
from assistive.simulation.sensor import Sensor
from assistive.simulation.world import Box, View, render, rotation

IN_VIEW_AT_M = 3.0
SLOWING_S = 0.6


@dataclass(frozen=True)
class Walker:
    camera_height_m: float = 1.4
    pitch_deg: float = 14.0
    roll_deg: float = 0.0
    field_of_view_deg: float = 87.0
    fps: int = 30
    speed_m_s: float = 1.3
    sway: float = 1.0
    cane: bool = False
    dog: bool = False
    stop_s: tuple[float, float] | None = None  # Stands still between these times.
    turn_deg: float = 0.0  # Starts this far off the path's direction, and turns onto it.
    sensor: Sensor = field(default_factory=Sensor)

    @staticmethod
    def random(rng: np.random.Generator, *, must_see_overhead: bool = False) -> "Walker":
        height_m = rng.uniform(1.1, 1.75) if must_see_overhead or rng.random() < 0.8 else rng.uniform(0.6, 1.1)
        field_of_view_deg = rng.choice([87.0, 87.0, 87.0, 70.0])
        half_view_deg = math.degrees(math.atan(math.tan(math.radians(field_of_view_deg / 2)) * 480 / 848))
        must_see_m = 2.0 if must_see_overhead else 1.15  # Nothing can warn of what is above the picture.
        steepest_deg = half_view_deg - 2 - math.degrees(math.atan((must_see_m - height_m) / IN_VIEW_AT_M))
        flattest_deg = math.degrees(math.atan(height_m / 2.0)) - half_view_deg  # Sees the ground from 2 m.
        low_deg, high_deg = (
            (steepest_deg - 4, steepest_deg) if must_see_overhead else (max(flattest_deg, 3), min(steepest_deg, 30))
        )
        stop_at_s = rng.uniform(0.8, 3.2)
        return Walker(
            height_m, rng.uniform(low_deg, high_deg), rng.uniform(-4, 4), field_of_view_deg,
            int(rng.choice([15, 30, 30])), rng.uniform(1.1, 1.5), rng.uniform(0.5, 1.3),
            cane=(aid := rng.random()) < 0.35, dog=aid > 0.8,
            stop_s=(stop_at_s, stop_at_s + rng.uniform(1.5, 3)) if rng.random() < 0.2 else None,
            turn_deg=rng.choice([-35, 35]) if rng.random() < 0.15 else 0.0,
            sensor=Sensor(rng.uniform(0.06, 0.14), rng.uniform(0, 0.08), 0.02, rng.uniform(8, 15)),
        )  # fmt: skip

    def pace(self, t_s: float) -> float:
        """From 0 when standing to 1 at full speed. A turn is made on the spot, in the first second."""
        pace = min(max((t_s - 1) / SLOWING_S, 0), 1) if self.turn_deg else 1.0
        if self.stop_s:
            pace = min(pace, max((self.stop_s[0] - t_s) / SLOWING_S, (t_s - self.stop_s[1]) / SLOWING_S, 0))
        return pace


@dataclass(frozen=True)
class Truth:
    """The hazard's kind and place, whether or not it is in range yet."""

    kind: Kind | None
    distance_m: float
    bearing_deg: float
    speed_m_s: float
    pose: Pose
    on_course: bool  # False while the wearer is still turning onto the path.


@dataclass(frozen=True)
class Moment:
    frame: Frame
    view: View
    truth: Truth


@dataclass(frozen=True)
class Walk:
    scenario: Scenario
    at_m: float
    walker: Walker
    seed: int
    size: tuple[int, int] = (848, 480)
    longest_s: float = 12.0

    @property
    def camera(self) -> Camera:
        width, height = self.size
        focal = width / 2 / math.tan(math.radians(self.walker.field_of_view_deg / 2))
        lens = Lens(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)
        return Camera(lens, lens, period_s=1 / self.walker.fps)

    def moments(self, *, colour: bool) -> Iterator[Moment]:
        """Ends just short of the hazard, or after `longest_s`."""
        walker, scenario, camera = self.walker, self.scenario, self.camera
        rng = np.random.default_rng(self.seed)
        walked_m, phases = 0.0, rng.uniform(0, 2 * np.pi, 3)
        for index in range(round(self.longest_s * walker.fps)):
            t_s, pace = index / walker.fps, walker.pace(index / walker.fps)
            moved_m = [walked_m if math.isnan(speed) else speed * t_s for _, speed in scenario.movers]
            distance_m = self.at_m + scenario.nearest_offset_m - walked_m + (moved_m[0] if moved_m else 0)
            if scenario.kind and distance_m < 0.3:
                return
            stride = 2 * np.pi * walked_m / 1.4 + phases[0]
            sway = walker.sway * pace
            heading = math.radians(walker.turn_deg) * max(1 - t_s, 0)
            pose = Pose.from_angles(
                walker.camera_height_m + 0.02 * sway * math.sin(2 * stride),
                walker.pitch_deg + 1.5 * sway * math.sin(2 * stride + phases[1]),
                walker.roll_deg + 1.5 * sway * math.sin(stride + phases[2]),
            )
            feet_m = np.array([0, walked_m, scenario.ground_height_m(walked_m)])
            boxes = [
                *scenario.boxes,
                *(
                    box.placed(np.eye(3), np.array([0, y_m, 0]))
                    for (box, _), y_m in zip(scenario.movers, moved_m, strict=True)
                ),
                *(box.placed(rotation(heading), feet_m) for box in _aids(walker, stride)),
            ]
            position_m = feet_m + np.array([0.02 * sway * math.sin(stride), 0, pose.height_m])
            axes = rotation(heading + math.radians(2) * sway * math.cos(stride)) @ pose.axes
            view = render(boxes, camera.depth, position_m, axes)
            depth = Picture(t_s, walker.sensor.measure(view.depth_m, camera.depth.fx, rng))
            frame = Frame(t_s, camera, Picture(t_s, view.rgb()) if colour else None, depth)
            bearing = bearing_deg(scenario.hazard_right_m, distance_m)
            yield Moment(
                frame, view, Truth(scenario.kind, distance_m, bearing, walker.speed_m_s * pace, pose, not heading)
            )
            walked_m += walker.speed_m_s * pace / walker.fps


def _aids(walker: Walker, stride: float) -> list[Box]:
    """A swinging cane with its hand, or a guide dog, in the wearer's own axes."""
    if walker.dog:
        lead_m = 0.04 * math.sin(stride)
        return [
            Box.spanning("dog", (-0.5, -0.25), (0.2 + lead_m, 0.95 + lead_m), (0.25, 0.58)),
            Box.spanning("dog", (-0.45, -0.3), (0.9 + lead_m, 1.15 + lead_m), (0.5, 0.7)),
        ]
    if not walker.cane:
        return []
    hand_m = np.array([0.05, 0.35, min(0.9, walker.camera_height_m - 0.15)])
    shaft = Box.spanning("other", (-0.009, 0.009), (0, 1.35), (-0.009, 0.009))
    axes = rotation(math.radians(22) * math.sin(stride), -math.asin(hand_m[2] / 1.36))
    return [shaft.placed(axes, hand_m), Box("person", hand_m, np.full(3, 0.045))]


def seeded_walk(name: str, seed: int, width_px: int = 848) -> Walk:
    rng = np.random.default_rng([seed, *name.encode()])
    at_m, size = rng.uniform(5, 6), (width_px, width_px * 480 // 848)
    return Walk(SCENARIOS[name](rng, at_m), at_m, Walker.random(rng, must_see_overhead=name == "overhead"), seed, size)
