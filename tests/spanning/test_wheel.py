import shutil
import subprocess
import sys
import zipfile

import pytest

from support import ROOT, queens

pytestmark = pytest.mark.slow


def test_a_wheel_has_every_file_that_the_command_prints(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", symlinks=True, ignore=shutil.ignore_patterns(".*", "build", "runs")
    )
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", source], check=True, cwd=tmp_path)
    examples = [*ROOT.glob("configs/*"), *ROOT.glob("jobs/*.sbatch")]
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        for file in examples:
            packed = wheel.read(f"queens_jobs/templates/{file.name}").decode()
            assert packed == queens("template", file.name).stdout == file.read_text()
    assert len(examples) == 6
