"""Tells systemd that the wearable is ready, and that it is still making progress."""

import os
import socket
from contextlib import suppress


def is_service() -> bool:
    return "NOTIFY_SOCKET" in os.environ


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.setblocking(False)
            channel.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
