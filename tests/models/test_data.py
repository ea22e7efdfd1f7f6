import gzip
import shutil

import h5py
import numpy as np
import pytest
from PIL import Image

from assistive.classes import CLASSES
from assistive.errors import InputError
from assistive.network.panoptic import Panoptic
from assistive.sources.pictures import write_picture
from assistive_models.converters.sources import SOURCES
from assistive_models.converters.writer import convert
from assistive_models.data.example import FIRST, INSTANCE, VOID
from assistive_models.data.photos import TRAINING_SPLITS, find_photos
from assistive_models.data.pools import labelled_example
from assistive_models.recipe import read_recipe
from assistive_models.scoring.standard import Scores
from helpers import ROOT
from tiny_recipes import DOUBLE_ENCODER, tiny_recipe

GREY = np.full((48, 64, 3), 120, np.uint8)
HALVES = np.repeat([[0] * 32 + [1] * 32], 48, 0)


def photos_of(root, split="val", **changes):
    return find_photos(root, tiny_recipe(DOUBLE_ENCODER, **changes), (split,))


def scores_of(photo, segment_ids, segment_classes):
    scores = Scores(photo.classes)
    scores.add(photo, Panoptic(np.array([0, *segment_classes])[segment_ids], segment_ids, segment_classes))
    return scores.result()


def test_coco_panoptic_gives_classes_instances_crowds_void_and_depth(photo_root):
    example = labelled_example(photos_of(photo_root)[0])
    points = ([0, 10, 60, 30, 30, 30], [0, 0, 0, 15, 30, 80])
    person = CLASSES.index("person")
    assert example.target[..., FIRST][points].tolist() == [VOID, CLASSES.index("sky"), 0, person, person, person]
    void, sky, road, one, other, crowd = example.target[..., INSTANCE][points].tolist()
    assert (void, sky, road, crowd) == (255, 0, 0, 255) and len({0, one, other, 255}) == 4
    assert example.depth_m[60, 0] == pytest.approx(1.8)


def test_panoptic_quality_on_a_worked_example(photo_root):
    (photo,) = photos_of(photo_root, classes="data")  # Road, sky, person.
    ids = np.ones((64, 96), int)
    ids[32:], ids[20:50, 10:22], ids[24:40, 70:90], ids[60:, :5] = 2, 3, 4, 5
    result = scores_of(photo, ids, [1, 0, 2, 2, 2])
    # One person is found, one is missed, one is invented, and the one in the crowd does not count.
    assert result["classes"]["person"] == pytest.approx({"pq": 50, "sq": 100, "rq": 50, "iou": 100 * 680 / 1120})
    sky_px = 28 * 96 - 12 * 26 - 8 * 20
    assert result["classes"]["sky"]["pq"] == pytest.approx(100 * sky_px / (sky_px + 12 * 14))
    assert result["all"]["pq"] == pytest.approx((result["things"]["pq"] + 2 * result["stuff"]["pq"]) / 3)


