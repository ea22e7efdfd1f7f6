"""The parent process: scenes and button presses in, sound out."""

import logging
import signal
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from assistive.cues.announcer import Announcer
from assistive.errors import InputError
from assistive.live.buttons import Buttons, key_codes
from assistive.live.choices import choices_path, save_choices, with_choices
from assistive.live.notify import is_service, notify
from assistive.live.seeing import Job
from assistive.live.speaker import Speaker
from assistive.live.supervisor import Supervisor
from assistive.scene.scene import Scene
from assistive.settings import Button, Settings, Sound, read_settings
from assistive.voice.bank import Voice, load_voice

TICK_S = 0.02
WATCHDOG_EVERY_S = 1.0


def run_wearable(settings_path: Path | None, source: Path | None, model: Path | None, *, loop: bool) -> None:
    """Runs until SIGTERM or Ctrl-C, or until `source` ends."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    settings, voice, settings_ignored = _settings_and_voice(settings_path)
    path = choices_path()
    announcer = Announcer(settings.model_copy(update={"sound": with_choices(settings.sound, path)}), voice)
    presses: deque[Button] = deque(maxlen=8)

    def save(sound: Sound) -> None:
        try:
            save_choices(sound, path)
        except OSError as error:
            logging.error("%s: %s", path, error.strerror)
            announcer.reply("not_saved")

    with ExitStack() as stack:
        saver = stack.enter_context(ThreadPoolExecutor(1))  # A slow memory card must not delay a warning.
        speaker = stack.enter_context(closing(Speaker(voice)))
        stack.enter_context(closing(Buttons(key_codes(settings.buttons), presses.append)))
        supervisor = stack.enter_context(closing(Supervisor(Job(settings.body, source, loop, model))))
        notify("READY=1")
        scene, openings, fed_s = Scene(0.0, "none"), 0, 0.0
        while not stop.is_set() and not supervisor.ended:
            scene = supervisor.next_scene(TICK_S) or replace(scene, t_s=time.monotonic())
            while presses:
                before = announcer.sound
                announcer.press(presses.popleft())
                if announcer.sound != before:
                    saver.submit(save, announcer.sound)
            if speaker.working:
                if speaker.openings != openings:  # Nothing said before the sound came (back) was heard.
                    openings = speaker.openings
                    announcer.start_afresh()
                    if settings_ignored:
                        announcer.reply("settings_ignored")
                for cue in announcer.announce(scene):
                    speaker.play(cue)
            if scene.t_s - fed_s > WATCHDOG_EVERY_S:
                fed_s = scene.t_s
                notify("WATCHDOG=1")
        if supervisor.ended:
            speaker.finish()


def _settings_and_voice(path: Path | None) -> tuple[Settings, Voice, bool]:
    """At boot nobody can read an error, so bad settings give way to the defaults. The flag says if they did."""
    try:
        settings = read_settings(path)
        key_codes(settings.buttons)
        return settings, load_voice(settings.sound.voice), False
    except InputError as error:
        if not is_service():
            raise
        logging.error("%s; using the default settings", error)
        return Settings(), load_voice(), True
