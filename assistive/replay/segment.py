"""Segments each photo on its own, and writes the results in COCO panoptic format."""

import bisect
import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from assistive.errors import InputError
from assistive.frame import MODE_STREAMS, STREAMS, Frame, Picture, Stream
from assistive.network.inputs import registered_depth_m
from assistive.network.panoptic import Panoptic, full_size
from assistive.network.segmenter import Segmenter
from assistive.replay.folder import prepare_folder
from assistive.replay.overlay import depth_picture, tinted
from assistive.sources.folder import READERS, is_recording_folder, list_streams, read_camera
from assistive.sources.opening import loose_photos, only_recording, open_recording
from assistive.sources.pictures import write_picture

STREAM_WORDS = {"rgb": "colour", "depth": "depth"}
MAX_PAIR_GAP_S = 0.02

Job = tuple[str, Callable[[], Frame]]  # A file name, and how to read its frame.


def segment_photos(source: Path, out: Path, segmenter: Segmenter, mode: str | None) -> tuple[int, list[str]]:
    """Returns how many photos were segmented, and why any others were not. No `mode` uses every stream."""
    jobs = _jobs(source, mode)
    prepare_folder(out, ("panoptic.json", "panoptic", "overlays"), source)
    for name in ("panoptic", "overlays"):
        (out / name).mkdir()
    images: list[dict[str, Any]] = []
    info, annotations, problems = segmenter.info, [], []
    try:
        for name, read in tqdm(jobs, unit="photo", disable=None, leave=False):
            try:
                frame = read()
            except InputError as error:
                problems.append(str(error))
                continue
            size, stem = (frame.camera.color.width, frame.camera.color.height), Path(name).stem
            if (segments := segmenter(frame)) is None:
                raise InputError(f"{source}: this model needs colour")
            panoptic = full_size(segments, size)
            ids = panoptic.segment_ids
            write_picture(
                out / "panoptic" / f"{stem}.png", np.dstack([ids % 256, ids // 256, 0 * ids]).astype(np.uint8)
            )
            write_picture(
                out / "overlays" / f"{stem}.jpg", tinted(_backdrop(frame), panoptic.class_ids, ids, info.classes)
            )
            images.append({"id": len(images) + 1, "file_name": name, "width": size[0], "height": size[1]})
            annotations.append(
                {"image_id": len(images), "file_name": f"{stem}.png", "segments_info": _segments(panoptic)}
            )
    except InputError as error:
        problems.append(str(error))
    finally:
        categories = [{"id": i, "name": n, "isthing": int(n in info.things)} for i, n in enumerate(info.classes, 1)]
        (out / "panoptic.json").write_text(
            json.dumps({"images": images, "annotations": annotations, "categories": categories})
        )
    return len(images), problems


def _segments(panoptic: Panoptic) -> list[dict[str, Any]]:
    masks = ((panoptic.segment_ids == number).view(np.uint8) for number in range(1, len(panoptic.segment_classes) + 1))
    return [
        {
            "id": number,
            "category_id": class_id + 1,
            "area": cv2.countNonZero(mask),
            "bbox": cv2.boundingRect(mask),
            "iscrowd": 0,
        }
        for number, (class_id, mask) in enumerate(zip(panoptic.segment_classes, masks, strict=True), 1)
    ]


def _backdrop(frame: Frame) -> np.ndarray:
    if frame.rgb:
        return frame.rgb.pixels
    assert frame.depth
    size = (frame.camera.color.width, frame.camera.color.height)
    return depth_picture(registered_depth_m(frame.depth.pixels, frame.camera, size), 1.0, size)


def _wanted(source: Path, mode: str | None, present: tuple[Stream, ...]) -> tuple[Stream, ...]:
    for stream in MODE_STREAMS[mode] if mode else ():
        if stream not in present:
            raise InputError(f"{source}: --mode {mode} needs {STREAM_WORDS[stream]}, and this input has none")
    return MODE_STREAMS[mode] if mode else present


def _jobs(source: Path, mode: str | None) -> list[Job] | Iterator[Job]:
    source = only_recording(source)
    if photos := loose_photos(source):
        _wanted(source, mode, ("rgb",))
        jobs = [(path.name, partial(_read_files, None, {"rgb": path}, ("rgb",))) for path in photos]
    elif source.is_dir() and is_recording_folder(source):
        listings = list_streams(source)
        streams = _wanted(source, mode, tuple(listings))
        jobs = [
            (path.name, partial(_read_files, source, _partners(listings, t_s) | {streams[0]: path}, streams, mode))
            for t_s, path in listings[streams[0]]
        ]
    else:
        recording = open_recording(source)
        return _frame_jobs(recording.frames(), _wanted(source, mode, recording.camera.streams), mode)
    stem, count = Counter(Path(name).stem for name, _ in jobs).most_common(1)[0]
    if count > 1:
        raise InputError(f"{source}: {count} photos are named {stem}, and would share one result; rename them")
    return list(jobs)


def _partners(listings: dict[Stream, list[tuple[float, Path]]], t_s: float) -> dict[Stream, Path]:
    """Each stream's picture at this time, if it has one."""
    partners = {}
    for stream, listing in listings.items():
        index = bisect.bisect_left(listing, t_s - MAX_PAIR_GAP_S, key=lambda entry: entry[0])
        if index < len(listing) and listing[index][0] <= t_s + MAX_PAIR_GAP_S:
            partners[stream] = listing[index][1]
    return partners


def _read_files(
    folder: Path | None, paths: dict[Stream, Path], streams: tuple[Stream, ...], mode: str | None = None
) -> Frame:
    if mode and (missing := set(streams) - paths.keys()):
        raise InputError(f"{paths[streams[0]]}: no {STREAM_WORDS[missing.pop()]} picture goes with it")
    # Colour is always read, since it sets the size of the result.
    pixels = {stream: READERS[stream](path) for stream, path in paths.items() if stream in ("rgb", *streams)}
    camera = read_camera(folder if "depth" in pixels else None, {s: p.shape for s, p in pixels.items()})
    rgb, depth = (Picture(0, pixels[s]) if s in streams and s in pixels else None for s in STREAMS)
    return Frame(0, camera, rgb, depth)


def _frame_jobs(frames: Iterator[Frame], streams: tuple[Stream, ...], mode: str | None) -> Iterator[Job]:
    for index, frame in enumerate(frames):
        pictures = [frame.rgb if "rgb" in streams else None, frame.depth if "depth" in streams else None]
        if sum(map(bool, pictures)) >= (len(streams) if mode else 1):
            yield f"{index:06d}.png", partial(Frame, 0, frame.camera, pictures[0], pictures[1])
