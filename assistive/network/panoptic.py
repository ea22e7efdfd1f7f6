"""Segments at a photo's full size, with smooth edges."""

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
    class_ids = cv2.resize(segments.shares, smooth_size).argmax(-1).astype(np.uint8)
    is_thing = segments.class_mask(segments.info.things)
    numbers, classes = segments.instance_numbers, [instance.class_id for instance in segments.instances]
    ids = np.zeros(class_ids.shape, np.uint16)
    if classes:
        closeness = [
            cv2.resize(cv2.blur(np.float32(numbers == n + 1), (3, 3)), smooth_size) for n in range(len(classes))
        ]
        ids[:] = (np.argmax(closeness, 0) + 1) * (np.max(closeness, 0) > 0.05) * is_thing[class_ids]
    for class_id in np.flatnonzero(~is_thing):
        classes.append(int(class_id))
        ids[class_ids == class_id] = len(classes)

    present = np.flatnonzero(np.bincount(ids.ravel())[1:]) + 1
    renumber = np.zeros(len(classes) + 1, np.uint16)
    renumber[present] = np.arange(1, len(present) + 1)
    class_ids, ids = (cv2.resize(x, size, interpolation=cv2.INTER_NEAREST_EXACT) for x in (class_ids, renumber[ids]))
    return Panoptic(class_ids, ids, [classes[number - 1] for number in present])
