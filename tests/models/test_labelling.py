from dataclasses import replace

import numpy as np
import pytest
from transformers import AutoConfig

from assistive.classes import CLASSES
from assistive_models.data.photos import TRAINING_SPLITS, UNKNOWN_INSTANCE, class_weights, find_photos
from assistive_models.labelling.allowed import allowed_classes
from assistive_models.labelling.detector import Box
from assistive_models.labelling.outliner import Outliner, Thing
from assistive_models.labelling.targets import with_detected_instances
from assistive_models.recipe import PhotoSet, TeacherRecipe
from tiny_recipes import WEARABLE, tiny_recipe

LABELS = np.zeros((20, 20), np.uint8)


def thing(name, score, columns, box=(0, 0, 1, 1)):
    mask = np.zeros(LABELS.shape, bool)
    mask[:, columns] = True
    return Thing(Box(name, score, *box), mask)


@pytest.mark.parametrize(
    ("meaning", "painted_over", "name", "score", "inside"),
    [
        ("road | person", False, "person", 0.9, "person"),
        ("road | person", False, "person", 0.7, "road"),
        ("road", False, "person", 0.9, "road"),
        ("road", True, "person", 0.9, "person"),
        ("road", True, "seat", 0.9, "road"),
    ],
)
def test_a_sure_outline_wins_only_where_the_label_lets_it(photo_root, meaning, painted_over, name, score, inside):
    photo = replace(
        find_photos(photo_root, tiny_recipe(WEARABLE), TRAINING_SPLITS)[0],
        about=PhotoSet(paints_over_things=painted_over),
        weight_table=class_weights(meaning, CLASSES)[None],
    )
    likeliest = allowed_classes(photo, LABELS, [thing(name, score, np.s_[:10])]).argmax(-1)
    assert (likeliest[:, :10] == CLASSES.index(inside)).all() and (likeliest[:, 10:] == CLASSES.index("road")).all()


def test_people_whose_boxes_overlap_are_split_by_their_outlines_and_true_masks_are_kept():
    true = LABELS.copy()
    true[:, :2] = 4
    things = [thing("person", 0.9, np.s_[:14], (0, 0, 0.7, 1)), thing("person", 0.9, np.s_[14:16], (0.3, 0, 0.85, 1))]
    instances = with_detected_instances(true, np.full_like(true, CLASSES.index("person")), things)
    assert (instances == [4] * 2 + [5] * 12 + [6] * 4 + [UNKNOWN_INSTANCE] * 2).all()


def test_the_outliner_finds_the_thing_in_a_loose_box_and_keeps_its_result(photo_root, tmp_path):
    recipe = TeacherRecipe(backbone="", detector="", outliner="facebook/sam2.1-hiera-tiny", epochs=1, quick=True)
    try:
        AutoConfig.from_pretrained(recipe.outliner)
    except OSError:
        pytest.skip("Segment Anything cannot be downloaded")
    photo = find_photos(photo_root, tiny_recipe(WEARABLE), TRAINING_SPLITS)[0]
    boxes = {photo.key: [Box("dog", 0.9, 68 / 96, 22 / 64, 92 / 96, 42 / 64)]}
    true = np.zeros((64, 96), bool)
    true[24:40, 70:90] = True
    for outliner in (recipe.outliner, "absent"):
        [(_, mask)] = Outliner(recipe.model_copy(update={"outliner": outliner}), boxes, tmp_path).things(photo)
        assert (mask & true).sum() > 0.85 * (mask | true).sum()


def test_a_full_teacher_is_described_as_saved_runs_have_it():
    described = {"backbone": "a", "detector": "b", "outliner": "c", "epochs": 1}
    assert TeacherRecipe(**described).model_dump() == described
