"""A short soak: a job on a real Slurm, over TLS, outlives every kind of fault. benchmarks/soak.py runs longer ones."""

import pytest

from soak import soak

pytestmark = pytest.mark.slow


def test_a_job_outlives_a_stream_of_faults(tmp_path):
    figures, wrong = soak(tmp_path, ("enumerate", 16, "--tasks", 600), seconds=60, seed=1, processes=2)
    assert [message for message in wrong if "grew" not in message] == []  # a minute is too short to judge a level
    assert figures["Worker jobs"] > 5
    assert all(figures[fault] for fault in ("Kills", "Stops", "Refusals", "Restarts", "Bad disks"))
