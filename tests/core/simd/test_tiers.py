import hashlib
import platform
import shutil
from pathlib import Path

import pytest

from queens_core.problem import Problem
from queens_core.sampling.thinning import plan_thinning, run_batch
from queens_core.simd.tiers import TIER_NAME, TIERS
from support import ROOT, every_tier, python, queens, tier_settings

CHECKS = Path(__file__).with_name("kernel_checks.py").read_text()


@every_tier
def test_each_tier_matches_the_oeis_and_the_plain_engine(tier):
    draws = run_batch(plan_thinning(Problem(32).masks()), 1, 0).draws
    found = python(CHECKS, tier_settings(tier)).stdout.split()
    assert draws.size and found == [tier, hashlib.sha256(draws.tobytes()).hexdigest()]


@pytest.mark.slow
@pytest.mark.parametrize("name", TIERS)
def test_each_tier_shares_the_tables_of_large_boards_rightly(name):
    checks = Path(__file__).with_name("ring_checks.py").read_text()
    assert python(checks, tier_settings(name)).stdout.split() == [name]


def test_numba_can_be_told_to_do_without_avx():
    source = "from queens_core.simd.tiers import TIER_NAME; print(TIER_NAME)"
    assert python(source, {"NUMBA_ENABLE_AVX": "0", "QUEENS_TIER": ""}).stdout == "simd128\n"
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
def test_a_subtree_with_too_many_solutions_is_split(tmp_path):
    """No known subtree whose paths fit in 32 bits exceeds MAX_LEAVES, so this test lowers the limit in a copy."""
    shutil.copytree(ROOT / "queens_core", tmp_path / "queens_core")
    kernel = tmp_path / "queens_core/backtracking/kernels/lane_search.py"
    source = kernel.read_text()
    assert "MAX_LEAVES = 1 << 14" in source
    kernel.write_text(source.replace("MAX_LEAVES = 1 << 14", "MAX_LEAVES = 5").replace("= 6 if WIDTH", "= 0 if WIDTH"))
    check = "from queens_core import solutions as s; print(list(s(10, engine='lanes')) == list(s(10, engine='flags')))"
    assert python(check, {"NUMBA_CACHE_DIR": str(tmp_path)}, cwd=tmp_path).stdout == "True\n"


def test_an_unknown_tier_is_named():
    assert "QUEENS_TIER must be one of" in queens("show", 12, code=2, env={"QUEENS_TIER": "sse"}).stderr


def test_numba_without_its_compiler_is_explained(tmp_path):
    for arguments in (("show", 12), ("count", 15), ("enumerate", 8, "--out", tmp_path / "run"), ("puzzles", 8)):
        assert "NUMBA_DISABLE_JIT is set" in queens(*arguments, code=2, env={"NUMBA_DISABLE_JIT": "1"}).stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in TIERS if name != TIER_NAME])
def test_each_tier_gives_the_same_bytes_and_results(name):
    source = (ROOT / "tests/results.py").read_text()
    tier, *results = python(source, tier_settings(name)).stdout.splitlines()
    assert tier.endswith(name) and results == python(source).stdout.splitlines()[1:]
