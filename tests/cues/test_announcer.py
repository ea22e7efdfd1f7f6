from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistive.cues.announcer import Announcer
from assistive.cues.phrasebook import longest_phrase_s
from assistive.cues.table import RULES
from assistive.cues.tutorial import LESSONS
from assistive.scene.scene import Hazard, Scene, Thing
from assistive.scene.surroundings import Stuff
from assistive.settings import Settings, Sound
from assistive.sound.tones import TONES
from assistive.voice.bank import SHIPPED_WORDS, read_words

START_S = 3


def heard(voice, scene_at, seconds, presses=None, **sound):
    """Cues by time, after a quiet start. `scene_at(t)` gives the scene's fields."""
    announcer, cues = Announcer(Settings(sound=Sound(**sound)), voice), []
    for tick in range(-START_S * 20, round(seconds * 20)):
        t_s = tick / 20
        if presses and t_s in presses:
            announcer.press(presses[t_s])
        scene = Scene(t_s + START_S, **{"mode": "rgbd", **(scene_at(t_s) if t_s >= 0 else {})})
        cues += [(t_s, cue) for cue in announcer.announce(scene) if t_s >= 0]
    return cues


def said(cues):
    return [cue.text for _, cue in cues if cue.text]


def hazard(kind="obstacle", distance_m=3.0, label=None, bearing_deg=0.0, track=1, **more):
    return Hazard(kind, label, distance_m, bearing_deg, track, **more)


def person(track=1, bearing_deg=-30.0, distance_m=2.0):
    return Thing("person", distance_m, bearing_deg, track)


def test_the_table_the_wording_and_the_bank_agree(voice):
    assert voice.texts == read_words(SHIPPED_WORDS)
    assert all(rule.tone in (*TONES, None) and set(rule.words) <= voice.clips.keys() for rule in RULES.values())
    assert {tone for _, tone, _ in LESSONS} >= TONES.keys() - {"press", "wake"}
    assert longest_phrase_s(voice) <= 1.5


def test_a_clear_walk_has_only_the_tick_and_a_dead_camera_none(voice):
    assert [(t_s, cue.name) for t_s, cue in heard(voice, lambda t: {}, 45)] == [(t, "alive") for t in (12, 27, 42)]
    dead = heard(voice, lambda t: {"mode": "none", "lost": frozenset({"rgb", "depth"})}, 31)
    assert [cue.name for _, cue in dead] == ["camera_lost"] * 7


def test_colour_alone_is_told_once_and_its_limits_again_and_again(voice):
    cues = heard(voice, lambda t: {"mode": "rgb", "lost": frozenset({"depth"})} if t < 100 else {}, 102)
    assert said(cues) == ["no depth", *["most hazards unseen"] * 3, "depth restored"]


@pytest.mark.parametrize("before", [set(), {"depth"}])
def test_after_the_whole_camera_was_lost_each_stream_is_told_of_once(voice, before):
    def scene_at(t_s):
        return {"mode": "rgb", "lost": frozenset(before if t_s < 4 else {"rgb", "depth"} if t_s < 7 else {"depth"})}

    faults = [cue.name for _, cue in heard(voice, scene_at, 12) if cue.name != "colour_only"]
    assert sorted(faults) == ["camera_lost", "depth_lost", "rgb_back"]


@pytest.mark.parametrize(
    ("seen", "sound", "text"),
    [
        (hazard(label="car", bearing_deg=-12), {}, "car, left"),
        (hazard("drop", 2.3, form="stairs"), {}, "stairs down, two metres"),
        (hazard("drop", 2.0, form="kerb"), {"units": "feet"}, "step down, six feet"),
        (hazard("step_up", 2.2), {"units": "steps"}, "step up, three steps"),
        (hazard("road", estimated=True), {}, "road ahead"),
        (hazard("vehicle", label="bus", bearing_deg=28), {"directions": "clock"}, "bus, one o'clock"),
        (hazard(label="unheard_of"), {"verbosity": "low"}, "obstacle"),
        (hazard(label="car", bearing_deg=20), {"verbosity": "low", "mono": True}, "car, right"),
    ],
)
def test_a_hazard_is_a_tone_and_then_few_words(voice, seen, sound, text):
    t_s, cue = heard(voice, lambda t: {"hazards": (seen,)}, 0.1, **sound)[0]
    assert (t_s, cue.tone, cue.text) == (0, seen.kind, text)
    assert cue.bearing_deg == (0 if sound.get("mono") else seen.bearing_deg)


def test_high_verbosity_adds_the_distance_as_it_is_by_then(voice):
    cues = heard(voice, lambda t: {"hazards": (hazard(distance_m=3.4 - t),)}, 2.5, verbosity="high")
    assert said(cues) == ["obstacle ahead", "two metres"]


def test_the_pulse_quickens_and_then_calms_when_the_wearer_stands(voice):
    def approach(t_s):
        distance_m = max(3.5 - t_s, 0.5)
        return {"hazards": (hazard(distance_m=distance_m, contact_s=distance_m if t_s < 3 else None),)}

    cues = heard(voice, approach, 20)
    gaps_s = [(t_s, later_s - t_s) for (t_s, _), (later_s, cue) in pairwise(cues) if cue.name == "obstacle"]
    nearing_s = [gap_s for t_s, gap_s in gaps_s if t_s < 2.7]
    assert nearing_s[0] > 2 * nearing_s[-1] and all(a >= b - 0.06 for a, b in pairwise(nearing_s))
    assert 2 <= sum(t_s > 6 for t_s, cue in cues if cue.name == "obstacle") <= 3
    assert said(cues) == ["obstacle ahead"]


