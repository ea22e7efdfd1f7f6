import shutil
import subprocess

import pytest

from helpers import COMMAND, ROOT


def install(*options):
    return subprocess.run([ROOT / "deploy/install", *options], capture_output=True, text=True)


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="shellcheck is not installed")
def test_the_shell_scripts_pass_shellcheck():
    subprocess.run(["shellcheck", ROOT / "deploy/install", ROOT / ".ci/run", *(ROOT / "scripts").iterdir()], check=True)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
@pytest.mark.parametrize("unit", ["assistive.service", "assistive-earphones@.service"])
def test_systemd_accepts_the_unit(unit, tmp_path):
    text = (ROOT / "systemd" / unit).read_text()
    (tmp_path / unit).write_text(text.replace("/opt/assistive/bin/assistive", f'"{COMMAND}"'))
    result = subprocess.run(["systemd-analyze", "verify", tmp_path / unit], capture_output=True, text=True)
    assert result.returncode == 0 and "assistive" not in result.stderr, result.stderr
    assert "User=assistive" in text and "AF_INET" not in text and "Restart=always" in text


@pytest.mark.parametrize(("jetpack", "server"), [("6", "pulseaudio.service"), ("7", "wireplumber.service")])
def test_a_dry_run_lists_every_step_with_files_that_exist(jetpack, server):
    result = install("--dry-run", "--jetpack", jetpack, "--pair", "20:74:cf:01:02:03")
    assert result.returncode == 0 and not result.stderr
    steps = [
        "--system-site-packages",
        "udevadm",
        server,
        "pair 20:74:CF:01:02:03",
        "assistive export",
        "--now assistive.",
    ]
    assert sorted(steps, key=result.stdout.index) == steps
    named = [word for word in result.stdout.split() if word.startswith(("deploy/", "systemd/"))]
    assert len(named) >= 5 and all((ROOT / name).exists() for name in named)


def test_uninstalling_keeps_settings_and_recordings_and_mistakes_are_refused():
    removed = next(line for line in install("--dry-run", "--uninstall").stdout.splitlines() if "rm -rf" in line)
    assert "/opt/assistive" in removed and "/var/lib" not in removed and "/etc/assistive" not in removed
    assert "not a Bluetooth address" in install("--dry-run", "--pair", "a; reboot").stderr
    assert "unknown option" in install("--dry-run", "--dryrun").stderr
