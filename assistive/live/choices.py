"""The volume and style that the wearer chose with the buttons, kept through restarts and power cuts."""

import logging
import os
from pathlib import Path

import yaml

from assistive.durable import replaced_whole
from assistive.errors import InputError
from assistive.settings import Sound
from assistive.yaml_file import read_yaml

CHOSEN = {"volume", "style"}


def choices_path() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "assistive/choices.yaml"


def with_choices(sound: Sound, path: Path) -> Sound:
    if not path.exists():
        return sound
    try:
        saved = read_yaml(path, Sound)
    except InputError as error:
        logging.error("%s; using the settings' volume and style", error)
        return sound
    return sound.model_copy(update=saved.model_dump(include=CHOSEN, exclude_unset=True))


def save_choices(sound: Sound, path: Path) -> None:
    with replaced_whole(path) as file:
        yaml.safe_dump(sound.model_dump(include=CHOSEN), file, encoding="utf-8")
