"""Simulated close views of asphalt, crosswalks and paving.

In the labelled photos, road is far away and soft. Without sharp, near examples of it, the network
learns that any sharp, near ground is sidewalk.
"""

import cv2
import numpy as np

from assistive.classes import CLASSES
from assistive.simulation.sensor import smooth_noise
from assistive_models.data.example import FIRST, Example, certain_target
from assistive_models.data.views import UNIT_SQUARE, render_view

SIDE = 640
SHAPE = (SIDE, SIDE)
PHOTO_SIZE = (400, 300)
WHITE, YELLOW = (225, 225, 220), (215, 180, 60)
PAVER_COLOURS = ((150, 148, 142), (180, 172, 160), (150, 100, 85), (120, 122, 125), (165, 140, 120), (110, 130, 115))


def paving_example(rng: np.random.Generator) -> Example:
    colour, classes = _roadway(rng)
    kerb = rng.choice([0, SIDE, int(rng.integers(200, 440))], p=[0.35, 0.2, 0.45])
    if kerb:
        colour[:, :kerb], classes[:, :kerb] = _pavers(rng)[:, :kerb], CLASSES.index("sidewalk")
        if kerb < SIDE:
            stone = colour[:, kerb - rng.integers(14, 36) : kerb]
            stone[:] = rng.uniform(130, 200) + 6 * rng.standard_normal((*stone.shape[:2], 1))
            stone[:: rng.integers(70, 160)] *= 0.5
            colour[:, kerb : kerb + rng.integers(2, 12)] *= rng.uniform(0.4, 0.8)
    stains = sum(rng.uniform(0, 0.06) * smooth_noise(rng, SHAPE, cells) for cells in (4, 12, 50))
    picture = cv2.GaussianBlur((colour * np.expand_dims(1 + stains, -1)).clip(0, 255).astype(np.uint8), (3, 3), 0.6)

    near = rng.uniform(0.3, 0.75)
    turn = rng.choice([0, np.pi / 2, np.pi, -np.pi / 2]) + rng.normal(0, 0.3)
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    corners = np.array([[-1, -1], [1, -1], [near, 1], [-near, 1]]) @ rotation * rng.uniform(150, 225) + SIDE / 2
    view = cv2.getPerspectiveTransform(UNIT_SQUARE, corners.astype(np.float32))
    return Example(
        render_view(picture, view, PHOTO_SIZE, smooth=True),
        certain_target(render_view(classes, view, PHOTO_SIZE, smooth=False)),
    )


def refloored(rgb: np.ndarray, target: np.ndarray, paving: Example, rng: np.random.Generator) -> np.ndarray:
    """Gives a room a grey or tiled floor, so that the room, and not the floor's look, says "indoors"."""
    floor = cv2.blur((target[..., FIRST] == CLASSES.index("floor")).astype(np.float32), (3, 3))
    if not floor.any():
        return rgb
    texture = cv2.resize(paving.rgb, rgb.shape[1::-1])
    plain = rng.uniform(70, 190) * rng.normal(1, 0.03, 3)
    light = cv2.blur(rgb[..., 1], (5, 5)).astype(np.float32) + 20
    shading = (light / np.average(light, weights=floor)) ** rng.uniform(0.1, 0.8)
    laid = (plain + rng.choice([0, 0.15, 0.5]) * (texture - texture.mean((0, 1)))) * shading[..., None]
    return cv2.blendLinear(laid.clip(0, 255).astype(np.uint8), rgb, floor, 1 - floor)


def _roadway(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    grit = rng.uniform(0.02, 0.16) * smooth_noise(rng, SHAPE, int(rng.integers(250, SIDE)))
    colour = (rng.uniform(55, 160) * rng.normal(1, 0.025, 3) * (1 + grit[..., None])).astype(np.float32)
    classes = np.full(SHAPE, CLASSES.index("road"), np.uint8)
    for _ in range(rng.poisson(1)):
        crack = rng.uniform(0, SIDE, 2) + np.cumsum(rng.normal(rng.normal(0, 4, 2), 5, (60, 2)), 0)
        cv2.polylines(colour, [crack.astype(np.int32)], False, (colour[0, 0] * 0.55).tolist(), int(rng.integers(1, 3)))
    paint = np.zeros(SHAPE, bool)
    crosswalk = rng.random() < 0.2
    if crosswalk:
        period, top, bottom = rng.integers(70, 150), rng.integers(0, 250), rng.integers(420, SIDE)
        paint[top:bottom] = np.arange(SIDE) % period < period / 2
        classes[top:bottom] = CLASSES.index("crosswalk")
    for _ in range(0 if crosswalk else rng.poisson(0.8)):
        left = rng.integers(120, 520)
        paint[rng.choice([0, int(rng.integers(400))]) :, left : left + rng.integers(8, 22)] = True
    paint &= smooth_noise(rng, SHAPE, 200) + smooth_noise(rng, SHAPE, 8) < rng.uniform(1, 4)
    colour[paint] = 0.2 * colour[paint] + 0.8 * np.array(WHITE if crosswalk or rng.random() < 0.6 else YELLOW)
    return colour, classes


def _pavers(rng: np.random.Generator) -> np.ndarray:
    tall = int(np.exp(rng.uniform(np.log(12), np.log(150))))
    wide = tall * int(rng.integers(1, 3))
    y, x = np.indices(SHAPE)
    x = x + (y // tall % 2) * rng.choice([0, wide // 2])
    if tall < 40 and rng.random() < 0.3:  # Interlocking blocks have zigzag joints.
        x, y = x + np.abs(y % 12 - 6) // 2, y + np.abs(x % 12 - 6) // 2
    palette = np.array(PAVER_COLOURS)[rng.integers(len(PAVER_COLOURS), size=2)] * rng.uniform(0.75, 1.2)
    tiles = palette[(rng.random((70, 70)) < rng.choice([0, 0, 0.3])).astype(int)]
    tiles = tiles * rng.normal(1, rng.uniform(0.02, 0.1), (70, 70, 1))
    colour = tiles[y // tall, x // wide].astype(np.float32)
    if rng.random() < 0.25:  # A tactile strip.
        left = rng.integers(120, 420)
        strip = np.s_[:, left : left + rng.integers(40, 80)]
        ribs = 1 - 0.2 * (x[strip] % 12 < 4)
        colour[strip] = np.array(YELLOW) * rng.uniform(0.7, 1.1) * ribs[..., None]
    joint = rng.integers(1, 4)
    colour[(y % tall < joint) | (x % wide < joint)] *= rng.uniform(0.45, 0.85)
    return colour * (1 + rng.uniform(0.01, 0.08) * smooth_noise(rng, SHAPE, 400))[..., None]
