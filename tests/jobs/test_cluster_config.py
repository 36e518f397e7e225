from pathlib import Path

import pytest

from queens_jobs import InputError
from queens_jobs.running.batch import job_script
from queens_jobs.running.cluster_config import Batch, Existing, Local, choose_cluster, read_cluster_file
from support import ROOT, queens, queens_json

BATCH = 'type = "slurm"\ncores = 2\nmemory = "1GB"\nwalltime = "01:00:00"\n'


def test_every_example_loads():
    loaded = {file.stem: type(read_cluster_file(file)) for file in (ROOT / "configs").iterdir()}
    assert loaded == {"local": Local, "scheduler-tls": Existing, "slurm": Batch}
    assert queens_json("count", 9, "--tasks", 3, "--cluster", ROOT / "configs/local.toml")["total"] == "352"


def test_a_file_as_windows_saves_it(tmp_path):
    text = (
        '\ufefftype = "scheduler"\r\nscheduler_file = "~/s.json"\r\ntls_ca_file = "ca.pem"\r\ntls_cert = "/c.pem"\r\n'
    )
    (tmp_path / "c.toml").write_bytes(text.encode())
    assert read_cluster_file(tmp_path / "c.toml") == Existing(
        None, Path.home() / "s.json", tmp_path / "ca.pem", Path("/c.pem")
    )


def test_flags_override_the_file():
    assert choose_cluster(workers=7, file=ROOT / "configs/slurm.toml").workers == 7
    moved = choose_cluster(scheduler="tls://127.0.0.1:1", file=ROOT / "configs/scheduler-tls.toml")
    assert (moved.address, moved.tls_cert.name) == ("tls://127.0.0.1:1", "client.pem")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('type = "local"\nwrokers = 2', "unknown key wrokers for type local; did you mean workers?"),
        ('type = "slrum"', "did you mean slurm?"),
        ("workers = 2", "the key type is missing"),
        ('type = "local"\nworkers = "2"', "workers must be a whole number"),
        ('type = "local"\nworkers = true', "workers must be a whole number"),
        ('type = "local"\nworkers = 0', "workers must be a whole number from 1"),
        ('type = "local', "is not valid TOML"),
        ('type = "slurm"\ncores = 2', "needs memory, walltime"),
        (BATCH.replace("01:00:00", "an hour"), "walltime must look like"),
        (BATCH.replace("1GB", "lots"), "memory must look like"),
        (BATCH + "prologue = [1]", "prologue must be a list of strings"),
        ('type = "scheduler"\ntls_key = "k"', "TLS needs"),
    ],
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
    assert directive in job_script(Batch(system, 2, "1GB", "01:00:00", account="me"))
