"""Everything that a wearer or builder may set."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from assistive.yaml_file import Strict, read_yaml

Style = Literal["obstacles", "beacon", "soundscape"]
Button = Literal["describe", "repeat", "louder", "quieter", "style", "status", "hush", "tutorial"]

# A headset's one button sends play or pause by turns, next when pressed twice, and previous when thrice.
DEFAULT_BUTTONS: dict[str, Button] = {
    "KEY_PLAYCD": "describe", "KEY_PAUSECD": "describe", "KEY_PLAYPAUSE": "describe",
    "KEY_NEXTSONG": "hush", "KEY_PREVIOUSSONG": "repeat", "KEY_VOLUMEUP": "louder", "KEY_VOLUMEDOWN": "quieter",
    "KEY_KP5": "describe", "KEY_KP4": "repeat", "KEY_KP8": "louder", "KEY_KP2": "quieter",
    "KEY_KP6": "style", "KEY_KPENTER": "status", "KEY_KP0": "hush", "KEY_KP7": "tutorial",
}  # fmt: skip


class Body(Strict):
    height_m: float = Field(default=1.80, ge=1.0, le=2.3)
    head_room_m: float = Field(default=0.20, ge=0.05, le=0.5)
    corridor_width_m: float = Field(default=0.80, ge=0.5, le=1.5)
    range_m: float = Field(default=3.5, ge=1.5, le=4.5)


class Sound(Strict):
    style: Style = "obstacles"
    volume: int = Field(default=7, ge=1, le=10)
    units: Literal["metres", "feet", "steps"] = "metres"
    directions: Literal["sides", "clock"] = "sides"
    mono: bool = False
    verbosity: Literal["low", "normal", "high"] = "normal"
    voice: Path | None = None
    earphones: str | None = None


class Settings(Strict):
    body: Body = Body()
    sound: Sound = Sound()
    buttons: dict[str, Button] = Field(default_factory=DEFAULT_BUTTONS.copy)


def read_settings(path: Path | None) -> Settings:
    """A relative `sound.voice` is taken from the settings file's folder."""
    if path is None:
        return Settings()
    settings = read_yaml(path, Settings)
    if settings.sound.voice is None:
        return settings
    sound = settings.sound.model_copy(update={"voice": path.parent / settings.sound.voice.expanduser()})
    return settings.model_copy(update={"sound": sound})
