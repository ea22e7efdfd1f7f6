import shutil

import numpy as np
import pytest

from assistive.errors import InputError
from assistive.sources.opening import open_recording
from assistive.sources.pictures import write_picture
from assistive.sources.recording import Drop
from helpers import GREY, TWO_METRES

CAMERA = "depth_scale_m: 0.001\ndepth: {fx: 50, fy: 50, cx: 32, cy: 24}\n"


@pytest.fixture
def folder(tmp_path):
    for stream in ("rgb", "depth"):
        (tmp_path / stream).mkdir()
    for number in (1, 2, 10):
        write_picture(tmp_path / f"rgb/{number}.png", GREY + number)
        write_picture(tmp_path / f"depth/{number}.png", TWO_METRES + number)
    (tmp_path / "camera.yaml").write_text(CAMERA)
    return tmp_path


def contents(path):
    return [
        (round(f.t_s, 3), f.rgb and int(f.rgb.pixels[0, 0, 0]) - 120, f.depth and int(f.depth.pixels[0, 0]) - 2000)
        for f in open_recording(path).frames()
    ]


def test_files_pair_by_stem_in_natural_order_past_strays(folder):
    (folder / "depth/2.png").unlink()
    (folder / "rgb/._1.png").write_bytes(b"stray")
    (folder / "rgb/Thumbs.db").write_bytes(b"stray")
    assert contents(folder) == [(0, 1, 1), (0.033, 2, None), (0.067, 10, 10)]


def test_lists_as_windows_saves_them_give_the_times(folder):
    (folder / "rgb.txt").write_bytes(b"\xef\xbb\xbf# t\r\n\r\n50.0\trgb\\1.png\r\n50.1  rgb/2.png \r\n50.2 rgb/10.png")
    (folder / "depth.txt").write_text("50.01 depth/1.png\n50.11 depth/2.png\n50.11 depth/2.png\n50.21 depth/10.png\n")
    (folder / "camera.yaml").write_bytes(b"\xef\xbb\xbf" + CAMERA.replace("\n", "\r\n").replace(" ", "\t").encode())
    assert contents(folder) == [(0, 1, 1), (0.1, 2, 2), (0.2, 10, 10)]


def test_a_gap_is_filled_with_empty_frames(folder):
    shutil.rmtree(folder / "rgb")
    (folder / "depth.txt").write_text("0 depth/1.png\n0.1 depth/2.png\n0.2 depth/1.png\n0.5 depth/10.png\n")
    assert [depth for _, _, depth in contents(folder)] == [1, 2, 1, None, None, 10]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("camera.yaml", "depth: {fx: 50, fy: 50, cx: 32, cy: 24}", "add 'depth_scale_m"),
        ("camera.yaml", CAMERA.replace("32", "320"), "do not fit"),
        ("camera.yaml", CAMERA.replace("0.001", "1000"), "depth_scale_m"),
        ("depth.txt", "0,5 depth/1.png", "line 1"),
        ("depth.txt", "", "list is empty"),
        ("depth.txt", "nan depth/1.png", "line 1"),
        ("depth.txt", "0 depth/1.png\n33 depth/2.png\n67 depth/10.png", "must be in seconds"),
        ("depth/1.png", np.full((48, 64), 9, np.uint8), "8-bit"),
        ("depth/2.png", TWO_METRES[:24], "size differs"),
    ],
)
def test_what_cannot_be_trusted_is_refused(folder, name, content, cause):
    if isinstance(content, str):
        (folder / name).write_text(content)
    else:
        write_picture(folder / name, content)
    with pytest.raises(InputError, match=cause):
        contents(folder)


@pytest.mark.parametrize("text", ["rgb", "ir:1-2", "rgb:2-1", "rgb:1", "rgb:nan-2"])
def test_a_bad_drop_is_refused(text):
    with pytest.raises(InputError, match="--drop"):
        Drop.parse(text)
