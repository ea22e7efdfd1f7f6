"""The Python interface. docs/python.md describes it."""

import os
from pathlib import Path

from assistive.cues.cue import Cue
from assistive.errors import InputError
from assistive.frame import Camera, Frame, Lens, Picture
from assistive.guide import Guide, Step
from assistive.network.segmenter import Segmenter
from assistive.scene.scene import Hazard, Scene
from assistive.settings import Settings, read_settings
from assistive.sources.opening import open_recording
from assistive.voice.bank import load_voice

__all__ = [
    "Camera", "Cue", "Frame", "Guide", "Hazard", "InputError", "Lens", "Picture", "Scene", "Settings", "Step",
    "new_guide", "open_recording", "read_settings",
]  # fmt: skip


def new_guide(settings: Settings | None = None, model: str | os.PathLike[str] | None = None) -> Guide:
    """A guide remembers what it has seen and said, so each walk needs its own."""
    settings = settings or Settings()
    return Guide(settings, load_voice(settings.sound.voice), Segmenter(Path(model) if model else None))
