import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from assistive.errors import InputError
from assistive.sources.opening import open_recording

COLOUR, DEPTH = "/camera/camera/color/image_raw", "/camera/camera/depth/image_rect_raw"
RED = np.full((48, 64, 3), (200, 30, 10), np.uint8)
EXTRINSICS = "realsense2_camera_msgs/msg/Extrinsics"


def write_bag(folder, kind, colour="rgb8", depth="16UC1", lens=True):
    """Twenty frames at 15 a second. Depth frame N is 2000 + N millimetres."""
    store = get_typestore(Stores.ROS1_NOETIC if kind == "bag" else Stores.ROS2_HUMBLE)
    store.register(get_types_from_msg("float64[9] rotation\nfloat64[3] translation", EXTRINSICS))
    if kind == "bag":
        writer, pack = rosbag1.Writer(folder / "walk.bag"), store.serialize_ros1
        writer.chunk_threshold = 20_000
    else:
        plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
        writer, pack = rosbag2.Writer(folder / "walk", version=9, storage_plugin=plugin), store.serialize_cdr
    connections = {}

    def make(name, *fields):
        return store.types[name if "/msg/" in name else f"sensor_msgs/msg/{name}"](*fields)

    def write(topic, tick, name, *fields):
        t_ns = 1_700_000_000 * 10**9 + tick * 10**9 // 15
        header = make(
            "std_msgs/msg/Header",
            *[tick] * (kind == "bag"),
            make("builtin_interfaces/msg/Time", *divmod(t_ns, 10**9)),
            "",
        )
        message = make(name, *[header] * (name != EXTRINSICS), *fields)
        if topic not in connections:
            connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
        writer.write(connections[topic], t_ns + 10**7, pack(message, message.__msgtype__))

    def picture(topic, tick, encoding, pixels):
        rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, 4)))
        write(topic, tick, "Image", *pixels.shape[:2], encoding, 0, rows.shape[1], rows.ravel())

    with writer:
        write("/camera/extrinsics/depth_to_color", 0, EXTRINSICS, np.eye(3).ravel(), np.array([0.015, 0, 0]))
        for name, focal in (("color", 60.0), ("depth", 40.0)) * lens:
            about = (np.zeros(5), np.array([focal, 0, 32, 0, focal, 24, 0, 0, 1]), np.zeros(9), np.zeros(12), 0, 0)
            region = make("RegionOfInterest", 0, 0, 0, 0, False)
            write(f"/camera/camera/{name}/camera_info", 0, "CameraInfo", 48, 64, "plumb_bob", *about, region)
        for tick in range(20):
            millimetres = np.full((480, 640), 2000 + tick, np.uint16)[
                :: 1 if kind == "mcap" else 10, :: 1 if kind == "mcap" else 10
            ].copy()
            if colour == "jpeg":
                write(
                    f"{COLOUR}/compressed",
                    tick,
                    "CompressedImage",
                    "jpeg",
                    cv2.imencode(".jpg", RED[..., ::-1])[1].ravel(),
                )
                packed = np.r_[np.zeros(12, np.uint8), cv2.imencode(".png", millimetres)[1].ravel()]
                write(f"{DEPTH}/compressedDepth", tick, "CompressedImage", "16UC1; compressedDepth png", packed)
            else:
                picture(COLOUR, tick, colour, RED if colour == "rgb8" else RED[..., ::-1].copy())
                picture(
                    DEPTH,
                    tick,
                    depth,
                    {"32FC1": millimetres / np.float32(1000), "mono8": RED[..., 0].copy()}.get(depth, millimetres),
                )
    return next(folder.rglob(f"*.{kind}"))


@pytest.mark.parametrize(
    ("kind", "colour", "depth"), [("bag", "rgb8", "16UC1"), ("db3", "bgr8", "32FC1"), ("mcap", "jpeg", "png")]
)
def test_a_ros_recording_gives_its_pictures_times_and_lenses(tmp_path, kind, colour, depth):
    path = write_bag(tmp_path, kind, colour, depth)
    for source in (path, path.parent):
        recording = open_recording(source)
        frames, camera = list(recording.frames()), recording.camera
        assert [frame.t_s for frame in frames] == pytest.approx(np.arange(20) / 15, abs=1e-4)
        assert [frame.depth.pixels[0, -1] for frame in frames] == list(range(2000, 2020))
        assert frames[-1].rgb.pixels[5, -1].tolist() == pytest.approx([200, 30, 10], abs=3)
        assert (camera.color.fx, camera.depth.fx / camera.depth.width, camera.depth_to_color_m) == (
            60,
            40 / 64,
            (0.015, 0, 0),
        )


@pytest.mark.parametrize("kind", ["bag", "mcap"])
def test_a_cut_recording_gives_its_start_and_then_says_so(tmp_path, kind):
    data, path, frames = write_bag(tmp_path, kind).read_bytes(), tmp_path / f"cut.{kind.upper()}", []
    path.write_bytes(data[: len(data) * 2 // 3])
    with pytest.raises(InputError, match=r"cut\.\w+: it is cut off"):
        frames.extend(open_recording(path).frames())
    assert 8 < len(frames) < 16 and path.read_bytes() == data[: len(data) * 2 // 3]


@pytest.mark.parametrize(
    ("change", "cause"), [({"depth": "mono8"}, "mono8.*distances"), ({"lens": False}, "camera_info")]
)
def test_depth_without_distances_or_a_lens_is_refused(tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        open_recording(write_bag(tmp_path, "bag", **change))
