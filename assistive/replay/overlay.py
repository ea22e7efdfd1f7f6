"""Draws what the wearable saw and said."""

import cv2
import numpy as np

from assistive.guide import Step
from assistive.network.inputs import shrunk
from assistive.scene.scene import Hazard, Scene, Thing
from assistive.settings import Body

CLASS_COLOURS = {
    "road": (120, 60, 200), "sidewalk": (40, 220, 120), "crosswalk": (255, 255, 255), "floor": (60, 200, 200),
    "terrain": (170, 200, 60), "vegetation": (30, 120, 30), "building": (150, 110, 90), "wall": (110, 110, 170),
    "door": (255, 140, 0), "fence": (190, 150, 150), "pole": (250, 240, 0), "sky": (90, 160, 230),
    "furniture": (200, 120, 180), "person": (255, 30, 60), "car": (0, 60, 255), "bus": (0, 130, 255),
    "truck": (0, 20, 160), "bicycle": (255, 0, 200), "motorcycle": (160, 0, 160), "dog": (255, 200, 140),
    "seat": (255, 120, 110), "traffic_light": (255, 180, 30),
}  # fmt: skip
GREY, WHITE, AMBER = (90, 90, 90), (255, 255, 255), (255, 190, 0)
VIEW_SIZE, PANEL_SIZE, CAPTION_PX = (512, 384), (256, 192), 48
LABEL_ROW_PX = 12
PICTURE_SIZE = (VIEW_SIZE[0] + PANEL_SIZE[0], VIEW_SIZE[1] + CAPTION_PX)
SHOWN_M = 6.0


def tinted(rgb: np.ndarray, class_ids: np.ndarray, segment_ids: np.ndarray, classes: tuple[str, ...]) -> np.ndarray:
    """Colours each class, and outlines each segment."""
    size = rgb.shape[1::-1]
    palette = np.array([CLASS_COLOURS.get(name, GREY) for name in classes], np.uint8)
    picture = cv2.addWeighted(rgb, 0.6, cv2.resize(palette[class_ids], size, interpolation=cv2.INTER_NEAREST), 0.4, 0)
    ids = cv2.resize(segment_ids, size, interpolation=cv2.INTER_NEAREST)
    picture[cv2.dilate(ids, None) != ids] = WHITE
    return picture


def depth_picture(depth: np.ndarray, scale_m: float, size: tuple[int, int]) -> np.ndarray:
    """Bright is near, and black is unknown."""
    small = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST)
    nearness = 255 - cv2.convertScaleAbs(small, alpha=scale_m * 255 / SHOWN_M)
    return cv2.applyColorMap(nearness, cv2.COLORMAP_VIRIDIS)[..., ::-1] * (small > 0)[..., None]


def review_picture(step: Step, caption: str, body: Body) -> np.ndarray:
    frame, scene, camera = step.frame, step.scene, step.frame.camera
    picture = np.zeros((*PICTURE_SIZE[::-1], 3), np.uint8)
    size = _fitted(camera.color.width, camera.color.height, VIEW_SIZE)
    view = shrunk(frame.rgb.pixels, size) if frame.rgb else np.zeros((*size[::-1], 3), np.uint8)
    if segments := step.segments:
        view = tinted(view, segments.class_ids, segments.instance_numbers, segments.info.classes)
    picture[: size[1], : size[0]] = view
    if frame.depth:
        width, height = _fitted(camera.depth.width, camera.depth.height, PANEL_SIZE)
        panel = depth_picture(frame.depth.pixels, camera.depth_scale_m, (width, height))
        picture[:height, VIEW_SIZE[0] : VIEW_SIZE[0] + width] = panel
    picture[PANEL_SIZE[1] : VIEW_SIZE[1], VIEW_SIZE[0] :] = _from_above(scene, body)
    ground = f"ground {scene.ground.state}" if scene.ground else ""
    status = f"{scene.t_s:.2f} s   {scene.mode}   surface {scene.surface or 'unsure'}   {ground}"
    _write(picture, status, (8, VIEW_SIZE[1] + 18), WHITE, 0.5)
    _write(picture, caption, (8, VIEW_SIZE[1] + 40), AMBER, 0.6)
    return picture


def _fitted(width: int, height: int, room: tuple[int, int]) -> tuple[int, int]:
    scale = min(room[0] / width, room[1] / height)
    return max(int(width * scale), 1), max(int(height * scale), 1)


def _from_above(scene: Scene, body: Body) -> np.ndarray:
    width, height = PANEL_SIZE
    panel, px_per_m = np.full((height, width, 3), 25, np.uint8), height / 4.8

    def at(right_m: float, ahead_m: float) -> tuple[int, int]:
        return round(width / 2 + right_m * px_per_m), round(height - 6 - min(ahead_m, 4.4) * px_per_m)

    cv2.rectangle(panel, at(-body.corridor_width_m / 2, 0), at(body.corridor_width_m / 2, body.range_m), GREY)
    if scene.free_path_deg is not None:
        cv2.arrowedLine(panel, at(0, 0), at(np.tan(np.radians(scene.free_path_deg)), 1), CLASS_COLOURS["sidewalk"])
    in_way = {hazard.track for hazard in scene.hazards}
    marks: list[tuple[str, Thing | Hazard, tuple[int, int, int]]] = [
        (thing.label, thing, WHITE) for thing in scene.things if thing.track not in in_way
    ]
    marks += [(hazard.label or hazard.kind, hazard, AMBER) for hazard in scene.hazards]
    free_rows = set(range(LABEL_ROW_PX, height, LABEL_ROW_PX))
    for name, item, colour in marks[::-1]:  # Hazards choose their rows first.
        x, y = at(
            item.distance_m * np.sin(np.radians(item.bearing_deg)),
            item.distance_m * np.cos(np.radians(item.bearing_deg)),
        )
        cv2.circle(panel, (x, y), 4, colour, cv2.FILLED)
        if not free_rows:
            continue
        row = min((abs(row - y - 4), row) for row in free_rows)[1]
        free_rows.remove(row)
        text = f"{name} {item.distance_m:.1f} m"
        text_px = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.4, 1)[0][0]
        _write(panel, text, (x + 7 if x + 7 + text_px < width else x - 7 - text_px, row), colour, 0.4)
    return panel


def _write(picture: np.ndarray, text: str, at: tuple[int, int], colour: tuple[int, int, int], scale: float) -> None:
    cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 1, cv2.LINE_AA)
