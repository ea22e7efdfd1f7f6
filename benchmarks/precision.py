"""Scores the graphs that TensorRT is given, beside the float model, on the held-out photos.

They run on ONNX Runtime, which computes FP16 operators in FP32. So every FP16 result is made an output,
which rounds it.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnx

from assistive.network.model import SHIPPED_MODEL
from assistive.network.segmenter import Segmenter
from assistive_export.engine import graph_in, targets
from assistive_export.graphs import trunk
from assistive_models.data.photos import find_photos
from assistive_models.recipe import read_recipe
from assistive_models.scoring.predictors import model_predictor
from assistive_models.scoring.street import SET_GROUPS, set_confusion


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder of the shipped recipe's photo sets")
    parser.add_argument("recordings", type=Path, nargs="+", help="on which INT8 is calibrated")
    options = parser.parse_args()
    recipe = read_recipe(Path(__file__).parents[1] / "models/recipes/wearable.yaml")
    photos, target = find_photos(options.photos, recipe, ("val",)), targets(SHIPPED_MODEL, options.recordings)[-1]
    print(f"| Graph | {' | '.join(SET_GROUPS)} | Mean |\n|---{'|---' * (len(SET_GROUPS) + 1)}|")
    for precision in ("fp32", "fp16", "int8"):
        graph = graph_in(target, precision)
        if precision == "fp16":
            graph.graph.output.extend(onnx.ValueInfoProto(name=node.output[0]) for node in trunk(target.exact))
        with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
            onnx.save(graph, file.name)
            predict = model_predictor(Segmenter(Path(file.name), use_engine=False), "rgbd")
        scores = [100 * set_confusion(photos, name, predict).mean_iou() for name in SET_GROUPS]
        print(f"| {precision} | {' | '.join(f'{score:.1f}' for score in (*scores, np.mean(scores)))} |")


if __name__ == "__main__":
    main()
