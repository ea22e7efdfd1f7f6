"""Writes a simulated walk as a recording folder, with its labels and truth."""

import json
from pathlib import Path

import yaml
from tqdm import tqdm

from assistive.classes import CLASSES
from assistive.simulation.walk import Walk
from assistive.sources.pictures import write_picture
from assistive.sources.writer import FolderWriter


def save_walk(walk: Walk, folder: Path) -> None:
    writer = FolderWriter(folder, walk.camera)
    (folder / "labels").mkdir()
    (folder / "dataset.yaml").write_text(yaml.safe_dump({"classes": dict(enumerate(CLASSES))}))
    with (folder / "truth.jsonl").open("w") as lines:
        for moment in tqdm(walk.moments(colour=True), "simulating", unit="frame", disable=None, leave=False):
            write_picture(folder / "labels" / f"{writer.write(moment.frame)}.png", moment.view.class_ids())
            truth, pose = moment.truth, moment.truth.pose
            hazard = {"kind": truth.kind, "distance_m": truth.distance_m, "bearing_deg": truth.bearing_deg}
            record = {
                "t": moment.frame.t_s, "simulated": True, "hazards": [hazard] if truth.kind else [],
                "on_course": truth.on_course, "speed_m_s": truth.speed_m_s,
                "height_m": pose.height_m, "pitch_deg": pose.pitch_deg, "roll_deg": pose.roll_deg,
            }  # fmt: skip
            lines.write(json.dumps(record) + "\n")
