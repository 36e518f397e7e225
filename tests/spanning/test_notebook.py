"""The manual's Python examples work in a real Jupyter kernel that has only our own dependencies."""

import json
import re
import subprocess
import sys

import pytest

from support import ROOT, install, queens

pytestmark = pytest.mark.slow

# This runs in the new environment. It takes a list of cells, and prints what each printed, or its error.
RUN_CELLS = """
import json, sys, tempfile
from jupyter_client import KernelManager

def note(message):
    content = message["content"]
    outputs[-1] += content["text"] if content.get("name") == "stdout" else content.get("evalue", "")

with tempfile.TemporaryDirectory() as sockets:
    manager, outputs = KernelManager(transport="ipc", ip=f"{sockets}/kernel"), []
    manager.start_kernel(stdout=sys.stderr)
    try:
        client = manager.client()
        client.start_channels()
        client.wait_for_ready(120)
        for cell in json.load(sys.stdin):
            outputs.append("")
            client.execute_interactive(cell, output_hook=note, stop_on_error=False, timeout=600)
    finally:
        manager.shutdown_kernel(now=True)
print(json.dumps(outputs))
"""


def test_each_example_prints_what_its_comments_say(tmp_path):
    pages = [(ROOT / "docs" / name).read_text() for name in ("python.md", "analysis.md", "puzzles.md")]
    cells = [cell for page in pages for cell in re.findall(r"```python\n(.*?)```", page, re.DOTALL)]
    cells = [cell for cell in cells if "import polars" not in cell]
    cells.append("import queens_jobs\nprint(queens_jobs.count(12, engine='board', workers=2).total)  # 14200")
    cells.append("import importlib.util\nprint(importlib.util.find_spec('ipywidgets'))  # None")
    install(sys.executable, tmp_path / "venv", "--editable", ROOT, "ipykernel")
    queens("enumerate", 12, "--out", "runs/12", cwd=tmp_path)
    command = [tmp_path / "venv/bin/python", "-c", RUN_CELLS]
    outputs = json.loads(subprocess.check_output(command, input=json.dumps(cells), text=True, cwd=tmp_path))
    assert any(".sql(" in cell for cell in cells)
    assert [output.splitlines() for output in outputs] == [re.findall(r"print\(.*\)  # (.*)", cell) for cell in cells]
