"""Everything that a wearer or builder may set."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from assistive.yaml_file import Strict, read_yaml

Style = Literal["obstacles", "beacon", "soundscape"]


class Body(Strict):
    height_m: float = Field(1.80, ge=1.0, le=2.3)
    head_room_m: float = Field(0.20, ge=0.05, le=0.5)
    corridor_width_m: float = Field(0.80, ge=0.5, le=1.5)
    range_m: float = Field(3.5, ge=1.5, le=4.5)


class Sound(Strict):
    style: Style = "obstacles"
    volume: int = Field(7, ge=1, le=10)
    units: Literal["metres", "feet", "steps"] = "metres"
    directions: Literal["sides", "clock"] = "sides"
    mono: bool = False
    verbosity: Literal["low", "normal", "high"] = "normal"
    voice: Path | None = None


class Settings(Strict):
    body: Body = Body()
    sound: Sound = Sound()


def read_settings(path: Path | None) -> Settings:
    """A relative `sound.voice` is taken from the settings file's folder."""
    if path is None:
        return Settings()
    settings = read_yaml(path, Settings)
    if settings.sound.voice is None:
        return settings
    sound = settings.sound.model_copy(update={"voice": path.parent / settings.sound.voice.expanduser()})
    return settings.model_copy(update={"sound": sound})
