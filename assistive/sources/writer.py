"""Writes a recording folder. Every line of its lists names a finished file, so it survives a kill."""

import math
from pathlib import Path

import yaml

from assistive.errors import InputError
from assistive.frame import STREAMS, Camera, Frame, Lens
from assistive.sources.pictures import write_picture

SUFFIXES = {"rgb": ".jpg", "depth": ".png"}


class FolderWriter:
    def __init__(self, folder: Path, camera: Camera) -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder}: already holds something; name a new or empty folder")
        self.camera, self._folder, self._count = camera, folder, 0
        self._newest_s = dict.fromkeys(STREAMS, -math.inf)
        self._changed = [folder / "camera.yaml", folder.parent]
        for stream in camera.streams:
            (folder / stream).mkdir(parents=True)
        about = {"depth_scale_m": camera.depth_scale_m, "depth": _intrinsics(camera.depth),
                 "color": _intrinsics(camera.color), "depth_to_color_m": list(camera.depth_to_color_m)}  # fmt: skip
        (folder / "camera.yaml").write_text(yaml.safe_dump(about, default_flow_style=None, sort_keys=False))

    def write(self, frame: Frame) -> str:
        """Returns the stem of the frame's files."""
        stem, self._count = f"{self._count:06d}", self._count + 1
        for stream, picture in zip(STREAMS, (frame.rgb, frame.depth), strict=True):
            if picture and picture.t_s > self._newest_s[stream]:
                self._newest_s[stream] = picture.t_s
                name = f"{stream}/{stem}{SUFFIXES[stream]}"
                write_picture(self._folder / name, picture.pixels)
                with (self._folder / f"{stream}.txt").open("a") as listing:
                    listing.write(f"{picture.t_s:.6f} {name}\n")
                self._changed.append(self._folder / name)
        return stem

    def take_changed(self) -> list[Path]:
        """What must reach the disk for the frames since the last call to survive a power cut, lists last."""
        changed, self._changed = self._changed, []
        return [*changed, *(self._folder / name for name in (*STREAMS, "rgb.txt", "depth.txt", "."))]


def _intrinsics(lens: Lens) -> dict[str, float]:
    return {"fx": float(lens.fx), "fy": float(lens.fy), "cx": float(lens.cx), "cy": float(lens.cy)}
