import logging
import pickle
import pickletools
import shlex
import socket
from functools import partial
from pathlib import Path

import dask
import pytest
from msgspec.structs import replace

from queens_jobs import InputError, RunError, count
from queens_jobs.clusters import worker_jobs
from queens_jobs.clusters.batch import BatchCluster
from queens_jobs.clusters.choosing import read_cluster_file
from queens_jobs.clusters.dask_scheduler import Scheduler
from queens_jobs.clusters.local import Local
from queens_jobs.clusters.queues import Queue
from queens_jobs.running.run_task import perform
from queens_jobs.running.spec import Spec
from queens_jobs.running.transport import checked_call
from support import ROOT, planned, queens, queens_json

BATCH = 'type = "slurm"\ncores = 2\nmemory = "1GB"\nwalltime = "01:00:00"\n'


def test_every_example_loads():
    loaded = {file.stem: type(read_cluster_file(file)) for file in (ROOT / "configs").glob("*.toml")}
    assert loaded == {"local": Local, "scheduler-tls": Scheduler, "slurm": BatchCluster}
    assert queens_json("count", 9, "--tasks", 3, "--cluster", ROOT / "configs/local.toml")["total"] == "352"


def test_a_file_as_windows_saves_it(tmp_path):
    text = (
        '\ufefftype = "scheduler"\r\nscheduler_file = "~/s.json"\r\ntls_ca_file = "ca.pem"\r\ntls_cert = "/c.pem"\r\n'
    )
    (tmp_path / "c.toml").write_bytes(text.encode())
    assert read_cluster_file(tmp_path / "c.toml") == Scheduler(
        type="scheduler",
        scheduler_file=Path.home() / "s.json",
        tls_ca_file=tmp_path / "ca.pem",
        tls_cert=Path("/c.pem"),
    )


def test_flags_override_the_file():
    assert Spec.of(cluster=ROOT / "configs/slurm.toml", workers=7).cluster.workers == 7
    moved = Spec.of(cluster=ROOT / "configs/scheduler-tls.toml", scheduler="tls://127.0.0.1:1").cluster
    assert (moved.address, moved.tls_cert.name) == ("tls://127.0.0.1:1", "client.pem")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('type = "local"\nwrokers = 2', "unknown key wrokers for type local; did you mean workers?"),
        ('type = "slrum"', "did you mean slurm?"),
        ("workers = 2", "the key type is missing"),
        ('type = "local"\nworkers = "2"', "Expected `int | null`, got `str` - at `workers`"),
        ('type = "local"\nworkers = true', "got `bool` - at `workers`"),
        ('type = "local"\nworkers = 0', "Expected `int` >= 1 - at `workers`"),
        ('type = "local', "is not valid TOML"),
        ('type = "slurm"\ncores = 2', "missing required field `memory`"),
        (BATCH.replace("01:00:00", "an hour"), "walltime must look like"),
        (BATCH.replace("1GB", "lots"), "memory must look like"),
        (BATCH + "prologue = [1]", "Expected `str`, got `int` - at `prologue[0]`"),
        (BATCH + "python = 3", "Expected `str`, got `int` - at `python`"),
        ('type = "scheduler"\ntls_key = "k"', "TLS needs"),
        (BATCH + 'account = "me\\nrm x"', "account must be one line"),
        (BATCH + 'directives = ["--qos=a\\nrm x"]', "directives must be one line"),
        (BATCH + 'log_directory = "a\\u0000"', "log_directory must be one line"),
        (BATCH + "queue = 'a\" --exclusive'", "queue cannot hold '\"'"),
        (BATCH.replace("1GB", "0.0GB"), "memory must be more than zero"),
        (BATCH + "prologue = " + "[" * 5000, "is not valid TOML"),
        (BATCH + "lifetime = " + "1" * 5000, "is not valid TOML"),
        ("type = 0x" + "f" * 5000, "is not text"),
        (BATCH.replace("= 2", "= 0x" + "f" * 5000), "at `cores`"),
        (BATCH.replace("01:", "1" * 5000 + ":"), "walltime must look like"),
        (BATCH.replace("1GB", "1" * 5000 + "GB"), "memory must look like"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_is_named_with_its_file(text, message, tmp_path):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError) as refusal:
        read_cluster_file(tmp_path / "c.toml")
    assert message in str(refusal.value) and "c.toml" in str(refusal.value)


