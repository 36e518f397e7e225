"""The command that a worker process runs: Dask's own worker, with our settings and our TLS sockets."""

import atexit
import gc
import os
import signal
import threading
import time
from contextlib import suppress

import dask
import psutil
from distributed.cli.dask_worker import main

from queens_jobs.clusters.clients import LEAN
from queens_jobs.clusters.processes import CLOSING_SECONDS, DRIVER_VARIABLE
from queens_jobs.clusters.tls import use_in_this_process

# The processes that Dask's nanny starts import this module too.
dask.config.set(LEAN)
use_in_this_process()


def _end_with(driver: int) -> None:
    """End this process once the driver's has ended. Dask would not notice if a fork of the driver held its sockets."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(driver)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(CLOSING_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    atexit.register(gc.freeze)  # the driver waits for this process, and a last collection is slow
    if pid := os.environ.get(DRIVER_VARIABLE):
        threading.Thread(target=_end_with, args=[int(pid)], daemon=True).start()
    main()
