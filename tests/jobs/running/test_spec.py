"""Every public function checks where it is told to work, even if the work is too quick to go there."""

import asyncio
import inspect

import pytest
from distributed import Client

import queens_jobs
from queens_jobs import InputError, open_run
from queens_jobs.api.run import Run
from support import ROOT

CALLS = {
    "enumerate_solutions": lambda run, out: (6, out),
    "count": lambda run, out: (6,),
    "stats": lambda run, out: (6,),
    "merge": lambda run, out: ([run], out),
    "verify": lambda run, out: (run,),
    "sample": lambda run, out: (6, 1, 1),
    "estimate": lambda run, out: (6, 1),
    "puzzles": lambda run, out: (6, 1, 1),
    "nth": lambda run, out: (6, 0),
    "rank": lambda run, out: ((1, 3, 0, 2),),
    "Run.stats": lambda run, out: (open_run(run),),
    "Run.report": lambda run, out: (open_run(run), out),
}
PUBLIC = {name: getattr(queens_jobs, name) for name in queens_jobs.__all__}
PUBLIC |= {f"Run.{name}": method for name, method in vars(Run).items()}


@pytest.fixture(scope="module")
def closed(client):
    with Client(client.scheduler.address, set_as_default=False) as other:
        return other


def test_every_function_with_a_client_is_tried():
    functions = {name: function for name, function in PUBLIC.items() if inspect.isfunction(function)}
    assert {name for name, function in functions.items() if "client" in inspect.signature(function).parameters} == set(
        CALLS
    )


@pytest.mark.parametrize("name", CALLS)
def test_a_cluster_file_works_and_a_bad_value_is_refused(name, finished_run, client, closed, tmp_path):
    function, arguments = PUBLIC[name], CALLS[name](finished_run(6), tmp_path / "out")
    for where, message in (
        ({"client": "tcp://127.0.0.1:1"}, "must be a Dask Client"),
        ({"client": closed}, "is closed"),
        ({"client": client, "workers": 1}, "brings its own workers"),
        ({"client": client, "cluster": ROOT / "configs/local.toml"}, "not both"),
        ({"cluster": tmp_path / "none.toml"}, "cannot read"),
        ({"cluster": ""}, "is empty"),
        ({"cluster": 3}, "give the path"),
        ({"workers": 0}, "workers must be"),
    ):
        with pytest.raises(InputError, match=message):
            function(*arguments, **where)
    assert not any(tmp_path.iterdir())
    assert function(*arguments, cluster=ROOT / "configs/local.toml") is not None


def test_an_asynchronous_client_is_refused(client):
    async def count():
        async with Client(client.scheduler.address, asynchronous=True, set_as_default=False) as other:
            queens_jobs.count(6, client=other)

    with pytest.raises(InputError, match="is asynchronous"):
        asyncio.run(count())
