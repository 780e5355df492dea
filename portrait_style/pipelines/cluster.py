"""Sends the pictures of a batch to a Dask cluster. Only the client reads and writes the user's files."""

import functools
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from portrait_style.errors import InputError, PortraitStyleError, needs_extra
from portrait_style.pipelines.jobs import Painted, as_user_error
from portrait_style.pipelines.parcels import Parcel
from portrait_style.pipelines.remote import Order
from portrait_style.settings import Settings

with needs_extra("a cluster", "cluster"):
    from distributed import Client, Future, KilledWorker

CONNECTING_SECONDS = 10
FIRST_WORKER_SECONDS = 300
# Pictures in flight: two for each worker thread, so that none waits for the network, and room for latecomers.
SLOTS = (8, 512)
POLLING_SECONDS = 0.5


class ClusterError(PortraitStyleError):
    """The cluster cannot be reached, or cannot go on."""


@contextmanager
def connect(address: str) -> Iterator[Client]:
    """TLS follows Dask's own configuration."""
    try:
        client = Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ClusterError(f"{address}: cannot reach a Dask scheduler: {_one_line(error)}") from error
    try:
        yield client
    finally:
        client.close()


class ClusterPainter:
    """`paint` blocks, and is called from `slots` threads."""

    def __init__(self, client: Client, styles: Sequence[Any], settings: Settings) -> None:
        self._client, self._closed = client, threading.Event()
        self._address = getattr(client.scheduler, "address", "the cluster")
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise ClusterError(f"{self._address}: no worker joined in {FIRST_WORKER_SECONDS} s") from error
        self.slots = min(max(2 * sum(client.nthreads().values()), SLOTS[0]), SLOTS[1])
        # Not scattered: data that was scattered dies with its worker, while a task's result is made again.
        self._order = client.submit(Order.of(styles, settings).arrive, key=f"style-{uuid4().hex}")

    def paint(self, photo: Path, styles: Sequence[int]) -> list[Painted | PortraitStyleError]:
        try:
            job = functools.partial(Order.paint, photo=Parcel.of_file(photo), styles=styles)
        except OSError as error:
            return [as_user_error(error, photo)] * len(styles)
        try:
            return self._result(self._client.submit(job, self._order, key=f"paint-{uuid4().hex}"))
        except KilledWorker:
            return [InputError(f"{photo}: several workers died painting it; they may need more memory")] * len(styles)
        except PortraitStyleError:
            raise
        except Exception as error:  # A picture's own errors come back as values, so this one is the cluster's.
            raise ClusterError(f"{self._address}: the cluster failed: {_one_line(error)}") from error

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
        self._order.release()


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__
