"""Keeps the sound on the earphones. When they go, the sound server moves it elsewhere and says nothing."""

import os
import threading
from contextlib import suppress
from typing import Any

from assistive.errors import InputError

CHECK_EVERY_S = 0.2
NOWHERE = "auto_null"  # What a server with no output plays into.
BLUETOOTH = "bluez"


class Earphones:
    """They are the output that `wanted` is part of the name of, else a Bluetooth one, else the one in use.

    With no PulseAudio or PipeWire server, a lost output kills the stream, and the speaker reopens it.
    """

    def __init__(self, wanted: str | None) -> None:
        self.lost = False
        self.sink: Any = None
        self._wanted, self._known = wanted or os.environ.get("ASSISTIVE_EARPHONES"), ""
        self._closing = threading.Event()
        try:
            import pulsectl
        except ImportError as error:
            raise InputError(
                "live sound needs pulsectl; in the project's folder, run: pip install '.[device]'"
            ) from error
        except OSError:  # No libpulse, and so no server.
            return
        threading.Thread(target=self._watch, args=(pulsectl,), daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    def _watch(self, pulsectl: Any) -> None:
        while not self._closing.wait(CHECK_EVERY_S):
            with suppress(pulsectl.PulseError, pulsectl.PulseDisconnected), pulsectl.Pulse("assistive") as server:
                while not self._closing.wait(CHECK_EVERY_S):
                    self._check(server)

    def _check(self, server: Any) -> None:
        ours = [s for s in server.sink_input_list() if s.proplist.get("application.process.id") == str(os.getpid())]
        if not ours:
            return
        sinks = [sink for sink in server.sink_list() if sink.name != NOWHERE]
        part = (self._wanted or BLUETOOTH).lower()
        choices = [sink for sink in sinks if part in f"{sink.name} {sink.description}".lower()]
        if not choices and not self._wanted:
            known = [sink for sink in sinks if sink.name == self._known]
            # A move that is made while they are still there is somebody's choice.
            chosen = not self._known or (known and not self.lost)
            choices = [sink for sink in sinks if sink.index == ours[0].sink] if chosen else known
        if choices:
            self.sink = min(choices, key=lambda sink: sink.index != ours[0].sink)
            self._known = self.sink.name
            if self.sink.index != ours[0].sink:
                server.sink_input_move(ours[0].index, self.sink.index)
        self.lost = not choices
