"""A kernel must run no matter what is wrong with the cache."""

import importlib.util
import logging
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import locket
import pytest

from queens_core.simd import compiling
from queens_core.util.activity import current_activity
from queens_core.util.fingerprint import current_fingerprint
from support import ROOT, python

KERNEL = """
from queens_core.simd.compiling import kernel

@kernel("a sum")
def add(one, other):
    return one + other
"""
USE_IT = "import small; print(small.add(2, 3))"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/small.py").write_text(KERNEL)
    monkeypatch.chdir(tmp_path / "package")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return tmp_path / "cache/queens"


@pytest.fixture
def use(cache, monkeypatch):
    """Return a function that runs the kernel as a new process would, and returns the logged messages."""

    def run():
        messages = []
        monkeypatch.setattr(compiling, "_announced", set())
        monkeypatch.setattr(logging.getLogger("queens"), "warning", messages.append)
        specification = importlib.util.spec_from_file_location("small", os.path.abspath("small.py"))
        monkeypatch.setitem(sys.modules, "small", module := importlib.util.module_from_spec(specification))
        specification.loader.exec_module(module)
        assert module.add(2, 3) == 5
        return "\n".join(messages)

    return run


def test_processes_that_start_together_compile_once_outside_the_package(cache, tmp_path):
    started = [subprocess.Popen([sys.executable, "-c", USE_IT], stderr=subprocess.PIPE, text=True) for _ in range(3)]
    messages = [process.communicate(timeout=120)[1] for process in started]
    assert [process.returncode for process in started] == [0, 0, 0]
    assert sum("Compiling a sum" in text for text in messages) == 1
    assert len(list(cache.rglob("*.nbc"))) == len(list(tmp_path.rglob("*.nbc"))) == 1


@pytest.mark.parametrize("name", ["*.nbc", "*.nbi", "seal"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: bytes(len(data))])
def test_a_damaged_file_is_made_again(name, damage, cache, use):
    use()
    (file,) = cache.rglob(name)
    file.write_bytes(damage(file.read_bytes()))
    assert "Compiling a sum" in use() and use() == ""


def test_a_cache_may_be_deleted(cache, use):
    use()
    shutil.rmtree(cache)
    assert "Compiling a sum" in use() and use() == ""


def test_a_warm_cache_takes_no_lock_and_a_locked_cache_is_skipped(cache, use, monkeypatch):
    monkeypatch.setattr(compiling, "_LOCK_SECONDS", 0)
    use()
    with locket.lock_file(next(cache.rglob("*.lock"))):
        assert use() == ""
        next(cache.rglob("seal")).unlink()
        assert f"{cache}: another process holds its lock" in use()
        assert use() == ""  # The kernel is now cached in the temporary directory.


def test_a_full_quota_is_named_once(cache):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    second = "; import importlib; print(importlib.reload(small).add(1, 1))"
    ran = python(limit + USE_IT + second, {"PYTHONDONTWRITEBYTECODE": "1"})
    assert ran.stdout == "5\n2\n" and ran.stderr.count(str(cache)) == 1


def test_with_no_writable_directory_a_kernel_is_compiled_each_time(cache, use, tmp_path):
    for path in (cache.parent, tmp_path / f"queens-{os.getuid()}"):
        path.touch()
    assert "set NUMBA_CACHE_DIR" in use() and not list(tmp_path.rglob("*.nbc"))


def test_an_editors_files_are_no_part_of_the_source(tmp_path):
    (tmp_path / "puzzle.py").write_text("n = 8")
    clean = current_fingerprint(tmp_path)
    (tmp_path / ".#puzzle.py").symlink_to("someone@host.123")
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for name in ("._puzzle.py", "puzzle copy.py", ".ipynb_checkpoints/puzzle.py"):
        (tmp_path / name).write_text("n = 9")
    assert current_fingerprint(tmp_path) == clean
    (tmp_path / "other.py").write_text("n = 9")
    assert current_fingerprint(tmp_path) != clean


