"""The model card's measures. Public labels are coarser than our classes, so both are put into groups."""

from itertools import permutations
from typing import Any

import cv2
import numpy as np

from assistive.classes import CLASSES
from assistive.network.segmenter import Segmenter
from assistive_models.data.depth import real_depth_m
from assistive_models.data.photos import UNKNOWN_INSTANCE, Photo
from assistive_models.data.views import downward_view, render_view
from assistive_models.scoring.metrics import Confusion, PanopticQuality, joint_counts
from assistive_models.scoring.predictors import Predictor, model_predictor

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
MOST_CLASSES_OF_A_SPECIFIC_LABEL = 4
# Classes that our labels tell apart too seldom to be scored apart.
KIN = (("road", "crosswalk"), ("building", "wall"), ("vegetation", "terrain"))


def _class_groups(names: list[str]) -> np.ndarray:
    return np.array([next((i for i, n in enumerate(names) if c in GROUPS[n].split()), len(names)) for c in CLASSES])


def _true_groups(photo: Photo, names: list[str], shape: tuple[int, ...]) -> np.ndarray:
    """A label is scored if all that it expects lies in one group."""
    of_class = _class_groups(names)
    expected = [set(of_class[row == 1]) for row in photo.weight_table]
    of_label = np.array([groups.pop() if len(groups) == 1 else len(names) for groups in expected], np.uint8)
    return of_label[photo.labels(shape)[0]]


def set_confusion(photos: list[Photo], set_name: str, predict: Predictor) -> Confusion:
    names = SET_GROUPS[set_name]
    confusion = Confusion(names)
    for photo in (photo for photo in photos if photo.set_name == set_name):
        rgb = photo.rgb()
        predicted = predict(photo.key, rgb, real_depth_m(photo, rgb.shape)).class_ids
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
        is_person = np.isin(labels, [i for i, category in photo.index.categories.items() if category.name == "person"])
        people = np.where(is_person, instances, 0)
        tall = [n for n in np.unique(people) if 0 < n < UNKNOWN_INSTANCE and _is_tall(people == n)]
        panoptic = predict(photo.key, rgb, None)
        counts = joint_counts(people, panoptic.segment_ids, (256, len(panoptic.segment_classes) + 1))
        true_areas, areas = counts[tall].sum(1), counts.sum(0)
        matches = (3 * counts[tall] > true_areas[:, None] + areas).any(0)  # An IoU over a half.
        own = [n for n, class_id in enumerate(panoptic.segment_classes, 1) if class_id == person]
        own = [n for n in own if matches[n] or _is_tall(panoptic.segment_ids == n)]
        shared = counts[tall][:, own]
        unscored = counts[1:, own].sum(0) - shared.sum(0)
        quality.add(shared, true_areas, areas[own], unscored, np.zeros(len(own)))
    return quality


def _is_tall(mask: np.ndarray) -> bool:
    return cv2.boundingRect(mask.view(np.uint8))[3] > TALL_PERSON_PX


def class_precision(photos: list[Photo], predict: Predictor) -> dict[str, float]:
    """Of the pixels given a class whose label could confirm or refute it, the share that it confirms.

    Thing pixels of no instance are left out, as they are never named. So is a class with too few such pixels.
    """
    classes = photos[0].classes.names
    is_thing, (confirmed, refuted) = np.isin(classes, photos[0].classes.things), np.zeros((2, len(classes)))
    for photo in photos:
        rgb, table = photo.rgb(), photo.weight_table.copy()
        for kin in KIN:
            columns = np.isin(classes, kin)
            table[:, columns] = table[:, columns].max(1, keepdims=True, initial=0)
        panoptic = predict(photo.key, rgb, real_depth_m(photo, rgb.shape))
        predicted = np.array([len(classes), *panoptic.segment_classes])[panoptic.segment_ids]
        counts = joint_counts(photo.labels(rgb.shape)[0], predicted, (len(table), len(classes) + 1))[:, :-1]
        expected_count = (table == 1).sum(1, keepdims=True)
        specific = expected_count <= min(MOST_CLASSES_OF_A_SPECIFIC_LABEL, len(classes) - 1)
        confirmed += (counts * ((table == 1) & specific)).sum(0)
        refuted += (counts * ((table == 0) & ~(is_thing & photo.about.paints_over_things))).sum(0)
    judged = confirmed + refuted
    return {name: float(confirmed[i] / judged[i]) for i, name in enumerate(classes) if judged[i] >= 5000}


def street_scores(photos: list[Photo], segmenter: Segmenter, teacher: Predictor | None) -> dict[str, Any]:
    """In percent."""

    def row(name: str, mode: str, confusion: Confusion, ceiling: Confusion | None) -> dict[str, Any]:
        return {
            "photos": name, "mode": mode, "miou": 100 * confusion.mean_iou(),
            "teacher_miou": ceiling and 100 * ceiling.mean_iou(), "iou": _percent(confusion.iou()),
        }  # fmt: skip

    rows, colour = [], model_predictor(segmenter, "rgb")
    for name in SET_GROUPS:
        ceiling = set_confusion(photos, name, teacher) if teacher else None
        for mode in segmenter.info.modes if name == "nyuv2" else ("rgb",):
            rows.append(row(name, mode, set_confusion(photos, name, model_predictor(segmenter, mode)), ceiling))
    downward, people = downward_confusion(photos, colour), people_quality(photos, colour)
    rows.append(row("downward views", "rgb", downward, downward_confusion(photos, teacher) if teacher else None))
    errors = {f"{true}_called_{said}": downward.share_called(true, said) for true, said in permutations(downward.names)}
    counts = {"found": people.matched, "missed": people.missed, "invented": people.invented}
    return {
        "groups": rows, "downward_errors": _percent(errors), "tall_people": {"pq": 100 * people.value} | counts,
        "precision": _percent(class_precision(photos, model_predictor(segmenter, "rgbd"))),
    }  # fmt: skip


def _percent(shares: dict[str, float]) -> dict[str, float]:
    return {name: 100 * share for name, share in shares.items()}
