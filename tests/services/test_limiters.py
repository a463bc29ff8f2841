from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from app.services.limiters import Busy, Limiter


def test_past_its_limits_it_refuses_and_those_who_wait_get_their_turn():
    limiter, is_waiting = Limiter(at_once=1, waiting=1), Event()

    def wait():
        with limiter.turn(before_waiting=is_waiting.set):
            return "done"

    with ThreadPoolExecutor() as threads:
        with limiter.turn():
            second = threads.submit(wait)
            assert is_waiting.wait(30)
            with pytest.raises(Busy):
                wait()
            assert not second.done()
        assert second.result() == wait() == "done"


def test_a_wait_that_lasts_too_long_gives_up_its_place():
    limiter = Limiter(at_once=1, waiting=1, seconds=0.01)
    waits = []
    with limiter.turn():
        for _ in range(2):
            with pytest.raises(Busy), limiter.turn(lambda: waits.append("began")):
                pass
    assert waits == ["began", "began"]
