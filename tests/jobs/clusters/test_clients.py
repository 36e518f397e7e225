import asyncio
import threading
from contextlib import contextmanager

from queens_jobs.clusters.clients import own_cluster
from queens_jobs.clusters.local import Local


def test_a_timer_that_a_closed_cluster_leaves_behind_fires_before_its_loop_stops():
    fired, loops = threading.Event(), []

    @contextmanager
    def start():
        with Local(workers=1)._start() as cluster:
            loops.append(cluster.loop.asyncio_loop)
            yield cluster
        loops[0].call_soon_threadsafe(lambda: asyncio.get_running_loop().call_later(0.01, fired.set))

    with own_cluster(start, "127.0.0.1:0") as connection:
        assert connection.client.submit(abs, -3).result() == 3
    assert fired.is_set()
    assert loops[0].is_closed()
