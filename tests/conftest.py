import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from assistive.network.segmenter import Segmenter
from assistive.simulation.saving import save_walk
from assistive.voice.bank import load_voice
from ears import Ears
from helpers import walk_toward

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def voice():
    return load_voice()


@pytest.fixture(scope="session")
def segmenter():
    return Segmenter()


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared/data"
    if not folder.is_dir():
        pytest.skip("the real recordings and photos are not here")
    return folder


@pytest.fixture(scope="session")
def wall_walk(tmp_path_factory):
    """A recording folder: 4 s at 15 fps toward a wall."""
    folder = tmp_path_factory.mktemp("walks") / "vers le mur é"
    save_walk(walk_toward("wall", at_m=6.5, fps=15, longest_s=4), folder)
    return folder


@pytest.fixture
def ears():
    pytest.importorskip("pyaudio")
    if not shutil.which("pulseaudio"):
        pytest.skip("PulseAudio is not installed")
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        server = Ears(Path(folder))
        yield server
        server.stop()
