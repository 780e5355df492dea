"""Sends the pictures of a batch to a Dask cluster. Only the client reads and writes the user's files."""

import functools
import logging
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from portrait_style.errors import InputError, PortraitStyleError, needs_extra, one_line
from portrait_style.logs import silenced
from portrait_style.pipelines.jobs import Painted, as_user_error
from portrait_style.pipelines.packing import PackedFiles
from portrait_style.pipelines.remote import RemotePainter
from portrait_style.settings import Settings

with needs_extra("a cluster", "cluster"):
    import dask
    from distributed import Client, Future, KilledWorker

CONNECTING_SECONDS = 10
FIRST_WORKER_SECONDS = 300
# Pictures in flight: two for each worker thread, so that none waits for the network, and room for latecomers.
SLOTS = (8, 512)
POLLING_SECONDS = 0.5

_CONFIGURING = threading.Lock()  # Dask has one configuration for all threads.


class ClusterError(PortraitStyleError):
    """The cluster cannot be reached, or cannot go on."""


@contextmanager
def connect(address: str) -> Iterator[Client]:
    """TLS follows Dask's own configuration."""
    try:
        client = Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ClusterError(f"{address}: cannot reach a Dask scheduler: {one_line(error)}") from error
    with silenced(logging.CRITICAL), closing(client):  # Dask logs a lost scheduler with tracebacks.
        yield client


def worker_threads(client: Client) -> int:
    with _reporting_failure(_address_of(client)):
        return sum(client.nthreads().values())


class ClusterPainter:
    """`paint` blocks, and is called from `slots` threads."""

    def __init__(self, client: Client, styles: Sequence[Any], settings: Settings) -> None:
        self._client, self._closed = client, threading.Event()
        self._address = _address_of(client)
        remote = RemotePainter.of(styles, settings)
        with _reporting_failure(self._address):
            try:
                client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
            except TimeoutError as error:
                raise ClusterError(f"{self._address}: no worker joined in {FIRST_WORKER_SECONDS} s") from error
            self._remote = self._submit("style", remote.itself)
        self.slots = min(max(2 * worker_threads(client), SLOTS[0]), SLOTS[1])

    def paint(self, photo: Path, styles: Sequence[int]) -> list[Painted | PortraitStyleError]:
        try:
            job = functools.partial(RemotePainter.paint, photo=PackedFiles.of_file(photo), styles=styles)
        except OSError as error:
            return [as_user_error(error, photo)] * len(styles)
        with _reporting_failure(self._address):  # A picture's own errors come back as values.
            try:
                return self._result(self._submit("paint", job, self._remote))
            except KilledWorker:
                died = InputError(f"{photo}: several workers died painting it; they may need more memory")
                return [died] * len(styles)

    def _submit(self, name: str, *call: Any) -> Future:
        """Files travel in their task. Dask advises scattering large ones, but those would die with their worker."""
        with _CONFIGURING, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return self._client.submit(*call, key=f"{name}-{uuid4().hex}")

    def _result(self, future: Future) -> list[Painted | PortraitStyleError]:
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        try:
            while not done.wait(POLLING_SECONDS):
                if self._closed.is_set() or self._client.status != "running":
                    raise CancelledError("the connection was closed")
            return future.result()
        finally:
            future.release()

    def close(self) -> None:
        """Stop waiting, and let the workers drop the styles."""
        self._closed.set()
        self._remote.release()


def _address_of(client: Client) -> str:
    return getattr(client.scheduler, "address", "the cluster")


@contextmanager
def _reporting_failure(address: str) -> Iterator[None]:
    try:
        yield
    except PortraitStyleError:
        raise
    except Exception as error:  # Dask's errors for a lost connection share no other base.
        raise ClusterError(f"{address}: the cluster failed: {one_line(error)}") from error
