"""What each pixel of a photo may be, from its public label and the detector's boxes."""

import cv2
import numpy as np

from assistive.classes import CLASSES
from assistive_models.data.photos import Photo
from assistive_models.labelling.detector import Box

SURE_SCORE = 0.85


def allowed_classes(photo: Photo, labels: np.ndarray, boxes: list[Box], size: tuple[int, int]) -> np.ndarray:
    """(H, W, classes) weights at `size` (width, height). Inside its box, a tolerated thing is expected."""
    weights = photo.weight_table[cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)]
    for box in boxes:
        inside = weights[(*box.window(weights.shape), CLASSES.index(box.name))]
        inside[(inside > 0) | photo.about.paints_over_things] = 1.0 if box.score >= SURE_SCORE else 0.5
    return weights