def test_real_coco_panoptic_labels_score_perfectly_against_themselves(shared_data, tmp_path):
    shutil.copytree(shared_data / "coco_panoptic_sample", tmp_path / "tiny/val")
    for photo in photos_of(tmp_path, classes="data"):
        target = labelled_example(photo).target
        keys, ids = np.unique(target[..., FIRST] * np.intp(256) + target[..., INSTANCE], return_inverse=True)
        classes = [key // 256 for key in keys.tolist() if key // 256 != VOID]
        result = scores_of(photo, (ids + 1) * (target[..., FIRST] != VOID), classes)
        assert len(photo.classes.names) == 133 and result["all"] == {"pq": 100, "sq": 100, "rq": 100, "iou": 100}


def test_masks_keep_a_palettes_ids_and_refuse_what_is_not_named(tmp_path):
    for name in ("rgb", "labels"):
        (tmp_path / "tiny/val" / name).mkdir(parents=True)
    write_picture(tmp_path / "tiny/val/rgb/a.png", GREY)
    mask = Image.fromarray(HALVES.astype(np.uint8)).convert("P")
    mask.putpalette([9, 9, 9, 200, 0, 0])
    mask.save(tmp_path / "tiny/val/labels/a.png")
    (tmp_path / "tiny/dataset.yaml").write_text("classes: {0: road, 1: pavement}")
    with pytest.raises(InputError, match="'pavement' is no class"):
        photos_of(tmp_path)
    (photo,) = photos_of(tmp_path, sets={"tiny": {"labels": {"pavement": "sidewalk"}}})
    assert (labelled_example(photo).target[..., FIRST] == HALVES).all()
    (tmp_path / "tiny/dataset.yaml").write_text("classes: {0: road}")
    with pytest.raises(InputError, match="does not name class id 1"):
        labelled_example(photos_of(tmp_path)[0])


def _scannet(scene):
    for name in ("color", "depth", "instance"):
        (scene / name).mkdir(parents=True)
    write_picture(scene / "color/000100.jpg", GREY)
    write_picture(scene / "depth/000100.png", np.full((24, 32), 2000, np.uint16))
    write_picture(scene / "instance/000100.png", np.array([2000, 5000], np.uint16)[HALVES])


def _hypersim(scene):
    preview, geometry = (scene / f"images/scene_cam_00_{name}" for name in ("final_preview", "geometry_hdf5"))
    preview.mkdir(parents=True), geometry.mkdir()
    write_picture(preview / "frame.0000.tonemap.jpg", GREY)
    y, x = np.mgrid[-23.5:24, -31.5:32] / (886.81 / 16)
    planes = {"depth_meters": 2 * np.sqrt(1 + x**2 + y**2), "semantic": 2 + 3 * HALVES, "semantic_instance": HALVES - 1}
    for name, values in planes.items():
        with h5py.File(geometry / f"frame.0000.{name}.hdf5", "w") as file:
            file["dataset"] = values


def _sanpo(scene):
    lens = scene / "camera_chest/left"
    for name in ("video_frames", "segmentation_masks", "depth_maps"):
        (lens / name).mkdir(parents=True)
    write_picture(lens / "video_frames/000001.png", GREY)
    write_picture(lens / "segmentation_masks/000001.png", np.array([[3, 0, 0], [12, 1, 4]], np.uint8)[HALVES])
    values = np.array([24, 32, *[2] * 24 * 32], "<f2")
    (lens / "depth_maps/000001.float16.gz").write_bytes(gzip.compress(values.tobytes()))


@pytest.mark.parametrize(
    ("kind", "make", "names"),
    [
        ("scannet", _scannet, ["floor", "chair"]),
        ("hypersim", _hypersim, ["floor", "chair"]),
        ("sanpo", _sanpo, ["sidewalk", "person"]),
    ],
)
def test_a_converted_set_opens_with_its_recipe(kind, make, names, tmp_path):
    for scene in ("one", "two"):
        make(tmp_path / "raw" / scene)
    (tmp_path / "held.txt").write_text("\ufefftwo\r\n")
    recipe = read_recipe(
        ROOT / f"models/recipes/{'wearable-sanpo' if kind == 'sanpo' else 'double-encoder-scannet'}.yaml"
    )
    out = tmp_path / next(iter(recipe.sets))
    assert convert(SOURCES[kind], tmp_path / "raw", tmp_path / "held.txt", out, 1) == {"train": 1, "val": 1}
    (photo,) = find_photos(tmp_path, recipe, ("val",))
    example = labelled_example(photo)
    assert photo.path.name.startswith("two") and example.depth_m == pytest.approx(2, abs=0.002)
    assert [photo.classes.names[class_id] for class_id in example.target[0, [0, -1], FIRST]] == names
    assert example.target[0, 0, INSTANCE] == 0 < example.target[0, -1, INSTANCE] < 255
    with pytest.raises(InputError, match="already holds"):
        convert(SOURCES[kind], tmp_path / "raw", tmp_path / "held.txt", out, 1)


def test_training_never_reads_the_held_out_photos(shared_data):
    recipe = read_recipe(ROOT / "models/recipes/wearable.yaml")
    photos = find_photos(shared_data / "photos", recipe, TRAINING_SPLITS)
    assert {photo.set_name for photo in photos} == recipe.sets.keys()
    assert not any("val" in photo.path.parts[-3:] for photo in photos)
