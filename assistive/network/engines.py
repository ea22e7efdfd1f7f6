"""Where TensorRT engines are kept, and what each was built from and for."""

import hashlib
import os
import zipfile
from importlib.util import find_spec
from pathlib import Path

from pydantic import ValidationError

from assistive.durable import replaced_whole
from assistive.errors import InputError
from assistive.network.model import SHIPPED_MODEL, Size
from assistive.yaml_file import Strict


class EngineError(InputError):
    """TensorRT cannot be used. The message says why."""


class Origin(Strict):
    """An engine works only where all three are the same."""

    model_sha256: str
    tensorrt: str
    gpu: str


class EngineNote(Strict):
    origin: Origin
    precision: str
    camera_sizes: list[Size]


def model_sha256(model_path: Path) -> str:
    return hashlib.sha256(model_path.read_bytes()).hexdigest()


def engine_path(model_path: Path) -> Path:
    """The shipped model keeps one name through upgrades, so that its stale engine is noticed."""
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "assistive/engines"
    sha256 = model_sha256(model_path)
    return folder / ("shipped.zip" if sha256 == model_sha256(SHIPPED_MODEL) else f"{sha256[:16]}.zip")


def engine_expected(model_path: Path) -> bool:
    return find_spec("tensorrt") is not None or engine_path(model_path).exists()


def save_engines(path: Path, note: EngineNote, plans: list[bytes]) -> None:
    """One plan for each camera size, with the note, in one file that appears whole."""
    with replaced_whole(path) as file, zipfile.ZipFile(file, "w") as bundle:
        bundle.writestr("note.json", note.model_dump_json(indent=2))
        for (width, height), plan in zip(note.camera_sizes, plans, strict=True):
            bundle.writestr(f"{width}x{height}.engine", plan)


def read_engines(path: Path, origin: Origin) -> tuple[EngineNote, list[bytes]]:
    if not path.exists():
        raise EngineError("no TensorRT engine is built for this model; run `assistive export`")
    try:
        with zipfile.ZipFile(path) as bundle:
            note = EngineNote.model_validate_json(bundle.read("note.json"))
            plans = [bundle.read(f"{width}x{height}.engine") for width, height in note.camera_sizes]
    except (OSError, zipfile.BadZipFile, KeyError, ValidationError) as error:
        raise EngineError(f"{path}: the engine is damaged; run `assistive export`") from error
    for field, name in (("model_sha256", "model"), ("tensorrt", "version of TensorRT"), ("gpu", "GPU")):
        if getattr(note.origin, field) != getattr(origin, field):
            raise EngineError(f"{path}: the engine was built for another {name}; run `assistive export`")
    return note, plans
