"""Ctrl-C, put off until a frame is finished, so that no output is left half written."""

import signal
from typing import Any


class Interruption:
    """A second Ctrl-C stops at once."""

    happened = False

    def __enter__(self) -> "Interruption":
        self._handlers = {number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _note(self, *_: Any) -> None:
        if self.happened:
            raise KeyboardInterrupt
        self.happened = True
