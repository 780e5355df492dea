import threading

import pytest

from portrait_style.errors import SettingError
from portrait_style.threads import Workers, resolve_threads


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_a_bad_count_is_refused(threads):
    with pytest.raises(SettingError, match="threads"):
        resolve_threads(threads)


def test_items_run_side_by_side_and_return_in_order():
    meeting, before = threading.Barrier(3, timeout=30), threading.active_count()
    with Workers(3) as workers:
        assert workers.map(lambda item: (meeting.wait(), item)[1], "abcdef") == list("abcdef")
    assert threading.active_count() <= before


def test_an_error_in_any_thread_reaches_the_caller():
    with Workers(2) as workers, pytest.raises(ZeroDivisionError):
        workers.map(lambda item: 1 / item, [3, 2, 0, 1])
