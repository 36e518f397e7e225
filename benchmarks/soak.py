"""Run a job on a one-node Slurm, over TLS, under a seeded stream of faults, and compare it with an undisturbed run.

    python benchmarks/soak.py count 22 --tasks 5000 --minutes 20

This needs root and Slurm. It fails unless the driver finishes by itself with the same bytes, its memory and its open
files stay level, and it leaves no job behind. Tasks are held back so that the job lasts at least the given time.
"""

import argparse
import json
import os
import random
import shutil
import ssl
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from kills import hashes
from measure import print_header, print_row, queens
from one_node_slurm import one_node_slurm, queue_is_empty, wait_until

HOOKS = Path(__file__).with_name("soak_hooks.py")
JOBS = 3
MOST_GROWTH_MB, MOST_MORE_FILES = 15, 6
CLUSTER_FILE = """
type = "slurm"
workers = {jobs}
cores = {processes}
processes = {processes}
memory = "2GB"
walltime = "00:10:00"
lifetime = {lifetime}
key_directory = "keys"
log_directory = "logs"
prologue = ["export DASK_DISTRIBUTED__WORKER__PRELOAD='[\\"soak_hooks\\"]'"]
"""


def worker_jobs(folder):
    """Return the processes of each running worker job. The first of each is Dask's nanny."""
    jobs = []
    for process in psutil.process_iter(["cmdline"]):
        if any(word.startswith(f"{folder}/keys/") for word in process.info["cmdline"] or ()):
            with suppress(psutil.NoSuchProcess):
                jobs.append([process, *process.children(recursive=True)])
    return jobs


def signal_all(processes, action):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            action(process)


def some_processes(folder, draw):
    """Choose either the worker of one job, or one whole job, or all jobs."""
    jobs = worker_jobs(folder) or [[]]
    return draw.choice([draw.choice(jobs)[1:], draw.choice(jobs), [process for job in jobs for process in job]])


@contextmanager
def killed(folder, draw):
    signal_all(some_processes(folder, draw), psutil.Process.kill)
    yield


@contextmanager
def stopped(folder, draw):
    signal_all(processes := some_processes(folder, draw), psutil.Process.suspend)
    try:
        yield
    finally:
        signal_all(processes, psutil.Process.resume)


@contextmanager
def flagged(file):
    file.touch()
    try:
        yield
    finally:
        file.unlink()


def faults(folder, controller):
    """Return, by name, how to cause each fault, and the most seconds before it comes and for which it lasts."""
    return {
        "kills": (partial(killed, folder), 60, 0),
        "stops": (partial(stopped, folder), 90, 30),
        "refusals": (lambda draw: flagged(folder / "refuse"), 240, 60),
        "restarts": (lambda draw: controller.down(), 300, 40),
        "bad disks": (lambda draw: flagged(folder / "bad-disk"), 90, 20),
    }


def keep_causing(name, fault, seed, seconds, ended):
    """Cause one kind of fault until `ended` is set, and return how often. A short soak has every kind too."""
    (cause, pause, length), draw, caused = fault, random.Random(f"{seed} {name}"), 0
    while not ended.wait(draw.uniform(0.1, 1) * min(pause, seconds / 2)):
        with cause(draw):
            ended.wait(draw.uniform(0.1, 1) * min(length, seconds / 6))
        caused += 1
    return caused


def start_driver(folder, job, seconds, tasks, processes):
    lifetime = round(min(10, seconds / 6))
    (folder / "slurm.toml").write_text(CLUSTER_FILE.format(jobs=JOBS, lifetime=lifetime, processes=processes))
    (folder / "pace.json").write_text(json.dumps([time.time(), seconds / tasks]))
    refusal = f'[ -e {folder}/refuse ] && echo "sbatch: error: Resource temporarily unavailable" >&2 && exit 1'
    (folder / "sbatch").write_text(f'#!/bin/sh\n{refusal}\nexec {shutil.which("sbatch")} "$@"\n')
    (folder / "sbatch").chmod(0o755)
    env = {
        "QUEENS_SOAK": str(folder),
        "PATH": f"{folder}:{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join([str(HOOKS.parent), *filter(None, [os.environ.get("PYTHONPATH")])]),
    }
    command = [sys.executable, HOOKS, *map(str, job), "--out", folder / "run", "--cluster", folder / "slurm.toml"]
    with (folder / "driver.log").open("w") as log:
        return psutil.Popen(command, env=os.environ | env, stdout=log, stderr=log)


def watch(driver, deadline):
    """Return the driver's memory in MB and its open files, for each second until it ends."""
    samples = []
    with suppress(psutil.NoSuchProcess):
        while driver.poll() is None:
            if time.monotonic() > deadline:
                driver.terminate()
            samples.append((driver.memory_info().rss / 1e6, driver.num_fds()))
            time.sleep(1)
    return samples


def soak(folder, job, seconds, seed, processes):
    """Run the soak in an empty directory. Return its figures by name, and a message for each thing that went wrong."""
    queens(*job, "--out", folder / "plain")
    expected, tasks = hashes(folder / "plain"), queens("status", folder / "plain").json["tasks"]
    shutil.rmtree(folder / "plain")
    ended, began = threading.Event(), time.monotonic()
    with one_node_slurm(cpus=JOBS * processes) as controller:
        driver, kinds = start_driver(folder, job, seconds, tasks, processes), faults(folder, controller)
        with ThreadPoolExecutor(len(kinds)) as pool:
            try:
                caused = {name: pool.submit(keep_causing, name, kinds[name], seed, seconds, ended) for name in kinds}
                samples = watch(driver, began + 2 * seconds + 300)
            finally:
                ended.set()
                signal_all([driver], psutil.Process.terminate)
        minutes = (time.monotonic() - began) / 60
        wait_until(queue_is_empty, 120)  # a job that could not be cancelled ends when it misses the scheduler
    log, fifth = (folder / "driver.log").read_text(), max(1, len(samples) // 5)
    (early_mb, early_files), (late_mb, late_files) = (
        map(median, zip(*some, strict=True)) for some in (samples[fifth : 2 * fifth], samples[-fifth:])
    )
    figures = {
        "Processes a job": processes,
        "Minutes": f"{minutes:.1f}",
        "Worker jobs": len(list(folder.glob("logs/*.err"))),
        **{name.capitalize(): count.result() for name, count in caused.items()},
        "Stall lines": log.lower().count("no task has advanced"),
        "Driver's MB": f"{early_mb:.0f} to {late_mb:.0f}",
        "Open files": f"{early_files:.0f} to {late_files:.0f}",
    }
    wrong = {
        f"the driver ended with {driver.wait()}:\n{log[-3000:]}": driver.wait() or "\nTraceback" in log,
        "the parts differ from those of the undisturbed run": hashes(folder / "run") != expected,
        "the driver's memory grew": late_mb > early_mb + MOST_GROWTH_MB,
        "the driver's open files grew": late_files > early_files + MOST_MORE_FILES,
    }
    return figures, [message for message, happened in wrong.items() if happened]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--processes", type=int, default=1, help="in each worker job")
    options, job = parser.parse_known_args()
    folder = Path(tempfile.mkdtemp(prefix="queens-soak-"))
    figures, wrong = soak(folder, job, 60 * options.minutes, options.seed, options.processes)
    print_header("Job", "Python", "OpenSSL", *figures)
    print_row(" ".join(job), sys.version.split()[0], ssl.OPENSSL_VERSION.split()[1], *figures.values())
    if wrong:
        sys.exit("\n".join([*wrong, f"The run and the logs are in {folder}"]))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
