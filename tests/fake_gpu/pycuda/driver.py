"""Stands for pycuda on the absent GPU. It refuses what the real one would get wrong or abort on."""

import atexit
import os
import threading

import numpy as np

_memory, _pinned, _pushed, _threads = {}, [], [], set()
atexit.register(lambda: _pushed and os.abort())


class Error(Exception):
    pass


def _in_context():
    assert _pushed == [threading.get_ident()], "no current context in this thread"


def init():
    if os.environ.get("FAKE_GPU") == "absent":
        raise Error("cuInit failed: no CUDA-capable device is detected")


class Context:
    def push(self):
        _threads.add(threading.get_ident())
        assert len(_threads) == 1, "more than one thread uses the context"
        _pushed.append(threading.get_ident())

    @staticmethod
    def pop():
        _pushed.pop()


class Device:
    def __init__(self, number):
        assert number == 0

    def name(self):
        return os.environ.get("FAKE_GPU_NAME", "Orin")

    def retain_primary_context(self):
        return Context()


class Stream:
    """Work happens only at `synchronize`, so a result that is read early is wrong."""

    def __init__(self):
        _in_context()
        self.handle, self._work = id(self), []
        _memory[self.handle] = self

    def synchronize(self):
        _in_context()
        while self._work:
            self._work.pop(0)()


def pagelocked_empty(shape, dtype):
    _in_context()
    assert isinstance(shape, tuple)
    _pinned.append(np.full(shape, 77, dtype))
    return _pinned[-1]


def mem_alloc(size):
    _in_context()
    block = np.zeros(size, np.uint8)
    _memory[id(block)] = block
    return id(block)


def _copy(target, source, host, stream):
    _in_context()
    assert any(host is pinned for pinned in _pinned) and target.nbytes == source.nbytes
    stream._work.append(lambda: np.copyto(target.reshape(-1).view(np.uint8), source.reshape(-1).view(np.uint8)))


def memcpy_htod_async(device, host, stream):
    _copy(_memory[device], host, host, stream)


def memcpy_dtoh_async(host, device, stream):
    _copy(host, _memory[device], host, stream)
