"""The model card's measures. Public labels are coarser than our classes, so both are put into groups."""

import cv2
import numpy as np

from assistive.classes import CLASSES, THINGS
from assistive_models.data.depth import real_depth_m
from assistive_models.data.photos import UNKNOWN_INSTANCE, Photo
from assistive_models.data.views import downward_view, render_view
from assistive_models.scoring.metrics import Confusion, PanopticQuality
from assistive_models.scoring.predictors import Predictor

GROUPS = {
    "road": "road crosswalk", "sidewalk": "sidewalk", "paving": "road crosswalk sidewalk", "floor": "floor",
    "sky": "sky", "building": "building wall door", "wall": "wall building", "door": "door", "fence": "fence",
    "greenery": "vegetation terrain", "pole": "pole traffic_light", "vehicle": "car bus truck",
    "person": "person bicycle motorcycle", "furniture": "furniture seat",
}  # fmt: skip
SET_GROUPS = {
    "camvid": ["road", "sidewalk", "sky", "building", "greenery", "pole", "fence", "vehicle", "person"],
    "labelmefacade": ["road", "sidewalk", "sky", "building", "greenery", "vehicle"],
    "stanford": ["paving", "sky", "building", "greenery"],
    "nyuv2": ["floor", "wall", "furniture", "door"],
}
DOWNWARD_SETS = ("camvid", "labelmefacade", "crossings")
DOWNWARD_SIZE = (384, 288)
TALL_PERSON_PX = 90
# Classes that our labels tell apart too seldom to be scored apart.
KIN = (("road", "crosswalk"), ("building", "wall"), ("vegetation", "terrain"))


def _class_groups(names: list[str]) -> np.ndarray:
    return np.array([next((i for i, n in enumerate(names) if c in GROUPS[n].split()), len(names)) for c in CLASSES])


def _true_groups(photo: Photo, names: list[str], shape: tuple[int, ...]) -> np.ndarray:
    """A label is scored if all that it expects lies in one group."""
    of_class = _class_groups(names)
    expected = [set(of_class[row == 1]) for row in photo.weight_table()]
    of_label = np.array([groups.pop() if len(groups) == 1 else len(names) for groups in expected], np.uint8)
    return of_label[photo.labels(shape)[0]]


def set_confusion(photos: list[Photo], set_name: str, predict: Predictor) -> Confusion:
    names = SET_GROUPS[set_name]
    confusion = Confusion(names)
    for photo in (photo for photo in photos if photo.set_name == set_name):
        rgb = photo.rgb()
        predicted = predict(photo.key, rgb, real_depth_m(photo)).class_ids
        confusion.add(_true_groups(photo, names, rgb.shape), _class_groups(names)[predicted])
    return confusion


def downward_confusion(photos: list[Photo], predict: Predictor) -> Confusion:
    """One seeded downward view of each street's road and of its sidewalk, and each crossing as it is."""
    names, rng = ["road", "sidewalk"], np.random.default_rng(0)
    confusion = Confusion(names)
    for photo in (photo for photo in photos if photo.set_name in DOWNWARD_SETS):
        rgb = photo.rgb()
        true = _true_groups(photo, names, rgb.shape)
        if photo.set_name == "crossings":
            confusion.add(true, _class_groups(names)[predict(photo.key, rgb, None).class_ids])
            continue
        for group in (group for group in range(2) if (true == group).mean() > 0.03):
            view = downward_view(true == group, rng)
            seen = render_view(rgb, view, DOWNWARD_SIZE, smooth=True)
            predicted = predict(f"{photo.key}-{names[group]}", seen, None).class_ids
            confusion.add(
                render_view(true, view, DOWNWARD_SIZE, smooth=False, outside=2), _class_groups(names)[predicted]
            )
    return confusion


def people_quality(photos: list[Photo], predict: Predictor) -> PanopticQuality:
    """On COCO. Crowds and people of 90 pixels or less are unscored, as are unmatched predictions that short."""
    quality, person = PanopticQuality(), CLASSES.index("person")
    for photo in (photo for photo in photos if photo.about.all_things_labelled):
        rgb = photo.rgb()
        labels, instances = photo.labels(rgb.shape)
        is_person = np.isin(labels, [i for i, name in photo.label_names.items() if name == "person"])
        people = [is_person & (instances == n) for n in np.unique(instances[is_person]) if n != UNKNOWN_INSTANCE]
        tall = [mask for mask in people if _height_px(mask) > TALL_PERSON_PX]
        scored = np.any([np.zeros_like(is_person), *tall], 0)
        panoptic = predict(photo.key, rgb, None)
        masks = [panoptic.segment_ids == n for n, c in enumerate(panoptic.segment_classes, 1) if c == person]
        masks = [
            m for m in masks if _height_px(m) > TALL_PERSON_PX or any((m & t).sum() > (m | t).sum() / 2 for t in tall)
        ]
        quality.add(tall, masks, is_person & ~scored)
    return quality


def _height_px(mask: np.ndarray) -> int:
    return cv2.boundingRect(mask.view(np.uint8))[3]


def class_precision(photos: list[Photo], predict: Predictor) -> dict[str, float]:
    """Of the pixels given a class whose label could confirm or refute it, the share that it confirms.

    A class that is predicted on too few such pixels is left out.
    """
    confirmed, refuted = np.zeros((2, len(CLASSES)))
    for photo in photos:
        rgb, table = photo.rgb(), photo.weight_table()
        for kin in KIN:
            columns = [CLASSES.index(name) for name in kin]
            table[:, columns] = table[:, columns].max(1, keepdims=True)
        specific = (table == 1).sum(1, keepdims=True) <= 4
        if not photo.about.all_things_labelled:  # A street's "car" confirms neither a bus nor a truck.
            specific = specific & ~np.isin(CLASSES, THINGS[2:4])
        labels, predicted = photo.labels(rgb.shape)[0], predict(photo.key, rgb, real_depth_m(photo)).class_ids
        refutes = (table == 0) & ~(np.isin(CLASSES, THINGS) & photo.about.paints_over_things)
        for totals, verdict in ((confirmed, (table == 1) & specific), (refuted, refutes)):
            totals += np.bincount(predicted[verdict[labels, predicted]], minlength=len(CLASSES))
    judged = confirmed + refuted
    return {name: float(confirmed[i] / judged[i]) for i, name in enumerate(CLASSES) if judged[i] >= 5000}
