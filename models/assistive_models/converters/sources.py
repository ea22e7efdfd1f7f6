"""ScanNet, Hypersim and SANPO, as their authors publish them."""

import gzip
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from assistive.errors import InputError
from assistive.frame import Lens
from assistive.sources.pictures import read_depth, read_rgb
from assistive_models.converters.writer import Planes, Source, View
from assistive_models.data.label_files import Category

NYU_40 = (
    "wall,floor,cabinet,bed,chair,sofa,table,door,window,bookshelf,picture,counter,blinds,desk,shelves,curtain,"
    "dresser,pillow,mirror,floor mat,clothes,ceiling,books,refrigerator,television,paper,towel,shower curtain,box,"
    "whiteboard,person,night stand,toilet,sink,lamp,bathtub,bag,other structure,other furniture,other prop"
)
SCANNET_IDS = (*range(1, 13), 14, 16, 24, 28, 33, 34, 36, 39)  # Its benchmark's twenty.
HYPERSIM_FOCAL_OVER_WIDTH = 886.81 / 1024
SANPO = (
    "road,curb,sidewalk,guard rail/road barrier,crosswalk,paved trail,building,wall/fence,hand rail,opening-door,"
    "opening-gate,pedestrian,rider,animal,stairs,water body,other walkable surface,inaccessible surface,"
    "railway track,obstacle,vehicle,traffic sign,traffic light,pole,bus stop,bike rack,sky,tree,vegetation,terrain"
)
SANPO_THING_IDS = (5, *range(10, 16), *range(20, 27), 28)

_NYU = [Category(id=n, name=name, isthing=n not in (1, 2, 22)) for n, name in enumerate(NYU_40.split(","), 1)]


def _scannet_views(folder: Path) -> Iterator[View]:
    def read(scene: Path, stem: str) -> Planes:
        packed = read_depth(scene / f"instance/{stem}.png")  # 16-bit: the label times 1000, plus the instance.
        depth_m = read_depth(scene / f"depth/{stem}.png") / 1000
        return Planes(read_rgb(scene / f"color/{stem}.jpg"), depth_m, packed // 1000, packed % 1000 + 1)

    for path in sorted(folder.glob("*/instance/[!.]*.png")):
        yield View(path.parents[1].name, path.stem, partial(read, path.parents[1], path.stem))


def _hypersim_views(folder: Path) -> Iterator[View]:
    def read(geometry: Path, frame: str) -> Planes:
        distance_m, labels, instances = (
            _hdf5(geometry / f"{frame}.{name}.hdf5") for name in ("depth_meters", "semantic", "semantic_instance")
        )
        height, width = distance_m.shape
        focal = HYPERSIM_FOCAL_OVER_WIDTH * width
        # Its "depth" is the distance along each ray.
        ray_lengths = np.linalg.norm(
            Lens(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height).rays(), axis=0
        )
        preview = geometry.with_name(geometry.name.replace("geometry_hdf5", "final_preview"))
        return Planes(read_rgb(preview / f"{frame}.tonemap.jpg"), distance_m / ray_lengths, labels, instances + 1)

    for path in sorted(folder.glob("*/images/*_geometry_hdf5/frame.*.semantic.hdf5")):
        camera, frame = path.parent.name.removesuffix("_geometry_hdf5"), path.name.removesuffix(".semantic.hdf5")
        yield View(path.parents[2].name, f"{camera}-{frame.replace('.', '_')}", partial(read, path.parent, frame))


def _hdf5(path: Path) -> np.ndarray:
    try:
        with h5py.File(path) as file:
            return file["dataset"][:].astype(np.float32)
    except (OSError, KeyError) as error:
        raise InputError(f"{path}: missing, or not one of Hypersim's HDF5 files") from error


def _sanpo_views(folder: Path) -> Iterator[View]:
    def read(lens: Path, stem: str) -> Planes:
        label, high, low = read_rgb(lens / f"segmentation_masks/{stem}.png").astype(np.int32).transpose(2, 0, 1)
        depth_m = _sanpo_depth_m(path) if (path := lens / f"depth_maps/{stem}.float16.gz").exists() else None
        return Planes(read_rgb(lens / f"video_frames/{stem}.png"), depth_m, label, high * 256 + low)

    for path in sorted(folder.glob("*/camera_*/left/segmentation_masks/[!.]*.png")):
        lens = path.parents[1]
        yield View(lens.parents[1].name, f"{lens.parent.name}-{path.stem}", partial(read, lens, path.stem))


def _sanpo_depth_m(path: Path) -> np.ndarray:
    try:
        values = np.frombuffer(gzip.decompress(path.read_bytes()), "<f2")
        return values[2:].reshape(int(values[0]), int(values[1]))
    except (OSError, EOFError, zlib.error, ValueError, IndexError) as error:
        raise InputError(f"{path}: not one of SANPO's depth maps") from error


SOURCES = {
    "scannet": Source([c for c in _NYU if c.id in SCANNET_IDS], _scannet_views, "SCENE/instance/FRAME.png"),
    "hypersim": Source(_NYU, _hypersim_views, "SCENE/images/CAMERA_geometry_hdf5/FRAME.semantic.hdf5"),
    "sanpo": Source(
        [Category(id=n, name=name, isthing=n in SANPO_THING_IDS) for n, name in enumerate(SANPO.split(","), 1)],
        _sanpo_views,
        "SESSION/CAMERA/left/segmentation_masks/FRAME.png",
    ),
}
