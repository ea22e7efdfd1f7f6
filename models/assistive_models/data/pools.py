"""Each set's examples, read when they are first drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby

import numpy as np

from assistive_models.data.depth import real_depth_m
from assistive_models.data.example import VOID, Example, certain_target
from assistive_models.data.photos import UNKNOWN_INSTANCE, Photo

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
    return Example(rgb, certain_target(classes, instances.astype(np.uint8)), None, real_depth_m(photo, rgb.shape))


def photo_pools(photos: list[Photo], read: Callable[[Photo], Example], input_size: tuple[int, int]) -> list[Pool]:
    area_px = LARGEST_OVER_INPUT * input_size[0] * input_size[1]
    # Past the size of memory, a cache would seldom be hit.
    fits = len(photos) * area_px / LARGEST_OVER_INPUT < CACHED_PX

    @lru_cache(None if fits else 0)
    def example(number: int) -> Example:
        return read(photos[number]).within(area_px)

    pools = []
    for _, group in groupby(range(len(photos)), lambda number: photos[number].set_name):
        numbers = list(group)
        about = photos[numbers[0]].about
        pools.append(Pool([partial(example, number) for number in numbers], about.share, about.downward_share))
    return pools


def draw(pools: list[Pool], rng: np.random.Generator) -> tuple[Pool, Example]:
    shares = np.array([pool.share for pool in pools])
    pool = pools[rng.choice(len(pools), p=shares / shares.sum())]
    return pool, pool.examples[int(rng.integers(len(pool.examples)))]()
