"""The parent process: scenes and button presses in, sound out."""

import gc
import logging
import signal
import sys
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from assistive.cues.announcer import Announcer
from assistive.errors import InputError
from assistive.live.board import BoardWatch
from assistive.live.buttons import Buttons, key_codes
from assistive.live.choices import choices_path, save_choices, with_choices
from assistive.live.earphones import Earphones
from assistive.live.job import Job
from assistive.live.notify import is_service, notify
from assistive.live.speaker import Speaker
from assistive.live.supervisor import Supervisor
from assistive.scene.scene import Scene, Trouble
from assistive.settings import Button, Settings, Sound, read_settings
from assistive.voice.bank import Voice, load_voice

TICK_S = 0.02
WATCHDOG_EVERY_S = 1.0


def run_wearable(settings_path: Path | None, job: Job) -> None:
    """Runs until SIGTERM or Ctrl-C, or until the job's recording ends."""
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

    sys.setswitchinterval(0.001)  # How long the sound's thread may wait for the interpreter.
    gc.freeze()  # Collecting all that is loaded by now would hold up the sound for 30 ms.
    with ExitStack() as stack:
        saver = stack.enter_context(ThreadPoolExecutor(1))  # A slow memory card must not delay a warning.
        speaker = stack.enter_context(closing(Speaker(voice)))
        stack.enter_context(closing(Buttons(key_codes(settings.buttons), presses.append)))
        supervisor = stack.enter_context(closing(Supervisor(replace(job, body=settings.body))))
        earphones = stack.enter_context(closing(Earphones(settings.sound.earphones)))
        board = stack.enter_context(closing(BoardWatch()))
        notify("READY=1")
        scene, hearing, fed_s = Scene(0.0, "none"), (0, False), 0.0
        while not stop.is_set() and not supervisor.ended:
            scene = supervisor.next_scene(TICK_S) or replace(scene, t_s=time.monotonic())
            while presses:
                before = announcer.sound
                announcer.press(presses.popleft())
                if announcer.sound != before:
                    saver.submit(save, announcer.sound)
            if speaker.working:
                heard, hearing = hearing, (speaker.openings, earphones.lost)
                if hearing != heard:  # Nothing said before the sound came (back) was heard.
                    announcer.start_afresh()
                    if settings_ignored:
                        announcer.reply("settings_ignored")
                unheard = frozenset[Trouble](["earphones_lost"] if hearing[1] else [])
                for cue in announcer.announce(replace(scene, troubles=scene.troubles | board.troubles | unheard)):
                    speaker.play(cue)
            # A missing camera or output is waited for. A restart cures only this process hanging.
            if scene.t_s - fed_s > WATCHDOG_EVERY_S and not speaker.hung:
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
