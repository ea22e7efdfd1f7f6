import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistive.classes import CLASSES
from assistive.errors import InputError
from assistive.frame import Camera, Lens
from assistive.network.grouping import group_by_boxes
from assistive.network.inputs import fitted_size, registered_depth_m
from assistive.network.model import SHIPPED_INT8_MODEL, SHIPPED_MODEL
from assistive.network.segmenter import Segmenter
from helpers import GREY, TWO_METRES, plain_frame


@given(st.lists(st.tuples(st.integers(4, 9), st.integers(6, 25)), min_size=1, max_size=8))
def test_ideal_heads_group_touching_people_back_into_their_instances(sizes):
    true, embedding, centre, left = np.zeros((30, 80), int), np.ones((30, 80, 4), np.float32), np.zeros((30, 80)), 0
    for number, (width, height) in enumerate(sizes, 1):
        y, x = np.mgrid[:height, :width] + 0.5
        true[:height, left : left + width] = number
        embedding[:height, left : left + width] = np.dstack([x, y, width - x, height - y])
        centre[height // 2, left + width // 2] = 0.9
        left += width
    heads = {"shares": np.eye(2)[(true > 0) * 1], "class_ids": (true > 0) * 1, "centre": centre, "embedding": embedding}
    numbers, instances = group_by_boxes(heads, np.array([False, True]))
    assert [instance.class_id for instance in instances] == [1] * len(sizes)
    assert len(set(zip(true.ravel(), numbers.ravel(), strict=True))) == len(sizes) + 1


def test_a_doubtful_centre_takes_no_piece_out_of_a_sure_instance():
    y, x = np.mgrid[:20, :30] + 0.5
    left = np.select([x < 14, x < 16], [0, 4.5], 8)  # The two columns between them lean to the right-hand box.
    embedding, centre = np.dstack([x - left, y, left + 22 - x, 20 - y]).astype(np.float32), np.zeros((20, 30))
    centre[10, 5], centre[10, 22] = 0.9, 0.5
    heads = {"shares": np.ones((20, 30, 1)), "class_ids": np.zeros((20, 30), int), "centre": centre}
    numbers, _ = group_by_boxes(heads | {"embedding": embedding}, np.array([True]))
    assert (numbers == [1] * 16 + [2] * 14).all()


def test_a_rider_does_not_take_in_a_bicycle_with_a_like_box():
    y, x = np.mgrid[:30, :10] + 0.5
    class_ids = (y > 18).astype(int)
    embedding = np.dstack([x, y - 8 * class_ids, 10 - x, 30 - y]).astype(np.float32)
    centre = np.zeros((30, 10))
    centre[10, 5] = 0.9
    heads = {"shares": np.eye(2)[class_ids], "class_ids": class_ids, "centre": centre, "embedding": embedding}
    numbers, instances = group_by_boxes(heads, np.array([True, True]))
    assert (numbers == 1 - class_ids).all() and [instance.class_id for instance in instances] == [0]


def test_depth_is_registered_across_the_gap_between_the_cameras():
    camera = Camera(Lens(300, 300, 160, 120, 320, 240), Lens(200, 200, 160, 120, 320, 240), 0.001, (0.06, 0, 0))
    depth = np.full((240, 320), 1000, np.uint16)
    depth[:, 180:] = 1100  # This edge is 0.10 m right of the depth camera, and so 0.16 m right of colour.
    edge = np.argmax(registered_depth_m(depth, camera, (320, 240))[120] > 1.05)
    assert edge == pytest.approx(160 + 300 * 0.16, abs=2)


@given(st.integers(1, 8000), st.integers(1, 8000))
def test_any_picture_gets_a_size_that_the_network_takes(width, height):
    size = fitted_size(Lens.assumed(width, height), (384, 288))
    assert size[0] % 32 == size[1] % 32 == 0 and 0.8 < size[0] * size[1] / (384 * 288) < 1.2


@pytest.mark.parametrize(("rgb", "depth"), [(GREY, TWO_METRES), (GREY, None), (None, TWO_METRES)])
def test_one_model_serves_every_mode(segmenter, rgb, depth):
    segments = segmenter.segment(plain_frame(0, rgb, depth))
    assert segmenter.info.classes == CLASSES and SHIPPED_MODEL.stat().st_size + SHIPPED_INT8_MODEL.stat().st_size < 15e6
    assert segments.shares.sum(-1) == pytest.approx(1, abs=1e-3)
    assert segments.depth_m == pytest.approx(0 if depth is None else 2)


def test_a_file_that_is_no_model_is_refused(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"junk")
    with pytest.raises(InputError, match="not a readable ONNX model"):
        Segmenter(tmp_path / "model.onnx")