def test_a_dry_run_prints_the_job_script_and_touches_nothing(tmp_path):
    script = queens(
        "enumerate", 20, "--out", "run", "--cluster", ROOT / "configs/slurm.toml", "--dry-run", cwd=tmp_path
    ).stdout
    assert all(text in script for text in ("#SBATCH -t 02:00:00", "tls://", "--tls-key", "--lifetime 6960s"))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("system", "directive"), [("pbs", "#PBS -A me"), ("sge", "#$ -P me"), ("lsf", '#BSUB -P "me"')]
)
def test_other_batch_systems_get_their_scripts(system, directive):
    assert directive in BatchCluster(type=system, cores=2, memory="1GB", walltime="01:00:00", account="me").job_script()


@pytest.mark.parametrize("system", ["slurm", "pbs", "sge", "lsf"])
def test_each_value_is_one_word_of_the_script(system, tmp_path):
    values = {"queue": "a --exclusive", "account": "b #c", "log_directory": tmp_path / "my logs", "interface": "d;e"}
    script = BatchCluster(type=system, cores=2, memory="1GB", walltime="01:00:00", **values).job_script()
    words = shlex.split(script)
    assert {"a --exclusive", "b #c", "d;e"} <= set(words) and "'d;e'" in script
    assert sum(word.startswith(f"{tmp_path}/my logs/") for word in words) == 2 and not any(tmp_path.iterdir())


