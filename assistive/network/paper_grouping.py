"""How the two papers turn their networks' outputs into instances."""

import cv2
import numpy as np

from assistive.network.grouping import Instance
from assistive.network.model import Arrays

MAX_INSTANCES = 200

# The double encoder's δ_cen, δ_emb and θ.
MIN_CENTRE_SCORE, SAME_BLOB_DISTANCE, MEMBER_DISTANCE = 0.5, 0.5, 0.5

# Panoptic FPN's merge.
MIN_MASK_SCORE, MAX_HIDDEN_SHARE = 0.5, 0.5


def group_by_embeddings(heads: Arrays, is_thing: np.ndarray) -> tuple[np.ndarray, list[Instance]]:
    """Each blob of like centres keeps its best. A pixel joins the nearest centre of its class, if that is near."""
    class_ids, centre, embedding = heads["class_ids"], heads["centre"], heads["embedding"]
    numbers = np.zeros(class_ids.shape, np.uint8)
    instances: list[Instance] = []
    possible = is_thing[class_ids] & (centre >= MIN_CENTRE_SCORE)
    for class_id in np.unique(class_ids[possible]).tolist():
        cells = class_ids == class_id
        scores, vectors = centre[cells], embedding[cells]
        left = scores >= MIN_CENTRE_SCORE
        nearest, chosen = np.full(len(scores), MEMBER_DISTANCE), np.zeros(len(scores), np.uint8)
        while left.any() and len(instances) < MAX_INSTANCES:
            best = int(np.where(left, scores, 0).argmax())
            distance = np.linalg.norm(vectors - vectors[best], axis=1)
            instances.append(Instance(class_id, float(scores[best])))
            chosen[distance < nearest] = len(instances)
            nearest = np.minimum(nearest, distance)
            left &= distance >= SAME_BLOB_DISTANCE
        numbers[cells] = chosen
    return numbers, instances


def merge_masks(heads: Arrays, is_thing: np.ndarray) -> tuple[np.ndarray, list[Instance]]:
    """Lays Mask R-CNN's instances over the stuff, surest first. One that is mostly hidden is dropped.

    An instance's cells take its class, in `heads` too.
    """
    numbers = np.zeros(heads["class_ids"].shape, np.uint8)
    instances: list[Instance] = []
    for index in np.argsort(-heads["scores"], kind="stable")[:MAX_INSTANCES]:
        if heads["scores"][index] < MIN_MASK_SCORE:
            break
        mask = _pasted(heads["masks"][index], heads["boxes"][index], numbers.shape)
        shown = mask & (numbers == 0)
        if shown.sum() > (1 - MAX_HIDDEN_SHARE) * mask.sum():
            class_id = int(np.flatnonzero(is_thing)[heads["labels"][index]])
            instances.append(Instance(class_id, float(heads["scores"][index])))
            numbers[shown], heads["class_ids"][shown] = len(instances), class_id
            heads["shares"][shown] = np.arange(len(is_thing)) == class_id
    return numbers, instances


def _pasted(mask: np.ndarray, box: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A small mask stretched over its box, whose edges are fractions of the picture."""
    corner, far_corner = box.reshape(2, 2) * shape[::-1]
    cell = (far_corner - corner) / len(mask)
    placing = np.column_stack([np.diag(cell), corner + cell / 2 - 0.5])
    return cv2.warpAffine(mask, placing, shape[::-1]) > 0.5
