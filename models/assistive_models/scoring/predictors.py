"""A model and its teacher, behind one interface."""

from collections.abc import Callable

import numpy as np

from assistive.frame import Camera, Frame, Lens, Mode, Picture
from assistive.health import SATURATED_DEPTH
from assistive.network.panoptic import Panoptic, full_size
from assistive.network.segmenter import Segmenter
from assistive_models.labelling.teacher import Teacher

# A cache key, colour, and depth in metres if there is any.
Predictor = Callable[[str, np.ndarray, np.ndarray | None], Panoptic]


def photo_frame(rgb: np.ndarray, depth_m: np.ndarray | None, mode: Mode) -> Frame:
    lens, depth = Lens.assumed(*rgb.shape[1::-1]), None
    if depth_m is not None and mode != "rgb":
        depth = Picture(0, (depth_m * 1000).clip(0, SATURATED_DEPTH).astype(np.uint16))
    return Frame(0, Camera(lens, lens), None if mode == "depth" else Picture(0, rgb), depth)


def model_predictor(segmenter: Segmenter, mode: Mode) -> Predictor:
    """Through the product's own resizing and grouping."""

    def predict(key: str, rgb: np.ndarray, depth_m: np.ndarray | None) -> Panoptic:
        return full_size(segmenter.segment(photo_frame(rgb, depth_m, mode)), (rgb.shape[1], rgb.shape[0]))

    return predict


def teacher_predictor(teacher: Teacher) -> Predictor:
    def predict(key: str, rgb: np.ndarray, depth_m: np.ndarray | None) -> Panoptic:
        class_ids = teacher.probabilities(rgb, key).argmax(-1)
        return Panoptic(class_ids, np.zeros_like(class_ids), [])

    return predict