def test_a_thing_is_named_again_after_30_s_or_when_it_becomes_dangerous(voice):
    assert [t_s for t_s, cue in heard(voice, lambda t: {"things": (person(),)}, 35) if cue.text] == [0, 30]
    cues = heard(voice, lambda t: {"things": (person(),), "hazards": (hazard(label="person"),) * (t > 6)}, 9)
    assert said(cues) == ["person", "person ahead"]


def test_a_crowd_is_one_phrase(voice):
    crowd = tuple(person(track, track * 8 - 30) for track in range(8))
    assert said(heard(voice, lambda t: {"things": crowd}, 25)) == ["people ahead"]


def test_danger_interrupts_and_what_is_no_longer_true_is_dropped(voice):
    def scene_at(t_s):
        things = (person(),) * (t_s < 0.5) + (Thing("car", 3, 20, 5),) * (0.3 < t_s < 0.9)
        return {"things": things, "hazards": (hazard("overhead", track=9),) * (0.2 <= t_s < 1)}

    cues = [(t_s, cue) for t_s, cue in heard(voice, scene_at, 8) if cue.text]
    assert [(t_s, cue.text) for t_s, cue in cues] == [(0, "person"), (0.2, "overhead ahead")]
    assert cues[0][1].tone == "wake" and cues[1][1].silences_speech


def test_a_change_of_ground_is_told_once_and_a_flicker_never(voice):
    def scene_at(t_s):
        return {"surface": "road" if 4 < t_s < 4.5 or t_s > 9 else None if 6 < t_s < 7.5 else "sidewalk"}

    assert said(heard(voice, scene_at, 20)) == ["sidewalk", "road"]


def test_sound_thins_out_at_a_kerb(voice):
    scene = {"hazards": (hazard("drop", 0.6),), "surface": "sidewalk", "free_path_deg": 20.0}
    cues = heard(voice, lambda t: scene | {"things": (person(int(t) + 2),)}, 12, style="beacon")
    assert {cue.name for t_s, cue in cues if t_s > 3.5} == {"drop"} and sum(t_s > 3.5 for t_s, _ in cues) <= 2


@pytest.mark.parametrize(
    ("surface", "sounds"), [("sidewalk", True), ("road", False), ("crosswalk", False), (None, False)]
)
def test_the_beacon_sounds_only_on_a_known_footway(voice, surface, sounds):
    cues = heard(voice, lambda t: {"surface": surface, "free_path_deg": -16.0}, 5, style="beacon")
    assert {cue.bearing_deg for _, cue in cues if cue.name == "beacon"} == ({-16} if sounds else set())


def test_the_soundscape_sweeps_left_to_right(voice):
    scene = {"things": (Thing("dog", 2, 0, 1),), "stuff": (Stuff("wall", 1, 30, False), Stuff("road", 3, -30, False))}
    cues = heard(voice, lambda t: scene, 2, style="soundscape")
    assert [cue.tone for _, cue in cues] == ["near_road", "near_dog", "near_wall"]


def test_describe_goes_from_the_ground_then_left_to_right_and_repeat_repeats(voice):
    scene = {"surface": "floor", "things": (Thing("seat", 1.1, 25, 1),), "stuff": (Stuff("door", 3.2, -20, True),)}
    cues = heard(voice, lambda t: scene, 10, {1: "describe", 9: "repeat"})
    assert said(cues) == ["floor, door, left, about, three metres, seat, right, one metre"] * 2


def test_a_hush_hides_no_warning_or_fault_and_ends_by_itself(voice):
    def scene_at(t_s):
        lost = frozenset({"rgb"} if 20 < t_s < 25 else ())
        return {
            "things": (person(),) * (t_s > 1),
            "hazards": (hazard("drop", track=2),) * (10 < t_s < 11),
            "lost": lost,
        }

    names = [cue.name for _, cue in heard(voice, scene_at, 64, {0: "hush"}) if cue.text]
    assert names == ["reply", "drop", "rgb_lost", "rgb_back", "reply", "nearby"]


def test_a_real_warning_ends_the_tutorial(voice):
    cues = heard(voice, lambda t: {"hazards": (hazard("drop"),) * (8 < t < 9)}, 20, {0: "tutorial"})
    lesson_s = [t_s for t_s, cue in cues if cue.name == "tutorial"]
    assert len(lesson_s) > 2 and max(lesson_s) <= 8


@given(
    st.lists(
        st.sampled_from(["describe", "repeat", "louder", "quieter", "style", "status", "hush", "tutorial"]), max_size=20
    )
)
def test_every_press_is_confirmed_at_once(voice, buttons):
    presses = {index / 4: button for index, button in enumerate(buttons)}
    cues = heard(voice, lambda t: {}, 6, presses)
    assert [t_s for t_s, cue in cues if cue.name == "reply" and cue.tone and cue.gain > 0] == list(presses)


@pytest.mark.parametrize(("after_s", "count"), [(0.2, 2), (1.0, 2), (3, 1)])
def test_a_fault_that_is_told_only_once_is_told_again_if_another_cuts_it_off(voice, after_s, count):
    cues = heard(voice, lambda t: {"troubles": frozenset(["engine_lost", "too_slow"][: 1 + (t >= after_s)])}, 10)
    assert [cue.name for _, cue in cues] == ["engine_lost", "too_slow", "engine_lost"][: 1 + count]
