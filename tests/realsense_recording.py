"""The SDK's software device, and real RealSense recordings written from it."""

import time

import numpy as np
import pyrealsense2 as rs

WIDTH, HEIGHT = 64, 48
BYTES_PER_PIXEL = {"z16": 2, "rgb8": 3, "bgr8": 3, "yuyv": 2, "y8": 1}


class SoftwareCamera:
    def __init__(self, formats, size=(WIDTH, HEIGHT), focal=None, depth_units=0.0005):
        self.device, self._streams, self._depth_units = rs.software_device(), {}, depth_units
        self.device.register_info(rs.camera_info.usb_type_descriptor, "3.2")
        for uid, (name, pixel_format) in enumerate(formats.items()):
            sensor, lens, stream = self.device.add_sensor(name), rs.intrinsics(), rs.video_stream()
            if name == "depth":
                sensor.add_read_only_option(rs.option.depth_units, depth_units)
            lens.fx = lens.fy = focal or 50 + uid
            lens.width, lens.height = stream.width, stream.height = size
            lens.ppx, lens.ppy = size[0] / 2, size[1] / 2
            stream.type, stream.fmt = getattr(rs.stream, name), getattr(rs.format, pixel_format)
            stream.bpp, stream.uid, stream.fps, stream.intrinsics = BYTES_PER_PIXEL[pixel_format], uid, 30, lens
            stream.index = int(name == "infrared")
            self._streams[name] = (sensor, sensor.add_video_stream(stream))

    def send(self, name, pixels, number, t_s):
        (sensor, profile), frame = self._streams[name], rs.software_video_frame()
        frame.pixels, frame.bpp, frame.stride = pixels, pixels[0, 0].nbytes, pixels[0].nbytes
        frame.timestamp, frame.frame_number, frame.domain = 1000 * t_s, number, rs.timestamp_domain.hardware_clock
        frame.profile, frame.depth_units = profile.as_video_stream_profile(), self._depth_units
        sensor.on_video_frame(frame)

    def record(self, path, pictures, pace_s=0.005):
        """`pictures` has a list of (number, pixels) for each stream."""
        recorder = rs.recorder(str(path), self.device)
        for sensor, profile in self._streams.values():
            sensor.open(profile)
            sensor.start(lambda frame: None)
        for tick in range(max(map(len, pictures.values()))):
            for name, listed in pictures.items():
                for number, pixels in listed[tick : tick + 1]:
                    self.send(name, pixels, number, 5 + tick / 30)
            time.sleep(pace_s)
        time.sleep(0.3)
        for sensor, _ in self._streams.values():
            sensor.stop()
            sensor.close()
        del recorder


def record(path, depth_numbers, colour_numbers, pace_s=0.005):
    """Depth frame N is 2000 + N units of 0.5 mm. Colour is BGR, and N is its blue."""
    pictures = {
        "depth": [(n, np.full((HEIGHT, WIDTH), 2000 + n, np.uint16)) for n in depth_numbers],
        "color": [(n, np.full((HEIGHT, WIDTH, 3), (n, 100, 200), np.uint8)) for n in colour_numbers],
    }
    SoftwareCamera({"depth": "z16", "color": "bgr8"}).record(path, pictures, pace_s)
