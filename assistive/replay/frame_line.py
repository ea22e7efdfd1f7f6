"""One line of `frames.jsonl`."""

from dataclasses import asdict
from typing import Any

from assistive.guide import Step


def frame_record(step: Step) -> dict[str, Any]:
    scene, ground = step.scene, step.scene.ground
    pose = ground and ground.pose
    return _rounded({
        "t": scene.t_s,
        "mode": scene.mode,
        "surface": scene.surface,
        "hazards": [asdict(hazard) for hazard in scene.hazards],
        "cues": [{"name": cue.name, "text": cue.text, "bearing_deg": cue.bearing_deg} for cue in step.cues],
        "things": [asdict(thing) for thing in scene.things],
        "stuff": [asdict(stuff) for stuff in scene.stuff],
        "ground": ground and pose and {
            "state": ground.state, "height_m": pose.height_m, "pitch_deg": pose.pitch_deg, "roll_deg": pose.roll_deg,
        },
        "speed_m_s": scene.motion.speed_m_s,
        "cannot_see": scene.cannot_see,
        "free_path_deg": scene.free_path_deg,
    })  # fmt: skip


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 3) + 0.0 if isinstance(value, float) else value
