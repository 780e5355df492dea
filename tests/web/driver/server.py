"""The real command, in a process of its own."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def running_studio(*arguments, **environment):
    """Runs `portrait-style serve` on a free port, and gives its address."""
    command = [sys.executable, "-m", "portrait_style", "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
