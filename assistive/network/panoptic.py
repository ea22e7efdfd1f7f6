"""Segments at a photo's full size, with smooth edges."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from assistive.network.segmenter import Segments

MAX_SMOOTH_SIDE_PX = 1024


@dataclass(frozen=True)
class Panoptic:
    class_ids: np.ndarray  # (H, W): every pixel's likeliest class
    segment_ids: np.ndarray  # (H, W): 0 for void, else 1 + an index into `segment_classes`
    segment_classes: list[int]


def full_size(segments: Segments, size: tuple[int, int]) -> Panoptic:
    """Stuff gets one segment a class, and each thing its own. Thing pixels of no instance are void."""
    shrink = min(MAX_SMOOTH_SIDE_PX / max(size), 1)
    smooth_size = (max(round(size[0] * shrink), 1), max(round(size[1] * shrink), 1))
    winners = np.unique(segments.class_ids)
    class_ids = winners[_likeliest((segments.shares[..., winner] for winner in winners), smooth_size)[0]]
    class_ids = class_ids.astype(np.uint8)
    is_thing = segments.class_mask(segments.info.things)
    numbers, classes = segments.instance_numbers, [instance.class_id for instance in segments.instances]
    ids = np.zeros(class_ids.shape, np.uint16)
    if classes:
        blurred = (cv2.blur(np.float32(numbers == number + 1), (3, 3)) for number in range(len(classes)))
        nearest, closeness = _likeliest(blurred, smooth_size)
        ids[:] = (nearest + 1) * (closeness > 0.3) * is_thing[class_ids]
    for class_id in winners[~is_thing[winners]]:
        classes.append(int(class_id))
        ids[class_ids == class_id] = len(classes)

    present = np.flatnonzero(np.bincount(ids.ravel())[1:]) + 1
    renumber = np.zeros(len(classes) + 1, np.uint16)
    renumber[present] = np.arange(1, len(present) + 1)
    class_ids, ids = (cv2.resize(x, size, interpolation=cv2.INTER_NEAREST_EXACT) for x in (class_ids, renumber[ids]))
    return Panoptic(class_ids, ids, [classes[number - 1] for number in present])


def _likeliest(planes: Iterable[np.ndarray], size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """At `size`, which plane is highest at each pixel, and how high."""
    best, highest = np.zeros(size[::-1], np.uint16), np.full(size[::-1], -1, np.float32)
    for index, plane in enumerate(planes):
        enlarged = cv2.resize(plane, size)
        best[enlarged > highest] = index
        np.maximum(highest, enlarged, out=highest)
    return best, highest
