"""What each pixel of a photo may be, from its public label and the outlines of its things."""

import numpy as np

from assistive.classes import CLASSES, STUFF
from assistive_models.data.photos import TOLERATED, Photo
from assistive_models.labelling.outliner import Thing

SURE_SCORE = 0.85
UNLIKELY = 0.01


def allowed_classes(photo: Photo, labels: np.ndarray, things: list[Thing]) -> np.ndarray:
    """(H, W, classes) weights. A tolerated thing is likely inside its outline, and unlikely anywhere else."""
    table = photo.weight_table.copy()
    of_things = table[:, len(STUFF) :]
    of_things[of_things == np.float32(TOLERATED)] = UNLIKELY
    weights = table[labels]
    for box, mask in things:
        class_id, sure = CLASSES.index(box.name), box.score >= SURE_SCORE
        # The detector takes a crosswalk's stripes for a bench, so a seat never overrules a label.
        overrules = photo.about.paints_over_things and box.name != "seat"
        inside = mask & ((weights[..., class_id] > 0) | overrules)
        if sure:
            weights[inside] *= 2 * UNLIKELY
        weights[inside, class_id] = np.maximum(weights[inside, class_id], 1.0 if sure else 0.5)
    return weights
