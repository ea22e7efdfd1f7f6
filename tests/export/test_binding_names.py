"""The product can call only what the test double has, and the double has only what the real bindings have."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pytest

from helpers import ROOT

WHEELS = sorted((ROOT / ".cache/bindings").glob("*.whl"))  # .ci/run downloads them.
LIST_NAMES = """
import importlib, json, os, sys
sys.setdlopenflags(os.RTLD_LAZY)
module = importlib.import_module(sys.argv[1])
def public(thing): return [name for name in dir(thing) if name[0] != "_"]
print(json.dumps({name: public(getattr(module, name)) for name in public(module)}))
"""


def names_in(module, folder):
    env = os.environ | {"PYTHONPATH": str(folder), "LD_LIBRARY_PATH": str(folder)}
    result = subprocess.run([sys.executable, "-c", LIST_NAMES, module], env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("wheel", WHEELS, ids=lambda wheel: wheel.name.split("-")[1])
def test_the_real_bindings_have_every_name(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path)
    # The bindings load without TensorRT itself, if libraries that give only its version take its place.
    major, minor, patch = map(int, wheel.name.split("-")[1].split(".")[:3])
    binary = (tmp_path / "tensorrt_bindings/tensorrt.so").read_bytes()
    functions = {
        name.decode()
        for name in re.findall(
            rb"\0(get(?:Nv|InferLib|Logger|\w*PluginReg)\w*|(?:create|init)\w+(?:INTERNAL|Plugins))(?=\0)", binary
        )
    }
    source = "".join(f"int {name}() {{ return {major * 10000 + minor * 100 + patch}; }}" for name in functions)
    for library in set(re.findall(rb"libnv\w+\.so\.\d+", binary)):
        subprocess.run(
            ["cc", "-shared", "-x", "c", "-", "-o", tmp_path / library.decode()], input=source.encode(), check=True
        )
    real, ours = names_in("tensorrt_bindings", tmp_path), names_in("tensorrt", ROOT / "tests/fake_gpu")
    used = {name: members for name, members in ours.items() if name[0].isupper() or name == "nptype"}
    enum_members = {member for name in used for member in dir(int)}
    assert len(used) > 10 and used.keys() <= real.keys()
    assert {
        f"{name}.{m}" for name, members in used.items() for m in set(members) - enum_members - {*real[name]}
    } == set()
