"""A real Slurm with one node, on loopback, for the soak and for the tests. Its daemons need root."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch


def slurm_says(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options).stdout.strip()


def queue_is_empty():
    listing = subprocess.run(["squeue", "--noheader"], capture_output=True)
    return (listing.returncode, listing.stdout) == (0, b"")


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Daemon:
    def __init__(self, *command):
        self._command = command

    def __enter__(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return self

    def __exit__(self, *error):
        self._process.terminate()
        self._process.wait()

    @contextmanager
    def down(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()


@contextmanager
def one_node_slurm(cpus=2):
    """Start Slurm, point SLURM_CONF at it, and yield its controller. The partition "short" allows only one minute."""
    with ExitStack() as stack:
        folder, host = Path(stack.enter_context(tempfile.TemporaryDirectory())), socket.gethostname().split(".")[0]
        for name in ("state", "spool"):
            (folder / name).mkdir()
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(64))
        settings = [
            "ClusterName=test",
            f"SlurmctldHost={host}(127.0.0.1)",
            f"SlurmctldPort={free_port()}",
            f"SlurmdPort={free_port()}",
            "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny",
            "SlurmUser=root",
            "AuthType=auth/munge",
            f"AuthInfo=socket={folder}/munge.sock",
            "ProctrackType=proctrack/linuxproc",
            "TaskPlugin=task/none",
            "MpiDefault=none",
            "SelectType=select/cons_tres",
            "SelectTypeParameters=CR_Core",
            "SchedulerParameters=batch_sched_delay=0,sched_interval=1",
            f"StateSaveLocation={folder}/state",
            f"SlurmdSpoolDir={folder}/spool",
            f"SlurmctldPidFile={folder}/slurmctld.pid",
            f"SlurmdPidFile={folder}/slurmd.pid",
            "SlurmdParameters=config_overrides",
            f"NodeName={host} NodeAddr=127.0.0.1 CPUs={cpus} RealMemory=8000",
            "PartitionName=main Nodes=ALL Default=YES State=UP",
            "PartitionName=short Nodes=ALL MaxTime=1 State=UP",
        ]
        (folder / "slurm.conf").write_text("".join(f"{line}\n" for line in settings))
        stack.enter_context(patch.dict(os.environ, SLURM_CONF=str(folder / "slurm.conf")))
        files = (f"--{name}-file={folder}/{name}" for name in ("key", "pid", "log", "seed"))
        stack.enter_context(Daemon("munged", "--force", "--foreground", f"--socket={folder}/munge.sock", *files))
        wait_until((folder / "munge.sock").exists)
        controller = stack.enter_context(Daemon("slurmctld", "-D"))
        stack.enter_context(Daemon("slurmd", "-D"))
        wait_until(lambda: slurm_says("sinfo", "--noheader", "--format=%T") == "idle")
        try:
            yield controller
        finally:
            slurm_says("scancel", "--user=root")
            wait_until(queue_is_empty)
