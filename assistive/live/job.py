"""What the parent asks of the child."""

import os
import socket
from dataclasses import dataclass, field
from pathlib import Path

from assistive.settings import Body

ENDED = "ended"  # The child's last message, when a recording has been played to its end.


@dataclass(frozen=True)
class Job:
    source: Path | None = None
    loop: bool = False
    model: Path | None = None
    record: Path | None = None
    body: Body = field(default_factory=Body)

    def run(self, parent: socket.socket) -> None:
        os.nice(5)  # Pushed off its core while it holds the interpreter, the parent would starve the sound.
        from assistive.live.seeing import see  # The parent speaks sooner for never loading the network's libraries.

        see(self, parent)
