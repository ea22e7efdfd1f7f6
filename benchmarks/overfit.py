"""Shows that each paper's network learns: `assistive train` overfits a few COCO photos, at a small size.

The exported model is scored on the same photos. Exits non-zero unless each PQ is above 50.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

PHOTOS, LEAST_THING_SHARE, LEAST_PQ = 3, 0.04, 50
UNCHANGED = {"zoom_range": [1, 1], "flip_share": 0}
NETWORKS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "double_encoder": ({"kind": "double_encoder"}, {"steps": 250, "learning_rate": 0.002}),
    "lintention_net": (
        {"kind": "lintention_net", "backbone_weights": "resnet50.a1_in1k", "regions_per_photo": 32},
        {"steps": 150, "learning_rate": 0.0004, "part_rates": {"body": 0.05}},
    ),
}


def choose_photos(coco_folder: Path, out: Path) -> list[str]:
    """The first few with at least two things, all large enough to be seen at this size. Returns their classes."""
    coco = json.loads((coco_folder / "instances.json").read_bytes())
    images: list[Any] = []
    annotations: list[Any] = []
    for image in coco["images"]:
        own = [annotation for annotation in coco["annotations"] if annotation["image_id"] == image["id"]]
        least_px = LEAST_THING_SHARE * image["width"] * image["height"]
        if len(images) < PHOTOS and len(own) >= 2 and all(annotation["area"] > least_px for annotation in own):
            images.append(image)
            annotations += own
    categories = [c for c in coco["categories"] if any(a["category_id"] == c["id"] for a in annotations)]
    for split in ("train", "val"):
        (out / split / "rgb").mkdir(parents=True)
        for image in images:
            shutil.copy(coco_folder / "rgb" / image["file_name"], out / split / "rgb")
        chosen = {"images": images, "annotations": annotations, "categories": categories}
        (out / split / "instances.json").write_text(json.dumps(chosen))
    print(f"{len(images)} photos with {len(annotations)} things of {len(categories)} classes.\n")
    return [category["name"].replace(" ", "_") for category in categories]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path, help="a folder with rgb/ and instances.json")
    parser.add_argument("--only", choices=NETWORKS)
    options, passed = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        things = choose_photos(options.coco, folder / "few")
        print("| Network | Steps | PQ | PQ of things | mIoU |\n|---|---|---|---|---|")
        for kind in [options.only] if options.only else NETWORKS:
            network, schedule = NETWORKS[kind]
            recipe = {
                "network": network | UNCHANGED,
                "input_size": [128, 96],
                "classes": {"stuff": ["other"], "things": things},
                "schedule": schedule
                | {"batch_size": PHOTOS, "warm_up_steps": 10, "max_gradient_norm": 10, "save_every_steps": 1000},
                "sets": {"few": {"unlabelled": "other"}},
            }
            (folder / "recipe.yaml").write_text(yaml.safe_dump(recipe))
            command = [str(Path(sys.executable).with_name("assistive")), "train", f"{folder}/recipe.yaml"]
            subprocess.run([*command, "--data", folder, "--work", folder / kind], check=True, stdout=subprocess.DEVNULL)
            scores = json.loads((folder / kind / "scores.json").read_text())["sets"]["few"]["rgb"]
            values = (scores["all"]["pq"], scores["things"]["pq"], scores["all"]["iou"])
            passed &= min(values[:2]) > LEAST_PQ
            print(f"| {kind} | {schedule['steps']} | {' | '.join(f'{value:.1f}' for value in values)} |")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
