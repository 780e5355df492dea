"""The network between a browser and the studio, which a test can cut, or make hold a request back."""

import socket
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


class Line:
    def __init__(self, server):
        self.server = server
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self._listener.getsockname()[1]}/"
        self._ends = []
        self._cut = False
        self._held = None
        threading.Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def cut(self):
        self._cut = True
        _hang_up(self._ends)
        yield
        self._cut = False

    @contextmanager
    def holding(self, start):
        """Holds back each request that starts so. Gives an event that is set when the first has come."""
        arrived, released = threading.Event(), threading.Event()
        self._held = start.encode(), arrived, released
        try:
            yield arrived
        finally:
            self._held = None
            released.set()

    def close(self):
        _hang_up([self._listener, *self._ends])

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                if self._cut:
                    _hang_up([near])
                    continue
                far = socket.create_connection(("127.0.0.1", urlsplit(self.server).port))
                self._ends += near, far
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while chunk := source.recv(1 << 16):
                if (held := self._held) and chunk.startswith(held[0]):
                    held[1].set()
                    held[2].wait()
                target.sendall(chunk)
        _hang_up([source, target])


def _hang_up(ends):
    for end in list(ends):
        with suppress(OSError), end:
            end.shutdown(socket.SHUT_RDWR)
