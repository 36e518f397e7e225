"""What the soak adds to the driver and to the workers: a disk that fails at times, and a limit on the pace.

Run as a script, this is the `queens` command. Dask preloads it into each worker. QUEENS_SOAK is the soak's directory.
"""

import json
import os
import random
import time
from contextlib import ExitStack
from pathlib import Path

from io_faults import READING, WRITING, failing
from queens_jobs.cli.main import main
from queens_jobs.running import run_stored_task

FOLDER = Path(os.environ["QUEENS_SOAK"])
_for_good = ExitStack()


def disturb_the_disk():
    """Fail a third of the operations on the run for as long as the file "bad-disk" exists."""
    is_bad = (FOLDER / "bad-disk").exists
    _for_good.enter_context(failing(FOLDER / "run", lambda: is_bad() and random.random() < 1 / 3, READING + WRITING))


def dask_setup(worker):
    """Hold each part until its share of the soak's time has passed, so that the job lasts as long on any CPU."""
    began, seconds_for_each = json.loads((FOLDER / "pace.json").read_text())
    publish = run_stored_task.publish_part

    def publish_on_time(lease, draft, task):
        time.sleep(max(0, began + (task + 1) * seconds_for_each - time.time()))
        publish(lease, draft, task)

    run_stored_task.publish_part = publish_on_time
    disturb_the_disk()


if __name__ == "__main__":
    disturb_the_disk()
    main()
