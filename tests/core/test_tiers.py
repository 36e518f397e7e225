import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from queens_core._util.lazy import load
from queens_core.puzzle import Puzzle
from queens_core.sampling.thinning import plan_thinning, run_batch
from queens_core.simd.tiers import TIER_NAME, TIERS, is_native
from support import ROOT, python, queens

CHECKS = Path(__file__).with_name("kernel_checks.py").read_text()
USE_THE_VERIFIER = """
import numpy
from queens_core.puzzle import Puzzle
from queens_jobs.verification.rows import RowChecker
assert RowChecker(Puzzle(1)).first_fault(numpy.zeros((1, 1), "int8")) is None
"""
GENERIC_CPU = {"QUEENS_TIER": "", "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}


def choosing(name):
    """The environment for a process on that tier."""
    tier = load(TIERS[name])
    if not (is_native(tier) or tier.runs_anywhere):
        pytest.skip(f"this CPU lacks {tier.feature}")
    return {"QUEENS_TIER": name} if tier.feature else GENERIC_CPU


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name == TIER_NAME else pytest.mark.slow) for name in TIERS]
)
def test_each_tier_matches_the_oeis_and_the_plain_engine(name):
    draws = run_batch(plan_thinning(Puzzle(32).masks()), 1, 0).draws
    found = python(CHECKS, choosing(name)).stdout.split()
    assert draws.size and found == [name, hashlib.sha256(draws.tobytes()).hexdigest()]


@pytest.mark.slow
@pytest.mark.parametrize("name", TIERS)
def test_each_tier_shares_the_tables_of_large_boards_rightly(name):
    checks = Path(__file__).with_name("ring_checks.py").read_text()
    assert python(checks, choosing(name)).stdout.split() == [name]


def test_numba_can_be_told_to_do_without_avx():
    source = "from queens_core.simd.tiers import TIER_NAME; print(TIER_NAME)"
    assert python(source, {"NUMBA_ENABLE_AVX": "0", "QUEENS_TIER": ""}).stdout == "portable\n"
    assert "lacks avx2" in queens("show", 12, code=2, env={"NUMBA_ENABLE_AVX": "0", "QUEENS_TIER": "avx2"}).stderr


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs LLVM's x86 target")
def test_an_avx512_cpu_gets_the_compress_instruction():
    source = """
import numba
from queens_core.simd.vectors import compress, load, store
@numba.njit("(u4[::1],)")
def keep_odd(cells):
    store(cells, 0, compress(load(cells, 0), (load(cells, 0) & 1) != 0))
print(keep_odd.inspect_asm(keep_odd.signatures[0]))
"""
    cpu = {"QUEENS_TIER": "", "NUMBA_CPU_NAME": "skylake-avx512", "NUMBA_CPU_FEATURES": "+avx512f,+avx512bw"}
    assert any("vpcompressd" in line and "zmm" in line for line in python(source, cpu).stdout.splitlines())


@pytest.mark.slow
def test_a_tail_with_too_many_solutions_is_split(tmp_path):
    """No tail known to fit a path overflows the real limit, so this lowers it in a copy."""
    shutil.copytree(ROOT / "queens_core", tmp_path / "queens_core")
    kernel = tmp_path / "queens_core/backtracking/kernels/lane_search.py"
    source = kernel.read_text()
    assert "MAX_LEAVES = 1 << 14" in source
    kernel.write_text(source.replace("MAX_LEAVES = 1 << 14", "MAX_LEAVES = 5").replace("= 6 if WIDTH", "= 0 if WIDTH"))
    check = "from queens_core import solutions as s; print(list(s(10, engine='lanes')) == list(s(10, engine='flags')))"
    assert python(check, {"NUMBA_CACHE_DIR": str(tmp_path)}, cwd=tmp_path).stdout == "True\n"


def test_processes_that_start_together_compile_once_outside_the_package(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", USE_THE_VERIFIER]
    started = [subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) for _ in range(3)]
    messages = [process.communicate(timeout=120)[1] for process in started]
    assert [process.returncode for process in started] == [0, 0, 0]
    assert sum("Compiling the verifier" in text for text in messages) == 1
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_a_live_process_outlasts_its_cache(tmp_path):
    go_on = f"""
import shutil
from queens_core.colour_split.kernels import half_turn
shutil.rmtree({str(tmp_path / "cache")!r})
print(half_turn.count_symmetric(4, numpy.ones(1, "int64"), *half_turn.new_scratch()))
"""
    assert python(USE_THE_VERIFIER + go_on, {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}).stdout == "(1, 1)\n"


def test_an_unknown_tier_is_named():
    assert "QUEENS_TIER must be one of" in queens("show", 12, code=2, env={"QUEENS_TIER": "sse"}).stderr
