"""The demo: a simulated walk under a branch, past a post, and up to a kerb."""

from dataclasses import replace

from assistive.simulation.scenarios import BEHIND_M, BEYOND_M, DEEP_M, WIDE, Scenario
from assistive.simulation.walk import Walk, Walker
from assistive.simulation.world import Box

KERB_M = 15.5


def demo_walk() -> Walk:
    boxes = [
        Box.spanning("sidewalk", WIDE, (BEHIND_M, KERB_M), (DEEP_M, 0)),
        Box.spanning("road", WIDE, (KERB_M, BEYOND_M), (DEEP_M, -0.14)),
        Box.spanning("building", (-9, -1.8), (BEHIND_M, KERB_M - 2.5), (0, 7)),
        Box.spanning("building", WIDE, (KERB_M + 10, KERB_M + 15), (-0.14, 7)),
        Box.spanning("pole", (1.2, 1.45), (6, 6.25), (0, 3)),
        Box.spanning("vegetation", (-0.3, 1.3), (6, 6.2), (1.6, 1.8)),
        Box.spanning("vegetation", (0.3, 2.4), (5.2, 7.2), (2.5, 4.2)),
        Box.spanning("pole", (-0.39, -0.29), (10.8, 10.9), (0, 1.1)),
    ]
    walker = replace(Walker(), pitch_deg=17, fps=15, stop_s=(11.5, 99))
    return Walk(Scenario("drop", boxes), KERB_M, walker, seed=0, size=(640, 362), longest_s=14)
