import json
import signal
import time
from importlib import import_module

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import fs

from queens_jobs import InputError, RunError, enumerate_solutions
from queens_jobs.storage import lease, object_store, retrying
from queens_jobs.storage.opening import open_store
from queens_jobs.storage.stores import write
from support import JOB, JOB_N, JOB_TASKS, driver, hashes, held_driver, python, queens, queens_json, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("s3")]
SECRET = "dummy-secret-key"
RUN = "s3://bucket/run"


@pytest.fixture
def s3(monkeypatch):
    """Start a local S3 server, point the AWS environment variables at it, and yield it with a pyarrow client."""
    server = import_module("s3_server").S3Server()  # moto is not installed for the default tests
    endpoint = f"http://127.0.0.1:{server.port}"
    env = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    server.start()
    system = fs.S3FileSystem(endpoint_override=endpoint, region="us-east-1", allow_bucket_creation=True)
    system.create_dir("bucket")
    yield server, system
    server.stop()


def download(system, folder, to):
    fs.copy_files(folder, str(to), source_filesystem=system, destination_filesystem=fs.LocalFileSystem())
    return to


def wait_for_journal(system):
    wait_until(lambda: system.get_file_info(fs.FileSelector("bucket/run/_journal", allow_not_found=True)))


def test_a_run_is_killed_resumed_verified_and_analysed(s3, tmp_path, undisturbed, finished_run, gate):
    _, system = s3
    run, local = "s3://bucket/run", finished_run(JOB_N, tasks=JOB_TASKS)
    with held_driver(gate, *JOB, "--out", run, "--workers", 1) as process:
        wait_for_journal(system)
        assert "another driver" in queens(*JOB, "--out", run, code=2).stderr
        process.kill()
    assert 0 < queens_json("status", run)["share"] < 1
    with pytest.raises(pa.ArrowInvalid, match="UNFINISHED"):
        pq.read_table("bucket/run/data", filesystem=system)
    resumed = queens(*JOB, "--out", run)
    assert len(pq.read_table("bucket/run/data", filesystem=system)) == 285053
    assert "Resuming" in resumed.stderr and SECRET not in resumed.stderr + resumed.stdout
    assert queens_json("verify", run, "--recompute", 2)["faults"] == []

    assert hashes(download(system, "bucket/run", tmp_path) / "data") == undisturbed
    assert not any(SECRET.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    assert queens_json("stats", run)["agrees_with_oeis"]
    for command, *flags in (("sample", "-k", 5, "--seed", 1), ("show", "--offset", 10**5, "--limit", 2)):
        assert queens_json(command, run, *flags) == queens_json(command, local, *flags)
    query = "SELECT count(*) FROM solutions WHERE q11 = 3"
    assert queens_json("sql", run, query) == queens_json("sql", local, query)
    assert queens_json("status", "s3://bucket")["complete"]  # the bucket is read as a directory of shards
    source = f"import queens_jobs; run = queens_jobs.open_run({run!r})\n"
    source += "print(run.dataset().count_rows(), run.dataframe().orbit.sum().compute())"
    assert python(source).stdout == "285053 2279184\n"


@pytest.mark.parametrize("prefix", [None, "run/"])
def test_repair_and_overwrite(prefix, s3):
    server, system = s3
    server.prefix = prefix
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


def test_wrong_credentials_and_a_wrong_endpoint_are_not_waited_for(s3):
    server, _ = s3
    server.prefix = "elsewhere/"
    assert "ACCESS_DENIED" in queens("enumerate", 8, "--out", RUN, code=2).stderr
    assert len([request for request in server.requests if "prefix=run" in request[2]]) == 1
    with server.down():
        assert "cannot reach" in queens("enumerate", 8, "--out", RUN, code=2).stderr


def test_a_store_that_stays_down_stops_the_run(s3, monkeypatch):
    server, _ = s3
    monkeypatch.setattr(retrying, "PATIENCE_SECONDS", 3)
    publish = object_store.ObjectStore.publish

    def publish_and_go_down(store, draft, name):
        publish(store, draft, name)
        if name.startswith("_journal"):
            server.stop()

    monkeypatch.setattr(object_store.ObjectStore, "publish", publish_and_go_down)
    with pytest.raises(RunError, match=f"(?s)cannot use {RUN}.*NETWORK_CONNECTION.*same command again"):
        enumerate_solutions(JOB_N, RUN, tasks=JOB_TASKS, workers=1)


def test_ctrl_c_ends_the_wait_for_a_store(s3, gate):
    server, system = s3
    with held_driver(gate, *JOB, "--out", RUN, "--workers", 1) as process:
        wait_for_journal(system)
        with server.down():
            time.sleep(6)  # an outage long enough that the driver must renew its lease before it goes on
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130


def test_a_long_run_rides_out_throttling_and_an_outage(s3):
    server, _ = s3
    server.throttle = 0.05
    with driver("enumerate", 13, "--tasks", 2000, "--out", RUN, "--json") as process:
        wait_until(lambda: any(key == "run/data/part-0001000.parquet" for _, key, _ in server.requests[-200:]), 300)
        with server.down():
            time.sleep(30)  # the outage
        output, messages = process.communicate(timeout=600)
    assert process.returncode == 0 and json.loads(output)["agrees_with_oeis"], messages
    assert server.throttled > 100  # the most retries that the SDK's standard strategy ever makes
    assert not any("upload" in query for _, _, query in server.requests)
    assert queens_json("status", RUN)["tasks_done"] == 2000


def test_a_large_part_survives_throttling(s3, tmp_path, finished_run):
    server, system = s3
    server.throttle = 0.3
    queens("enumerate", 17, "--tasks", 1, "--out", RUN)
    assert queens_json("verify", RUN)["faults"] == []
    assert any("partNumber=5" in query for _, _, query in server.requests)
    server.throttle = 0
    assert hashes(download(system, "bucket/run/data", tmp_path)) == hashes(finished_run(17, tasks=1) / "data")


def test_a_lease_that_is_read_during_its_renewals_stays_alive(s3, monkeypatch):
    monkeypatch.setattr(lease, "_RENEW_SECONDS", 0.001)
    store = open_store(RUN)
    with lease.hold_lease(store) as held:
        assert all(lease.live_driver(store, own="another") for _ in range(200))
        assert store.has(held.name)


def test_shards_merge_into_a_store_and_out_of_it(s3, tmp_path, finished_run):
    _, system = s3
    job, shards = ("enumerate", 12, "--tasks", 9), ["s3://bucket/shards/1", tmp_path / "2"]
    for number, shard in enumerate(shards, 1):
        queens(*job, "--shard", f"{number}/2", "--out", shard)
    for out in (RUN, tmp_path / "local"):
        assert queens_json("merge", *shards, "--out", out)["agrees_with_oeis"]
        assert queens_json("verify", out)["faults"] == []
    expected = hashes(finished_run(12, tasks=9) / "data")
    assert (
        hashes(download(system, "bucket/run", tmp_path / "copy") / "data")
        == hashes(tmp_path / "local/data")
        == expected
    )


def test_an_object_that_goes_while_it_is_read_is_absent(s3):
    server, system = s3
    store = open_store(RUN)
    write(store, "_lock-a", "held")
    assert store.read("_lock-a") == b"held"
    server.before = lambda method, key: (method, key) == ("GET", "run/_lock-a") and system.delete_file(f"bucket/{key}")
    assert store.read("_lock-a") is None


def test_an_address_is_taken_whole_or_refused(s3):
    _, system = s3
    enumerate_solutions(6, "s3://bucket/runs/a#1")
    assert [entry.base_name for entry in system.get_file_info(fs.FileSelector("bucket/runs"))] == ["a#1"]
    for address in (
        "s3://bucket/runs/a?1",
        "s3://bucket/runs/a?",
        "s3://bucket/runs/a\t1",
        "s3://bucket/a?region=",
        "s3://[bucket/a",
    ):
        with pytest.raises(InputError):
            open_store(address)