def test_the_users_filters_do_not_reach_the_batch_system(tmp_path, monkeypatch):
    for name in ("sbatch", "squeue", "scancel"):
        (tmp_path / name).write_text(f"#!/bin/sh\nenv >> {tmp_path}/seen\necho 7\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    for name in ("SQUEUE_PARTITION", "SQUEUE_STATES", "SCANCEL_ACCOUNT", "SBATCH_WAIT", "SBATCH_ACCOUNT"):
        monkeypatch.setenv(name, "from-the-profile")
    queue = Queue("slurm", None)
    queue.cancel([queue.submit("true"), *queue.unfinished()])
    seen = {line for line in (tmp_path / "seen").read_text().splitlines() if "from-the-profile" in line}
    assert seen == {"SBATCH_ACCOUNT=from-the-profile"}


@pytest.mark.parametrize("own", ["--mem-per-cpu=1G", "--mem-per-gpu 1G", "--mem=0", "--mem-bind=local"])
def test_the_users_request_for_memory_replaces_ours(own):
    script = BatchCluster(type="slurm", cores=2, memory="2GB", walltime="00:10:00", directives=(own,)).job_script()
    assert f"#SBATCH {own}\n" in script and ("#SBATCH --mem=2G" in script) == ("bind" in own)


def test_jobs_on_other_slurm_clusters_are_listed_and_cancelled_there(tmp_path, monkeypatch):
    commands = {
        "sbatch": 'echo "Submitted batch job 7 on cluster ${1#--clusters=}"',
        "squeue": 'case "$*" in *--clusters=east) printf "CLUSTER: east\\n7|None\\n";; esac',
        "scancel": f'echo "$*" >> {tmp_path}/cancelled',
    }
    for name, line in commands.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    queue = Queue("slurm", tmp_path)
    east, west = (queue.submit(f"#!/bin/sh\n#SBATCH --clusters={name}\ntrue") for name in ("east", "west"))
    assert east != west and set(queue.unfinished()) == {east}
    queue.cancel([east, west])
    assert (tmp_path / "cancelled").read_text().splitlines() == ["--clusters=east 7", "--clusters=west 7"]
    (tmp_path / "slurm-7.out").write_text("the last line")
    assert queue.log_tail(east).endswith("the last line")


def test_sge_jobs_ask_for_cores_and_memory_unless_a_directive_does():
    settings = {"type": "sge", "cores": 4, "memory": "8GiB", "walltime": "01:00:00"}
    assert "#$ -pe smp 4\n#$ -l mem_free=2048M\n" in BatchCluster(**settings).job_script()
    script = BatchCluster(**settings, directives=("-pe threads 4", "-l h_vmem=9G")).job_script()
    assert "smp" not in script and "mem_free" not in script


def test_an_lsf_refusal_is_retried_and_then_shown(tmp_path, monkeypatch):
    (tmp_path / "bsub").write_text('#!/bin/sh\ncat >> "$0.scripts"\necho "No such queue." >&2\nexit 255\n')
    (tmp_path / "bsub").chmod(0o755)
    (tmp_path / "c.toml").write_text(BATCH.replace("slurm", "lsf") + 'key_directory = "keys"')
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(worker_jobs, "_BACKOFF_SECONDS", (0.01, 1))
    with pytest.raises(RunError, match="could not be submitted: No such queue"):
        count(20, tmp_path / "run", cluster=tmp_path / "c.toml")
    assert (tmp_path / "bsub.scripts").read_text().count("#BSUB -n 2") == worker_jobs.ATTEMPTS
    assert not (tmp_path / "run").exists() and not any((tmp_path / "keys").iterdir())


def test_no_bytecode_is_sent():
    envelope = checked_call(None, partial(perform, None, None, planned("count", 6).task(0)))
    named = {argument for _, argument, _ in pickletools.genops(envelope) if isinstance(argument, str)}
    assert "eval" in named and not any(name.startswith(("cloudpickle", "queens_", "types")) for name in named)
    status, record, _ = pickle.loads(envelope)
    assert (status, pickle.loads(record).counts["total"]) == ("done", 4)


@pytest.mark.parametrize(
    ("system", "submit", "accepted", "listing", "listed"),
    [
        ("slurm", "sbatch", "Project p42 has 900 hours\nSubmitted batch job 7", "squeue", "7|None\n8|launch failed"),
        ("pbs", "qsub", "7.server1", "qstat", "Job ID\n7.server1 me batch Q --\n8.server1 me batch C 00:00:01"),
        ("sge", "qsub", 'Your job 7 ("w") has been submitted', "qstat", "  7 0.5 w me qw 1\n  8 0.5 w me Eqw 1"),
        ("lsf", "bsub", "Job <7> is submitted to queue <q2>.", "bjobs", "JOBID USER STAT\n7 me PEND"),
    ],
)
def test_job_numbers_are_read_from_what_each_system_says(
    system, submit, accepted, listing, listed, tmp_path, monkeypatch
):
    for name, text in ((submit, accepted), (listing, listed)):
        (tmp_path / name).write_text(f"#!/bin/sh\ncat <<'END'\n{text}\nEND\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    queue = Queue(system, None)
    assert queue.submit("true") == "7"
    assert [job for job, state in queue.unfinished().items() if not state.is_stuck] == ["7"]


@pytest.mark.parametrize("system", ["slurm", "pbs", "sge", "lsf"])
def test_a_sites_settings_cannot_contradict_the_cluster_file(system):
    cluster = BatchCluster(type=system, cores=2, memory="2GB", walltime="01:00:00")
    site = {"interface": "lo", "job-cpu": 36, "job-mem": "109GB", "ncpus": 36, "mem": 10**11, "resource-spec": "big"}
    site |= {"env-extra": ["exit"], "job-extra": ["--exclusive"], "header-skip": ["-"], "log-directory": "/nowhere"}
    plain = cluster.job_script()
    with dask.config.set({f"jobqueue.{system}.{key}": value for key, value in site.items()}):
        assert cluster.job_script() == plain
    with dask.config.set({f"jobqueue.{system}.queue": "of-the-site"}):
        assert "of-the-site" in cluster.job_script() and "of-the-site" not in replace(cluster, queue="own").job_script()


@pytest.mark.parametrize(("address", "is_warned"), [("127.0.1.1", True), ("192.0.2.1", False)])
def test_a_host_name_that_resolves_to_loopback_gets_a_warning(address, is_warned, monkeypatch):
    warnings = []
    monkeypatch.setattr(socket, "gethostbyname", lambda name: address)
    monkeypatch.setattr(logging.getLogger("queens"), "warning", warnings.append)
    script = BatchCluster(type="slurm", cores=2, memory="2GB", walltime="01:00:00", host="auto").job_script()
    assert any("resolves to loopback" in text for text in warnings) == ("--host 127.0.0.1" in script) == is_warned


def test_a_dry_run_checks_the_memory(tmp_path):
    (tmp_path / "c.toml").write_text(BATCH.replace("cores = 2", "cores = 32").replace("1GB", "2GB"))
    refusal = queens("count", 26, "--cluster", tmp_path / "c.toml", "--dry-run", code=2).stderr
    assert "each worker job has 2.0 GB for 32 threads" in refusal
