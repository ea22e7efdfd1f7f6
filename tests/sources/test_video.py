import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from assistive.errors import InputError
from assistive.sources.opening import open_recording


def write_video(path, times_ms):
    rng = np.random.default_rng(0)
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", 25)
        codec = stream.codec_context
        codec.width, codec.height, codec.time_base = 64, 48, Fraction(1, 1000)
        for t_ms in times_ms:
            pixels = rng.integers(0, 60, (48, 64, 3), np.uint8) + np.uint8([190, 0, 0])
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = t_ms
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def test_a_video_keeps_its_own_times_and_colours(tmp_path):
    write_video(tmp_path / "walk.MP4", [0, 40, 70, 120, 160])
    frames = list(open_recording(tmp_path / "walk.MP4").frames())
    assert [frame.t_s for frame in frames] == pytest.approx([0, 0.04, 0.07, 0.12, 0.16])
    assert frames[0].rgb.pixels.mean((0, 1)).argmax() == 0 and frames[0].camera.streams == ("rgb",)


def test_a_cut_video_gives_its_start_and_then_says_so(tmp_path):
    path = tmp_path / "walk.mp4"
    write_video(path, range(0, 4000, 40))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    frames = []
    with pytest.raises(InputError, match=r"cut off|damaged"):
        frames.extend(open_recording(path).frames())
    assert 30 < len(frames) < 100


def test_a_phones_rotated_video_comes_upright(tmp_path):
    write_video(tmp_path / "walk.mp4", [0, 40, 80])
    data = bytearray((tmp_path / "walk.mp4").read_bytes())
    matrix_at = data.index(b"tkhd") + 44
    data[matrix_at : matrix_at + 20] = struct.pack(">5i", 0, 65536, 0, -65536, 0)  # A quarter turn clockwise.
    (tmp_path / "turned.MOV").write_bytes(data)
    plain, turned = (next(open_recording(tmp_path / name).frames()) for name in ("walk.mp4", "turned.MOV"))
    assert np.array_equal(turned.rgb.pixels, np.rot90(plain.rgb.pixels, -1)) and turned.camera.color.height == 64
