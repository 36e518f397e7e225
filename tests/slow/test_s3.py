import socket

import pytest
from pyarrow import fs

from support import BIN, LONG_JOB, background, driver, free_port, hashes, python, queens, queens_json, wait_until

pytestmark = pytest.mark.slow
SECRET = "dummy-secret-key"


@pytest.fixture
def s3():
    """The server's process, an environment that points at it, and a client."""
    port = free_port()
    env = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (
        pytest.MonkeyPatch.context() as patch,
        background([BIN / "moto_server", "-H", "127.0.0.1", "-p", port]) as server,
    ):
        for name, value in env.items():
            patch.setenv(name, value)
        wait_until(listening)
        system = fs.S3FileSystem(
            endpoint_override=env["AWS_ENDPOINT_URL"], region="us-east-1", allow_bucket_creation=True
        )
        system.create_dir("bucket")
        yield server, system


def wait_for_journal(system):
    wait_until(lambda: system.get_file_info(fs.FileSelector("bucket/run/_journal", allow_not_found=True)))


def test_a_run_is_killed_resumed_verified_and_analysed(s3, tmp_path, undisturbed, finished_run):
    _, system = s3
    run, local = "s3://bucket/run", finished_run(LONG_JOB[1], tasks=LONG_JOB[3])
    with driver(*LONG_JOB, "--out", run, "--workers", 1) as process:
        wait_for_journal(system)
        assert "another driver" in queens(*LONG_JOB, "--out", run, code=2).stderr
        process.kill()
    assert 0 < queens_json("status", run)["share"] < 1
    resumed = queens(*LONG_JOB, "--out", run)
    assert "Resuming" in resumed.stderr and SECRET not in resumed.stderr + resumed.stdout
    assert queens_json("verify", run, "--recompute", 2)["faults"] == []

    fs.copy_files("bucket/run", str(tmp_path), source_filesystem=system, destination_filesystem=fs.LocalFileSystem())
    assert hashes(tmp_path / "data") == undisturbed
    assert not any(SECRET.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    assert queens_json("stats", run)["agrees_with_oeis"]
    for command, *flags in (("sample", "-k", 5, "--seed", 1), ("show", "--offset", 10**6, "--limit", 2)):
        assert queens_json(command, run, *flags) == queens_json(command, local, *flags)
    source = f"import queens_jobs; run = queens_jobs.open_run({run!r})\n"
    source += "print(run.dataset().count_rows(), run.dataframe().orbit.sum().compute())"
    assert python(source).stdout == "1846955 14772512\n"


def test_repair_and_overwrite(s3):
    _, system = s3
    job = "enumerate", 10, "--depth", 1, "--out", "s3://bucket/run"
    queens(*job)
    system.move("bucket/run/data/part-0000001.parquet", "bucket/run/data/stray.parquet")
    assert len(queens_json("verify", "s3://bucket/run", "--repair", code=1)["faults"]) == 2
    assert queens_json(*job)["rows"] == "92"
    assert queens_json("count", 12, "--out", "s3://bucket/run", "--overwrite")["total"] == "14200"
    assert queens_json("verify", "s3://bucket/run")["faults"] == []


def test_a_missing_bucket_and_credentials_in_the_address(s3):
    assert "the bucket nowhere does not exist" in queens("enumerate", 8, "--out", "s3://nowhere/run", code=2).stderr
    message = queens("enumerate", 8, "--out", f"s3://dummy:{SECRET}@bucket/run", code=2).stderr
    assert "keep credentials out" in message and SECRET not in message


def test_the_store_stops_mid_run(s3):
    server, system = s3
    with driver(*LONG_JOB, "--out", "s3://bucket/run", "--workers", 1) as process:
        wait_for_journal(system)
        server.kill()
        _, message = process.communicate(timeout=180)
    assert process.returncode == 1 and "Traceback" not in message
    assert "s3://bucket/run" in message and "NETWORK_CONNECTION" in message and "same command again" in message
