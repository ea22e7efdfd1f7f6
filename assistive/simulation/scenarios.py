"""What a simulated walk meets. The wearer walks along x = 0, and meets it at y = `at_m`."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from assistive.geometry.sighting import Kind
from assistive.simulation.world import Box, rotation

WIDE, BEHIND_M, BEYOND_M, DEEP_M = (-15.0, 15.0), -15.0, 80.0, -6.0
FLAT = Box.spanning("sidewalk", WIDE, (BEHIND_M, BEYOND_M), (DEEP_M, 0))
Random = np.random.Generator


@dataclass(frozen=True)
class Scenario:
    """`kind` is None where nothing is in the way."""

    kind: Kind | None
    boxes: list[Box]
    hazard_right_m: float = 0.0
    nearest_offset_m: float = 0.0  # A slanted edge meets the corridor's side before its middle.
    movers: list[tuple[Box, float]] = field(default_factory=list)  # Each with its speed along the walk.
    ground_height_m: Callable[[float], float] = lambda y_m: 0.0


def _thing(label: str, right_m: float, at_m: float, size_m: tuple[float, float], z_m: tuple[float, float]) -> Box:
    return Box.spanning(label, (right_m - size_m[0] / 2, right_m + size_m[0] / 2), (at_m, at_m + size_m[1]), z_m)


def _person(right_m: float, at_m: float) -> list[Box]:
    return [
        _thing("person", right_m - 0.1, at_m, (0.15, 0.2), (0, 0.85)),
        _thing("person", right_m + 0.1, at_m, (0.15, 0.2), (0, 0.85)),
        _thing("person", right_m, at_m, (0.46, 0.25), (0.85, 1.5)),
        _thing("person", right_m, at_m + 0.03, (0.17, 0.2), (1.5, 1.74)),
    ]


def pole(rng: Random, at_m: float) -> Scenario:
    right_m, width_m = rng.uniform(-0.3, 0.3), rng.choice([0.05, 0.05, 0.12])
    return Scenario(
        "obstacle", [FLAT, _thing("pole", right_m, at_m, (width_m, width_m), (0, rng.uniform(0.8, 3)))], right_m
    )


def box(rng: Random, at_m: float) -> Scenario:
    right_m, size_m = rng.uniform(-0.25, 0.25), (rng.uniform(0.2, 0.6), rng.uniform(0.2, 0.5))
    return Scenario(
        "obstacle", [FLAT, _thing("other", right_m, at_m, size_m, (0, rng.choice([0.2, 0.2, 0.5])))], right_m
    )


def rail(rng: Random, at_m: float) -> Scenario:
    height_m = rng.uniform(0.8, 1.1)
    posts = [_thing("fence", side_m, at_m, (0.05, 0.05), (0, height_m)) for side_m in (-1.2, 1.2)]
    return Scenario("obstacle", [FLAT, _thing("fence", 0, at_m, (2.4, 0.05), (height_m, height_m + 0.05)), *posts])


def wall(rng: Random, at_m: float) -> Scenario:
    return Scenario("obstacle", [FLAT, _thing("wall", 0, at_m, (8, 0.3), (0, rng.uniform(1, 3)))])


def standing_person(rng: Random, at_m: float) -> Scenario:
    right_m = rng.uniform(-0.3, 0.3)
    return Scenario("obstacle", [FLAT, *_person(right_m, at_m)], right_m)


def overhead(rng: Random, at_m: float) -> Scenario:
    underside_m, tall_m = rng.uniform(1.42, 1.85), rng.uniform(0.08, 0.5)
    label, right_m, width_m = ("vegetation", 0.5, 1.8) if rng.random() < 0.5 else ("other", rng.uniform(-0.2, 0.2), 0.6)
    hanging = _thing(label, right_m, at_m, (width_m, rng.uniform(0.05, 0.3)), (underside_m, underside_m + tall_m))
    return Scenario("overhead", [FLAT, hanging, _thing("pole", 1.4, at_m, (0.2, 0.2), (0, 3))], right_m * (width_m < 1))


def _levels(rng: Random, at_m: float, kind: Kind, rise_m: float, count: int, label: str) -> Scenario:
    """`count` steps of `rise_m`, crossing the path at a slight slant."""
    tread_m, slant = rng.uniform(0.26, 0.32), np.radians(rng.uniform(-15, 15))
    boxes = [Box.spanning("sidewalk", WIDE, (BEHIND_M - at_m, 0), (DEEP_M, 0))]
    for step in range(count):
        end_m = (step + 1) * tread_m if step < count - 1 else BEYOND_M
        boxes.append(Box.spanning(label, WIDE, (step * tread_m, end_m), (DEEP_M, (step + 1) * rise_m)))
    placed = [box.placed(rotation(slant), np.array([0, at_m, 0])) for box in boxes]
    return Scenario(
        kind, placed, nearest_offset_m=-0.4 * abs(np.tan(slant)),
        ground_height_m=lambda y_m: rise_m * float(np.clip((y_m - at_m) / tread_m, 0, count)),
    )  # fmt: skip


def kerb_down(rng: Random, at_m: float) -> Scenario:
    return _levels(rng, at_m, "drop", -0.12, 1, "road")


def kerb_up(rng: Random, at_m: float) -> Scenario:
    return _levels(rng, at_m, "step_up", 0.12, 1, "sidewalk")


def stairs_down(rng: Random, at_m: float) -> Scenario:
    return _levels(rng, at_m, "drop", -rng.uniform(0.15, 0.19), int(rng.integers(3, 13)), "sidewalk")


def stairs_up(rng: Random, at_m: float) -> Scenario:
    return _levels(rng, at_m, "step_up", rng.uniform(0.15, 0.19), int(rng.integers(3, 13)), "sidewalk")


def platform_edge(rng: Random, at_m: float) -> Scenario:
    """Tracks below and a platform beyond, or a fall too deep to measure."""
    if rng.random() < 0.3:
        return Scenario("drop", [Box.spanning("sidewalk", WIDE, (BEHIND_M, at_m), (DEEP_M, 0))])
    edge = _levels(rng, at_m, "drop", -rng.uniform(0.6, 1.3), 1, "road")
    edge.boxes.append(Box.spanning("sidewalk", WIDE, (at_m + rng.uniform(3.5, 8), BEYOND_M), (DEEP_M, 0)))
    return edge


def oncoming_vehicle(rng: Random, at_m: float) -> Scenario:
    speed_m_s, right_m = rng.uniform(3.5, 6), rng.uniform(-0.4, 0.4)
    car = _thing("car", right_m, at_m + 10, (1.7, 4), (0.2, 1.45))
    return Scenario("vehicle", [FLAT], nearest_offset_m=10, movers=[(car, -speed_m_s)])


def open_ground(rng: Random, at_m: float) -> Scenario:
    return Scenario(None, [FLAT])


def things_beside(rng: Random, at_m: float) -> Scenario:
    """A kerb along one side, a wall along the other, and poles, bins and people between."""
    side = rng.choice([-1, 1])
    kerb_m, wall_m = side * rng.uniform(0.8, 1.5), -side * rng.uniform(0.7, 1.5)
    boxes = [
        Box.spanning("sidewalk", (-side * 15, kerb_m), (BEHIND_M, BEYOND_M), (DEEP_M, 0)),
        Box.spanning("road", WIDE, (BEHIND_M, BEYOND_M), (DEEP_M, -0.12)),
        Box.spanning("building", (wall_m, wall_m - side), (BEHIND_M, BEYOND_M), (0, 6)),
    ]
    for y_m in np.arange(at_m, 30, 4.0):
        width_m, height_m = [(0.08, 3), (0.45, 0.9), (0.45, 1.7)][rng.integers(3)]
        right_m = side * (rng.uniform(0.62, 0.9) + width_m / 2)
        boxes.append(_thing("pole" if width_m < 0.1 else "other", right_m, y_m, (width_m, width_m), (0, height_m)))
    return Scenario(None, boxes)


def doorway(rng: Random, at_m: float) -> Scenario:
    half_m, lintel_m = rng.uniform(0.5, 0.7), rng.uniform(2.1, 2.3)
    sides = [_thing("wall", side * (half_m + 2), at_m, (4, 0.2), (0, 3)) for side in (-1, 1)]
    return Scenario(None, [FLAT, *sides, _thing("wall", 0, at_m, (2, 0.2), (lintel_m, 3))])


def high_beam(rng: Random, at_m: float) -> Scenario:
    underside_m = rng.uniform(2.15, 2.6)
    return Scenario(None, [FLAT, _thing("wall", 0, at_m, (6, 0.4), (underside_m, underside_m + 0.3))])


def ramp(rng: Random, at_m: float) -> Scenario:
    slope, length_m = rng.choice([-1, 1]) * rng.uniform(1 / 20, 1 / 10), rng.uniform(3, 8)
    incline = Box.spanning("sidewalk", WIDE, (0, length_m * np.hypot(1, slope)), (-1, 0))
    boxes = [
        Box.spanning("sidewalk", WIDE, (BEHIND_M, at_m), (DEEP_M, 0)),
        incline.placed(rotation(tilt=np.arctan(slope)), np.array([0, at_m, 0])),
        Box.spanning("sidewalk", WIDE, (at_m + length_m, BEYOND_M), (DEEP_M, slope * length_m)),
    ]
    return Scenario(None, boxes, ground_height_m=lambda y_m: slope * float(np.clip(y_m - at_m, 0, length_m)))


def person_ahead(rng: Random, at_m: float) -> Scenario:
    """A speed of NaN is the wearer's own."""
    return Scenario(
        None, [FLAT], movers=[(part, np.nan) for part in _person(rng.uniform(-0.2, 0.2), rng.uniform(1, 3))]
    )


HAZARDS = (pole, box, rail, wall, standing_person, overhead, kerb_down, kerb_up, stairs_down, stairs_up,
           platform_edge, oncoming_vehicle)  # fmt: skip
CLEAR = (open_ground, things_beside, doorway, high_beam, ramp, person_ahead)
SCENARIOS = {make.__name__: make for make in HAZARDS + CLEAR}
