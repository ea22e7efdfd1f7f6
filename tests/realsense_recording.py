"""Real RealSense recordings, written by the SDK's software device."""

import time

import numpy as np
import pyrealsense2 as rs

WIDTH, HEIGHT = 64, 48


def _add_stream(sensor, kind, pixel_format, bytes_per_pixel, uid):
    intrinsics = rs.intrinsics()
    intrinsics.width, intrinsics.height, intrinsics.fx, intrinsics.fy = WIDTH, HEIGHT, 50 + uid, 50 + uid
    intrinsics.ppx, intrinsics.ppy = WIDTH / 2, HEIGHT / 2
    stream = rs.video_stream()
    stream.type, stream.fmt, stream.bpp, stream.uid, stream.index = kind, pixel_format, bytes_per_pixel, uid, 0
    stream.width, stream.height, stream.fps, stream.intrinsics = WIDTH, HEIGHT, 30, intrinsics
    return sensor.add_video_stream(stream)


def record(path, depth_numbers, colour_numbers, pace_s=0.005):
    """Depth frame N is 2000 + N units of 0.5 mm. Colour is BGR, and N is its blue."""
    device = rs.software_device()
    sensors = [device.add_sensor("Stereo Module"), device.add_sensor("RGB Camera")]
    sensors[0].add_read_only_option(rs.option.depth_units, 0.0005)
    profiles = [
        _add_stream(sensors[0], rs.stream.depth, rs.format.z16, 2, 0),
        _add_stream(sensors[1], rs.stream.color, rs.format.bgr8, 3, 1),
    ]
    recorder = rs.recorder(str(path), device)
    for sensor, profile in zip(sensors, profiles, strict=True):
        sensor.open(profile)
        sensor.start(lambda frame: None)
    for tick in range(len(depth_numbers)):
        for index, numbers in enumerate((depth_numbers, colour_numbers)):
            if tick < len(numbers):
                number, frame = numbers[tick], rs.software_video_frame()
                colour = np.full((HEIGHT, WIDTH, 3), (number, 100, 200), np.uint8)
                frame.pixels = colour if index else np.full((HEIGHT, WIDTH), 2000 + number, np.uint16)
                frame.bpp, frame.stride = 2 + index, (2 + index) * WIDTH
                frame.timestamp, frame.frame_number = 5000 + tick * 1000 / 30, number
                frame.domain = rs.timestamp_domain.hardware_clock
                frame.profile, frame.depth_units = profiles[index].as_video_stream_profile(), 0.0005
                sensors[index].on_video_frame(frame)
        time.sleep(pace_s)
    time.sleep(0.3)
    for sensor in sensors:
        sensor.stop()
        sensor.close()
    del recorder
