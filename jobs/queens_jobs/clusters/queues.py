"""Submit, list and cancel the jobs of a batch system, and find their logs."""

import getpass
import logging
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import IO, NamedTuple

from queens_core.problem import InputError
from queens_jobs.clusters.job_scripts import JOB_NAME, job_class
from queens_jobs.model.errors import RunError, cause

_LISTINGS = {  # each command prints a line for every unfinished job of a user, starting with the job's number
    "slurm": "squeue --all --noheader --format=%i|%r|%P --user",
    "pbs": "qstat -u",
    "sge": "qstat -u",
    "lsf": "bjobs -u",
}
# Matches a job that is still listed but will never run. The alternatives are for Slurm (two), SGE and Torque.
_STUCK = re.compile(r"launch.failed|requeued.held| Eqw | C +[-0-9:]+ *$")
# Slurm's reasons for a job that asks for more than it may ever have. PartitionNodeLimit is not one of them, since nodes
# that are down cause it too. See https://slurm.schedmd.com/job_reason_codes.html.
_OVER_A_LIMIT = re.compile(
    r"PartitionTimeLimit|PartitionConfig|BadConstraints|MaxMemPerLimit|(QOS|Account)NotAllowed|DependencyNeverSatisfied"
    r"|(QOS|Assoc)Max\w+Per(Job|Node)(Limit)?|QOSMin\w+"
)
# Finds the job number in "Submitted batch job 7", "Your job 7", "Job <7>", or PBS's "7.server".
# A site may print other numbers first, so the last match is the one to use.
_SUBMITTED = re.compile(r"(?:^|\bjob <?)([0-9]+)", re.IGNORECASE | re.MULTILINE)
# Environment variables with these prefixes are not passed to the batch commands. If a user's profile sets them, they
# can hide our jobs from listing or cancelling, or make a submission block or become a job array.
_UNWANTED_VARIABLES = "SQUEUE_", "SCANCEL_", "SBATCH_WAIT", "SBATCH_ARRAY_INX", "LSB_BJOBS_FORMAT"
_COMMAND_SECONDS = 120
_log = logging.getLogger("queens")
_LOG_LINES, _LOG_BYTES = 8, 4000


class Listed(NamedTuple):
    reason: str | None  # why the job is waiting, if the batch system says
    is_stuck: bool  # whether it has failed, so that a new job should replace it
    is_over_a_limit: bool  # whether no job like it can start


def _listed(line: str) -> Listed:
    _, reason, partitions, *_ = *line.split("|"), "", ""
    # A job that may run in several partitions shows the reason for only one of them.
    is_over_a_limit = bool(_OVER_A_LIMIT.fullmatch(reason)) and "," not in partitions
    return Listed(None if reason in ("", "None") else reason, bool(_STUCK.search(line)), is_over_a_limit)


