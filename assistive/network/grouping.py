"""Bottom-up grouping of thing pixels into instances.

A pixel's embedding is the box of the instance that it belongs to. Centres with like embeddings are one
instance, and every pixel joins the centre whose embedding is most like its own.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from assistive.network.model import Arrays

MIN_CENTRE_SCORE = 0.42
SAME_INSTANCE_OVERLAP = 0.5
STACKED_OVERLAP = 0.5
MIN_MEMBER_OVERLAP = 0.4
OTHER_CLASS_OVERLAP_SHARE = 0.5  # A rider and a bicycle have like boxes, and are two things.
MIN_INSTANCE_SCORE = 0.54
MIN_INSTANCE_CELLS = 6
MAX_CENTRES = 40


@dataclass(frozen=True)
class Instance:
    class_id: int
    score: float


def group_by_boxes(heads: Arrays, is_thing_class: np.ndarray) -> tuple[np.ndarray, list[Instance]]:
    """Numbers each cell's instance from 1, with 0 for none.

    The heads are `shares` (H, W, classes), `class_ids` and `centre` (H, W), and `embedding` (H, W, 4).
    """
    shares, centre, embedding = heads["shares"], heads["centre"], heads["embedding"]
    is_thing = is_thing_class.take(heads["class_ids"])
    numbers = np.zeros(centre.shape, np.uint8)
    rows, columns = np.nonzero(is_thing)
    scores = centre[rows, columns]
    if not len(rows) or scores.max() <= MIN_CENTRE_SCORE:
        return numbers, []
    left, top, right, bottom = embedding[rows, columns].T
    x, y = columns.astype(np.float32), rows.astype(np.float32)
    boxes = np.stack([x - left, y - top, x + right, y + bottom])
    masked = centre * is_thing
    peaks = np.flatnonzero((scores > MIN_CENTRE_SCORE) & (scores >= cv2.dilate(masked, None)[rows, columns]))
    corner_and_size = np.vstack([boxes[:2, peaks], boxes[2:, peaks] - boxes[:2, peaks]]).T
    kept = cv2.dnn.NMSBoxes(corner_and_size.tolist(), scores[peaks].tolist(), 0, SAME_INSTANCE_OVERLAP)
    centres = peaks[np.ravel(kept)[:MAX_CENTRES]]

    overlap, kinds = _overlap(boxes[:, centres, None], boxes[:, None, :]), heads["class_ids"][rows, columns]
    overlap[kinds != kinds[centres, None]] *= OTHER_CLASS_OVERLAP_SHARE
    # Weighed by its score, a doubtful centre cannot take a piece out of a sure one's instance.
    nearest = np.where(overlap.max(0) >= MIN_MEMBER_OVERLAP, (overlap * scores[centres, None]).argmax(0), -1)
    nearest = np.append(_wholes(boxes[:, centres], kinds[centres]), -1)[nearest]
    instances: list[Instance] = []
    for index, cell in enumerate(centres):
        members = np.flatnonzero(nearest == index)
        if len(members) >= MIN_INSTANCE_CELLS:
            mean_shares = shares[rows[members], columns[members]].mean(0)
            score = float(np.sqrt(scores[cell] * mean_shares.max()))
            if score >= MIN_INSTANCE_SCORE:
                instances.append(Instance(int(mean_shares.argmax()), score))
                numbers[rows[members], columns[members]] = len(instances)
    return numbers, instances


def _wholes(boxes: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """For each centre, best first, the centre of the whole that it is part of.

    Someone very near is bigger than the network can see at once, and comes out as boxes one above another.
    """
    left, top, right, bottom = boxes
    shared_width = np.minimum(right, right[:, None]) - np.maximum(left, left[:, None])
    spanned_width = np.maximum(right, right[:, None]) - np.minimum(left, left[:, None])
    touching = np.minimum(bottom, bottom[:, None]) > np.maximum(top, top[:, None])
    stacked = (shared_width > STACKED_OVERLAP * spanned_width) & touching & (kinds == kinds[:, None])
    wholes = (stacked | np.eye(len(kinds), dtype=bool)).argmax(1)
    return wholes[wholes[wholes]]


def _overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of boxes (4, ...) of left, top, right and bottom."""
    width = np.maximum(np.minimum(first[2], second[2]) - np.maximum(first[0], second[0]), 0)
    height = np.maximum(np.minimum(first[3], second[3]) - np.maximum(first[1], second[1]), 0)
    areas = [(box[2] - box[0]) * (box[3] - box[1]) for box in (first, second)]
    return width * height / (areas[0] + areas[1] - width * height + 1e-6)