def test_installing_the_same_source_again_compiles_nothing(cache, use):
    assert "Compiling" in use()
    before = {file: file.stat().st_mtime_ns for file in cache.rglob("*.nb[ci]")}
    os.utime("small.py", (1e9, 1e9))
    assert use() == ""
    assert {file: file.stat().st_mtime_ns for file in cache.rglob("*.nb[ci]")} == before != {}


def test_loading_a_cached_kernel_does_not_import_the_compilers_library(cache):
    source = f"{USE_IT}; import sys; print('numba.np.linalg' in sys.modules)"
    assert python(source).stdout == "5\nTrue\n"
    assert python(source).stdout == "5\nFalse\n"


def test_a_progress_display_can_tell_what_is_being_compiled(use, monkeypatch):
    load, seen = compiling._load, []
    monkeypatch.setattr(compiling, "_load", lambda *arguments: seen.append(current_activity()) or load(*arguments))
    use()
    use()
    assert seen == ["compiling a sum", None] and current_activity() is None


def test_a_process_that_imported_old_code_does_not_cache_it_as_the_new(cache):
    upgrade = f"import small; open('small.py', 'w').write({KERNEL.replace('+', '* 1 *')!r})"
    assert python(f"{upgrade}; {USE_IT}").stdout == "5\n"
    assert python(USE_IT).stdout == "6\n"


def test_a_constant_of_the_problem_is_part_of_the_key(cache, tmp_path):
    copy = shutil.copytree(ROOT / "queens_core", tmp_path / "copy/queens_core")
    Path("small.py").write_text("from queens_core.problem import MAX_N\n" + KERNEL.replace("one + other", "MAX_N"))
    env, problem = {"PYTHONPATH": str(copy.parent)}, copy / "problem.py"
    upgrade = f"open({str(problem)!r}, 'a').write('MAX_N = 100')"
    assert python(USE_IT, env).stdout == python(f"import queens_core; {upgrade}; {USE_IT}", env).stdout == "32\n"
    assert python(USE_IT, env).stdout == "100\n"


def test_numbas_settings_are_part_of_the_key(cache):
    assert "Compiling" in python(USE_IT, {"NUMBA_OPT": "0"}).stderr and "Compiling" in python(USE_IT).stderr
    assert python(USE_IT, {"NUMBA_NUM_THREADS": "1"}).stderr == ""


def test_kernels_import_only_from_the_source_that_the_key_covers():
    only_for_python = "queens_core.board_arrays", "queens_jobs.model.errors"  # a type, and an exception
    files = [file for package in ("queens_core", "jobs") for file in (ROOT / package).rglob("*.py")]
    compiled = [file for file in files if re.search(r"^@(kernel|helper|subroutine)", file.read_text(), re.MULTILINE)]
    for file in compiled:
        own = ".".join(file.parent.relative_to(ROOT).parts).removeprefix("jobs.")
        source = file.read_text().replace("from queens_core.rules import Boards\n", "")  # another type
        for module in re.findall(r"^from (queens[\w.]*) import", source, re.MULTILINE):
            assert module.startswith((own, "queens_core.simd", "queens_core.problem", *only_for_python)), file
    assert len(compiled) > 15


def test_an_interrupt_while_llvm_calls_back_is_not_lost(cache):
    python(USE_IT)
    source = """
import os, signal, threading
from numba.core.codegen import CPUCodeLibrary
handled, give_code = threading.Event(), CPUCodeLibrary._object_getbuffer_hook

def interrupt(*_):
    handled.set()
    raise KeyboardInterrupt

def hook(module):
    if not handled.is_set():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)
        handled.wait(60)
    return give_code(module)

signal.signal(signal.SIGTERM, interrupt)
CPUCodeLibrary._object_getbuffer_hook = staticmethod(hook)
import small
try:
    small.add(2, 3)
except KeyboardInterrupt:
    print("interrupted", small.add(2, 3))
"""
    assert python(source).stdout == "interrupted 5\n"
