"""Print a pip constraint that pins each dependency to the oldest release that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
for requirements in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in requirements:
        if floor := re.fullmatch(r"([\w-]+)(?:\[.*\])?>=([^,]+)(,<.*)?", requirement):
            print(f"{floor[1]}=={floor[2]}")