class Queue:
    """Runs the commands of one batch system, such as sbatch, squeue and scancel for Slurm."""

    def __init__(self, system: str, log_directory: Path | None) -> None:
        self._system, self._logs, jobs = system, log_directory or Path.cwd(), job_class(system)
        self._submit, self._cancel = shlex.split(jobs.submit_command), shlex.split(jobs.cancel_command)
        self._listing_failed = False
        self._other_clusters: set[str] = set()  # the names of other Slurm clusters that have accepted our jobs
        if not shutil.which(self._submit[0]):
            raise InputError(f"{self._submit[0]} is not on the PATH; run this where {system} jobs can be submitted")

    def submit(self, script: str) -> str:
        """Submit a job script, and return the job's id: its number, or "NUMBER;CLUSTER" on another Slurm cluster."""
        flags = _slurm_flags(script) if self._system == "slurm" else []
        with tempfile.NamedTemporaryFile("w", prefix="queens-", suffix=".sh") as file:
            file.write(script)
            file.flush()
            # LSF reads a script's directives only from its standard input.
            output = _run(self._submit, script) if self._system == "lsf" else _run([*self._submit, *flags, file.name])
        if not (numbers := _SUBMITTED.findall(output)):
            raise RunError(f"{self._submit[0]} gave no job number: {' '.join(output.split())}")
        if cluster := re.search(rf"{numbers[-1]}(?: on cluster |;)(\S+)", output):
            self._other_clusters.add(cluster[1])
            return f"{numbers[-1]};{cluster[1]}"
        return numbers[-1]

    def unfinished(self) -> dict[str, Listed] | None:
        """Return the user's jobs that are in the queue, by id, or None if the queue cannot be listed.

        Once a submission has gone to another Slurm cluster, only such clusters are listed.
        """
        try:
            return {job: state for name in self._other_clusters or [""] for job, state in self._unfinished_on(name)}
        except RunError as error:
            if "No unfinished job" in str(error):  # LSF reports an empty queue as an error
                return {}
            if not self._listing_failed:
                _log.warning(f"Cannot list the queue, and will keep trying: {error}")
            self._listing_failed = True
            return None

    def _unfinished_on(self, cluster: str) -> Iterator[tuple[str, Listed]]:
        output = _run([*_LISTINGS[self._system].split(), getpass.getuser(), *_cluster_flags(cluster)])
        for line in output.splitlines():
            if number := re.match(" *([0-9]+)", line):
                yield f"{number[1]};{cluster}" if cluster else number[1], _listed(line)

    def cancel(self, jobs: Collection[str]) -> None:
        by_cluster = defaultdict(list)
        for job in jobs:
            number, _, cluster = job.partition(";")
            by_cluster[cluster].append(number)
        for cluster, numbers in by_cluster.items():
            with suppress(RunError):  # some of the jobs may have ended already
                _run([*self._cancel, *_cluster_flags(cluster), *numbers])

    def log_tail(self, job: str) -> str:
        """Return text for an error message: the path and last lines of a job's log, or a note that it left no log."""
        number = job.partition(";")[0]
        named = re.compile(rf"((slurm|{JOB_NAME}.*)[-.][oe]?)?{number}(\.(out|err|.*\.OU|.*\.ER))?")
        with suppress(OSError):
            logs = [file for file in self._logs.iterdir() if named.fullmatch(file.name) and file.is_file()]
            # If stdout and stderr went to separate files, try the stderr file first.
            for log in sorted(logs, key=lambda file: not re.search(r"\.(err|ER|e[0-9]+)$", file.name)):
                with log.open("rb") as file:
                    if ending := log_ending(file):
                        return f"Its log, {log}, ends:{ending}"
        return f"It left no log in {self._logs}; can the nodes write there?"


def log_ending(log: IO[bytes]) -> str:
    """Return the last lines of a log, each indented on a new line."""
    log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
    return "".join(f"\n  {line}" for line in log.read().decode(errors="replace").strip().splitlines()[-_LOG_LINES:])


def _cluster_flags(cluster: str) -> list[str]:
    return [f"--clusters={cluster}"] if cluster else []


def _slurm_flags(script: str) -> list[str]:
    """Return the `#SBATCH` lines in the header of a job script as command-line arguments for sbatch.

    SBATCH_* variables override a script's directives, but flags override the variables. With flags, the cluster file
    takes precedence, and a variable still supplies what the file omits, such as the account.
    """
    header = takewhile(lambda line: line.startswith("#") or not line.strip(), script.splitlines())
    directives = [line.removeprefix("#SBATCH") for line in header if line.startswith("#SBATCH")]
    try:
        return [word for directive in directives for word in shlex.split(directive, comments=True)]
    except ValueError as error:
        raise InputError(f"a directive of the cluster file cannot be read: {error}") from None


def _run(command: list[str], stdin: str = "") -> str:
    env = {name: value for name, value in os.environ.items() if not name.startswith(_UNWANTED_VARIABLES)}
    try:
        ended = subprocess.run(
            command, input=stdin, env=env, capture_output=True, errors="replace", timeout=_COMMAND_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RunError(cause(error)) from None
    if ended.returncode:
        raise RunError(
            " ".join((ended.stderr or ended.stdout).split()) or f"{command[0]} ended with {ended.returncode}"
        )
    return ended.stdout
