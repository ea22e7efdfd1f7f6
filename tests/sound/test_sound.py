import shutil
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistive.cues.cue import Cue
from assistive.sound.mixer import Mixer
from assistive.sound.signal import RATE_HZ
from assistive.sound.tones import TONES, tone_samples
from assistive.voice.bank import SHIPPED_WORDS, load_voice
from assistive.voice.render import system_engine
from helpers import assistive

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")


def rendered(voice, *cues, seconds=2.0):
    mixer = Mixer(voice)
    for cue in cues:
        mixer.play(cue)
    return mixer.render(int(seconds * RATE_HZ))


def spectrum(samples):
    return np.fft.rfftfreq(2 * RATE_HZ, 1 / RATE_HZ), np.abs(np.fft.rfft(samples, 2 * RATE_HZ)) ** 2


def share_in_band(samples):
    hz, power = spectrum(samples)
    return power[(hz >= 300) & (hz <= 4000)].sum() / power.sum()


def pitch_hz(samples):
    hz, power = spectrum(samples)
    return hz @ power / power.sum()


def test_level_and_time_differences_have_the_right_sign_and_grow(voice):
    levels_db, leads = [], []
    for bearing_deg in (-40, -20, -6, 0, 6, 20, 40):
        left, right = rendered(voice, Cue("obstacle", words=("car",), bearing_deg=bearing_deg), seconds=0.5).T
        levels_db.append(20 * np.log10(right.std() / left.std()))
        leads.append(np.correlate(left, right, "full").argmax() - len(left) + 1)
    for values in (levels_db, leads):
        assert values[3] == 0 and all(a < b for a, b in pairwise(values))
    assert levels_db[4] > 2


def test_every_sound_is_in_band_and_starts_and_ends_without_a_click(voice):
    for name, samples in [*((name, tone_samples(name)) for name in TONES), *voice.clips.items()]:
        assert share_in_band(samples) >= 0.9, name
        assert np.abs(samples[[0, 1, -2, -1]]).max() < 0.005, name


def test_overhead_is_highest_a_drop_falls_and_a_step_rises():
    assert (
        max(("obstacle", "overhead", "drop", "step_up", "vehicle", "road"), key=lambda n: pitch_hz(tone_samples(n)))
        == "overhead"
    )
    (drop_start, drop_end), (step_start, step_end) = (
        map(pitch_hz, np.array_split(tone_samples(n), 2)) for n in ("drop", "step_up")
    )
    assert drop_start > drop_end and step_start < step_end


def test_nothing_clips_with_all_voices_at_once(voice):
    samples = rendered(voice, *(Cue("any", tone, ("camera_lost",)) for tone in TONES))
    assert 0.8 < np.abs(samples).max() < 0.9


def test_an_urgent_tone_starts_at_once_in_mid_phrase(voice):
    mixer = Mixer(voice)
    mixer.play(Cue("nearby", words=("colour_only",)))
    mixer.render(RATE_HZ // 4)
    mixer.play(Cue("drop", "drop", ("drop",)))
    after = mixer.render(2 * RATE_HZ)
    alone = rendered(voice, Cue("drop", "drop", ("drop",)))
    assert np.abs(alone[: RATE_HZ // 50]).max() > 0.3
    assert after[RATE_HZ // 100 :] == pytest.approx(alone[RATE_HZ // 100 :], abs=1e-6)


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=12))
def test_the_sound_does_not_depend_on_the_block_size(voice, blocks):
    cue, mixer = Cue("drop", "drop", ("stairs_down",), bearing_deg=9), Mixer(voice)
    mixer.play(cue)
    assert np.array_equal(np.vstack([mixer.render(n) for n in blocks]), rendered(voice, cue, seconds=3)[: sum(blocks)])


@needs_espeak
def test_the_bank_is_rendered_again_from_translated_words(tmp_path):
    (tmp_path / "mots.yaml").write_text(SHIPPED_WORDS.read_text().replace("left: left", "left: à gauche"), "utf-8")
    result = assistive("voice", "--words", tmp_path / "mots.yaml", "--name", "fr", "--out", tmp_path / "fr.zip")
    assert result.returncode == 0, result.stderr
    french = load_voice(tmp_path / "fr.zip")
    assert french.text(["left"]) == "à gauche" and 0.2 < french.duration_s(["left"]) < 1
    assert share_in_band(french.clips["left"]) > 0.9


@needs_espeak
def test_the_engine_says_all_of_a_long_text_even_if_it_starts_like_an_option():
    samples, rate_hz = system_engine(None)("--version " + "stairs going down ahead, " * 60, 175)
    assert len(samples) / rate_hz > 60


@needs_espeak
@pytest.mark.parametrize(("name", "left", "cause"), [("frxx", "left", "voice frxx"), ("fr", "''", "no sound for ''")])
def test_an_unknown_voice_or_an_empty_word_is_named_and_no_bank_is_written(tmp_path, name, left, cause):
    (tmp_path / "mots.yaml").write_text(SHIPPED_WORDS.read_text().replace("left: left", f"left: {left}"))
    result = assistive("voice", "--words", tmp_path / "mots.yaml", "--name", name, "--out", tmp_path / "fr.zip")
    assert result.returncode == 1 and cause in result.stderr
    assert not (tmp_path / "fr.zip").exists()
