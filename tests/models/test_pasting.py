from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from assistive.classes import CLASSES
from assistive_models.data.example import FIRST, INSTANCE, certain_target
from assistive_models.data.label_files import Annotation, Annotations
from assistive_models.data.pasting import OTHER, PERSON, Cutout, Paster, cutouts
from assistive_models.data.photos import TRAINING_SPLITS, class_weights, find_photos
from assistive_models.data.pools import labelled_example
from tiny_recipes import WEARABLE, tiny_recipe

ROAD = CLASSES.index("road")


def pasted(pool, seed):
    rgb, target = np.zeros((256, 320, 3), np.uint8), certain_target(np.full((256, 320), ROAD, np.uint8))
    Paster(pool).paste_group(rgb, target, np.random.default_rng(seed))
    return rgb, target


def white(height, width, class_id):
    return Cutout(np.full((height, width, 4), 255, np.uint8), class_id)


@given(st.integers(0, 10**6), st.integers(1, 400), st.integers(1, 400))
def test_pasted_pixels_are_labelled_and_only_people_get_instances(seed, height, width):
    rgb, target = pasted([white(height, width, PERSON), white(width, height, OTHER)], seed)
    assert np.array_equal(rgb[..., 0] > 0, target[..., FIRST] != ROAD)
    assert np.array_equal(target[..., INSTANCE] > 0, target[..., FIRST] == PERSON)


def test_in_a_crowd_either_neighbour_may_be_in_front():
    sides = set()
    for seed in range(20):
        numbers = pasted([white(90, 30, PERSON)], seed)[1][..., INSTANCE].astype(int)
        touching = (numbers[:, 1:] > 0) & (numbers[:, :-1] > 0)
        sides |= set(np.sign(np.diff(numbers)[touching]).tolist())
    assert {-1, 1} <= sides


def test_large_people_and_objects_of_no_class_are_cut_out(photo_root):
    def box(category, left, top, right, bottom):
        return Annotation(category_id=category, segmentation=[[left, top, right, top, right, bottom, left, bottom]])

    photo = find_photos(photo_root, tiny_recipe(WEARABLE), TRAINING_SPLITS)[0]
    table = photo.weight_table.copy()
    table[:3] = [class_weights(meaning, CLASSES) for meaning in ("person", "other", "road")]
    shapes = [box(0, 0, 0, 80, 20), box(0, 85, 0, 95, 20), box(1, 0, 22, 75, 40), box(2, 0, 44, 90, 60)]
    photo = replace(photo, weight_table=table, annotations=Annotations(shapes))
    found = {(cutout.class_id, cutout.rgba.shape) for cutout in cutouts(photo, labelled_example(photo))}
    assert found == {(PERSON, (20, 80, 4)), (OTHER, (18, 75, 4))}
