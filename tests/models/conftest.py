import json
from importlib.util import find_spec

import numpy as np
import pytest

from assistive.sources.pictures import write_picture

collect_ignore_glob = [] if find_spec("torch") else ["*"]


@pytest.fixture(scope="session")
def photo_root(tmp_path_factory):
    """One set, "tiny", in COCO panoptic format with depth: two people and a crowd on a road, under sky."""
    root = tmp_path_factory.mktemp("photos")
    ids = np.ones((64, 96), np.uint8)
    ids[32:], ids[20:50, 10:22], ids[20:50, 22:36], ids[24:40, 70:90], ids[:4] = 2, 3, 4, 5, 0
    segments = [{"id": n, "category_id": c, "iscrowd": int(n == 5)} for n, c in enumerate((300, 7, 1, 1, 1), 1)]
    categories = [
        {"id": 1, "name": "person", "isthing": 1}, {"id": 7, "name": "Road", "isthing": 0},
        {"id": 300, "name": "sky", "isthing": 0},
    ]  # fmt: skip
    for split in ("train", "val"):
        folder = root / "tiny" / split
        planes = {
            "rgb/a.JPG": np.dstack([ids * 40, 255 - ids * 40, ids * 20]),
            "panoptic/a.png": np.dstack([ids, ids * 0, ids * 0]),
            "depth/a.png": ids * np.uint16(900),
        }
        for name, pixels in planes.items():
            (folder / name).parent.mkdir(parents=True)
            write_picture(folder / name, pixels)
        annotations = [{"image_id": 9, "file_name": "a.png", "segments_info": segments}]
        coco = {"images": [{"id": 9, "file_name": "a.JPG"}], "annotations": annotations, "categories": categories}
        (folder / "panoptic.json").write_text("\ufeff" + json.dumps(coco))
    return root
