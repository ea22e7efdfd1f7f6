"""Each set's examples, held in memory if they fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np

from assistive_models.data.depth import real_depth_m
from assistive_models.data.example import VOID, Example, certain_target
from assistive_models.data.photos import UNKNOWN_INSTANCE, Photo
from assistive_models.hardware import on_every_core

CACHED_PX = 800_000_000  # About 6 GB.
LARGEST_OVER_INPUT = 2.0  # In area.


@dataclass(frozen=True)
class Pool:
    examples: Sequence[Callable[[], Example]]
    share: float
    downward_share: float = 0


def labelled_example(photo: Photo) -> Example:
    """From the public label alone. A pixel is void unless its label expects just one class."""
    rgb = photo.rgb()
    labels, instances = photo.labels(rgb.shape)
    expected = photo.weight_table == 1
    classes = np.where(expected.sum(1) == 1, expected.argmax(1), VOID).astype(np.uint8)[labels]
    is_thing = classes >= len(photo.classes.stuff)
    instances = np.where(is_thing & ((instances == 0) | (classes == VOID)), UNKNOWN_INSTANCE, instances * is_thing)
    return Example(rgb, certain_target(classes, instances.astype(np.uint8)), real_depth_m(photo, rgb.shape))


def photo_pools(photos: list[Photo], read: Callable[[Photo], Example], input_size: tuple[int, int]) -> list[Pool]:
    area_px = LARGEST_OVER_INPUT * input_size[0] * input_size[1]

    def example(number: int) -> Example:
        return read(photos[number]).within(area_px)

    # Read before the loaders are forked, the examples are held once for all of them.
    fits = len(photos) * area_px / LARGEST_OVER_INPUT < CACHED_PX
    held = on_every_core(example, range(len(photos)), "reading photos") if fits else None
    pools = []
    for _, group in groupby(range(len(photos)), lambda number: photos[number].set_name):
        numbers = list(group)
        about = photos[numbers[0]].about
        examples = [partial(held.__getitem__ if held else example, number) for number in numbers]
        pools.append(Pool(examples, about.share, about.downward_share))
    return pools


def draw(pools: list[Pool], rng: np.random.Generator) -> tuple[Pool, Example]:
    shares = np.array([pool.share for pool in pools])
    pool = pools[rng.choice(len(pools), p=shares / shares.sum())]
    return pool, pool.examples[int(rng.integers(len(pool.examples)))]()
