"""A cluster that we start, or that the manual tells users to start, takes work only from its owner."""

import asyncio
import logging
import os
import re
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from distributed import Security
from distributed.comm import connect

from queens_jobs.clusters import clients
from queens_jobs.clusters.local import Local
from support import BIN, JOB, ROOT, background, dask_scheduler, free_port, held_driver, wait_until


def listening(process):
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    return [link.laddr for member in family for link in member.net_connections() if link.status == "LISTEN"]


def answers_dask(port, **keys):
    """Return whether a Dask server on this port answers a process that holds no key, or the given `keys`."""

    async def ask():
        comm = await connect(f"{'tls' if keys else 'tcp'}://127.0.0.1:{port}", timeout=2, **keys)
        try:
            await comm.write({"op": "identity"})
            return "id" in await comm.read()
        finally:
            comm.abort()

    try:
        return asyncio.run(asyncio.wait_for(ask(), 3))
    except (OSError, TimeoutError):
        return False


def test_the_probe_gets_an_answer_from_an_open_scheduler(tmp_path):
    with dask_scheduler(tmp_path) as (_, address):
        assert answers_dask(address.rpartition(":")[2])


def test_a_local_job_serves_only_status_pages_and_only_on_loopback(tmp_path, gate):
    (tmp_path / "local.toml").write_text(
        f'type = "local"\nworkers = 1\ndashboard = "127.0.0.1:{(port := free_port())}"'
    )
    with held_driver(gate, *JOB, "--out", tmp_path / "run", "--cluster", tmp_path / "local.toml") as process:
        sockets = listening(process)
        assert {socket.ip for socket in sockets} == {"127.0.0.1"}
        assert [socket for socket in sockets if answers_dask(socket.port)] == []
        assert build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health").read() == b"ok"


def test_worker_processes_listen_only_on_loopback_and_take_no_strangers_work(tmp_path, gate):
    with held_driver(gate, *JOB, "--out", tmp_path / "run", "--workers", 33) as process:
        workers, sockets = psutil.Process(process.pid).children(), listening(process)
        assert len(workers) == 3 and all(listening(worker) for worker in workers)
        assert {socket.ip for socket in sockets} == {"127.0.0.1"}
        stranger = Security.temporary().get_connection_args("client")
        stranger["ssl_context"].verify_mode = ssl.CERT_NONE  # so that it is the server that refuses
        with ThreadPoolExecutor(2 * len(sockets)) as pool:
            answers = [pool.submit(answers_dask, socket.port, **keys) for socket in sockets for keys in ({}, stranger)]
        assert not any(answer.result() for answer in answers)
        assert not any("PRIVATE KEY" in word for worker in workers for word in worker.cmdline())


def test_the_link_to_the_dashboard_leads_to_it(monkeypatch):
    messages = []  # not caplog, whose handler Dask silences along with its own
    monkeypatch.setattr(logging.getLogger("queens"), "info", messages.append)
    monkeypatch.setattr(clients, "has_dashboard", lambda: True)
    with Local(workers=1).connect():
        root = re.search(r"Dashboard: (http://127\.0\.0\.1:[0-9]+)/status", messages[0])[1]
        assert build_opener(ProxyHandler({})).open(f"{root}/health").read() == b"ok"


@pytest.mark.slow
def test_the_manuals_own_scheduler_does_the_job_and_refuses_strangers(tmp_path):
    recipe = re.search(r"```sh\n(mkdir -m 700 tls.*?)```", (ROOT / "docs/clusters.md").read_text(), re.DOTALL)[1]
    recipe = recipe.replace(":8787", ":0 --port 0").replace("enumerate 16", "enumerate 8")
    env = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    with background(
        ["bash", "-ec", f"{recipe}\ntouch done\nwait"], env, cwd=tmp_path, stdin=subprocess.DEVNULL
    ) as shell:
        wait_until(lambda: (tmp_path / "done").exists() or shell.poll() is not None)
        assert (tmp_path / "runs/16/_manifest.json").exists()
        sockets = listening(shell)
        assert {socket.ip for socket in sockets} == {"127.0.0.1"}
        assert [socket for socket in sockets if answers_dask(socket.port)] == []
