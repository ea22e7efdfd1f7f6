"""Panoptic quality and IoU for each class, as COCO defines them.

A label that allows several classes is void for those, and still refutes the others.
"""

from typing import Any

import numpy as np

from assistive.network.panoptic import Panoptic
from assistive_models.data.photos import UNKNOWN_INSTANCE, Photo
from assistive_models.recipe import Classes
from assistive_models.scoring.metrics import PanopticQuality, joint_counts


class Scores:
    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._qualities = [PanopticQuality() for _ in classes.names]
        self._shared_px, self._true_px, self._union_px = np.zeros((3, len(classes.names)))

    def add(self, photo: Photo, predicted: Panoptic) -> None:
        labels, instances = photo.labels(predicted.class_ids.shape)
        allows, expects = photo.weight_table > 0, photo.weight_table == 1
        means = expects & (expects.sum(1, keepdims=True) == 1)
        counts = joint_counts(labels, predicted.class_ids, (256, len(self._qualities)))
        shared, true = (counts * means).sum(0), (counts * ~(allows & ~means)).sum(1) @ means
        self._shared_px += shared
        self._true_px += true
        self._union_px += true + (counts * ~allows).sum(0)

        # A region is a label and an instance number. Several regions may make up one true segment.
        regions, region_ids = np.unique(labels.astype(np.uint16) * 256 + instances, return_inverse=True)
        counts = joint_counts(region_ids, predicted.segment_ids, (len(regions), len(predicted.segment_classes) + 1))
        label, instance = np.divmod(regions, 256)
        for class_id in {*predicted.segment_classes, *np.flatnonzero(means[label].any(0)).tolist()}:
            meant = means[label, class_id]
            if class_id < len(self._classes.stuff):
                crowd, segments = np.zeros_like(meant), [meant] * bool(meant.any())
            else:
                crowd = meant & np.isin(instance, (0, UNKNOWN_INSTANCE))
                segments = [meant & (instance == number) for number in np.unique(instance[meant & ~crowd])]
            by_segment = np.reshape(segments, (len(segments), len(regions))) @ counts
            own = 1 + np.flatnonzero(np.array(predicted.segment_classes) == class_id)
            void = allows[label, class_id] & ~meant
            self._qualities[class_id].add(
                by_segment[:, own],
                by_segment.sum(1),
                counts[:, own].sum(0),
                void @ counts[:, own],
                crowd @ counts[:, own],
            )

    def result(self) -> dict[str, Any]:
        """In percent. A class with no true pixels has no IoU, and one with no segments at all no quality."""
        by_class: dict[str, dict[str, float]] = {}
        for index, (name, quality) in enumerate(zip(self._classes.names, self._qualities, strict=True)):
            scores = {"iou": self._shared_px[index] / self._union_px[index]} if self._true_px[index] else {}
            if quality.matched + quality.missed + quality.invented:
                scores |= {"pq": quality.value, "sq": quality.segmentation, "rq": quality.recognition}
            if scores:
                by_class[name] = {key: 100 * float(value) for key, value in scores.items()}

        def means(names: tuple[str, ...]) -> dict[str, float]:
            values = {
                k: [s[k] for n, s in by_class.items() if n in names and k in s] for k in ("pq", "sq", "rq", "iou")
            }
            return {key: float(np.mean(found)) for key, found in values.items() if found}

        groups = {"all": self._classes.names, "things": self._classes.things, "stuff": self._classes.stuff}
        return {name: means(names) for name, names in groups.items()} | {"classes": by_class}
