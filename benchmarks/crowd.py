"""Writes a recording with twenty people in view, for `assistive bench`. They are cut from COCO photos."""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from assistive.frame import Picture
from assistive.simulation.walk import seeded_walk
from assistive.sources.writer import FolderWriter
from assistive_models.data.pasting import cutouts
from assistive_models.data.photos import find_photos
from assistive_models.data.pools import labelled_example
from assistive_models.recipe import read_recipe

PEOPLE, FRAMES, PERSON_M = 20, 60, 1.7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder of the shipped recipe's photo sets")
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    recipe = read_recipe(Path(__file__).parents[1] / "models/recipes/wearable.yaml")
    photos = (photo for photo in find_photos(options.photos, recipe, ("train",)) if photo.set_name == "coco_one_person")
    found = (cut[0][0] for photo in photos if (cut := cutouts(photo, labelled_example(photo))))
    people = list(islice((rgba for rgba in found if len(rgba) > 2.6 * rgba.shape[1]), PEOPLE))
    walk = replace(seeded_walk("open_ground", 0), size=(640, 480))
    writer, lens = FolderWriter(options.out, walk.camera), walk.camera.depth
    for moment in islice(walk.moments(colour=True), FRAMES):
        assert moment.frame.rgb and moment.frame.depth
        rgb, depth, t_s = moment.frame.rgb.pixels, moment.frame.depth.pixels, moment.frame.t_s
        for number, rgba in enumerate(people):  # Two rows of ten, the far one first.
            distance_m = 5.0 if number < PEOPLE // 2 else 3.4
            scale = PERSON_M * lens.fy / distance_m / len(rgba)
            left, top = 10 + number % 10 * 59 + number // 10 * 25, 20 + number // 10 * 190
            placed = cv2.warpAffine(rgba, np.array([[scale, 0, left], [0, scale, top]]), walk.size)
            shown = placed[..., 3] > 127
            rgb[shown], depth[shown] = placed[shown, :3], 1000 * distance_m
        writer.write(replace(moment.frame, rgb=Picture(t_s, rgb), depth=Picture(t_s, depth)))


if __name__ == "__main__":
    main()
