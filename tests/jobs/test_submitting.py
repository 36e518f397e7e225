import threading
from itertools import chain
from types import SimpleNamespace

from queens_jobs.clusters.interface import Connection
from queens_jobs.running import submitting


def test_a_call_that_ends_wakes_the_driver(client, monkeypatch):
    class NeverTimesOut(threading.Event):
        def wait(self, timeout):
            assert super().wait(60), "no call woke the driver"

    monkeypatch.setattr(submitting, "threading", SimpleNamespace(Event=NeverTimesOut))
    arrivals = submitting.run_calls(Connection(client), abs, range(0, -50, -1), None)
    assert sorted(chain.from_iterable(arrivals)) == list(range(50))
