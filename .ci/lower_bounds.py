"""Print the oldest version that pyproject.toml allows of each dependency, for pip."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
# OR-Tools needs NumPy 2, so it cannot be installed beside the oldest NumPy.
left_out = ("test", "cp-sat")
extras = [extra for name, extra in project["optional-dependencies"].items() if name not in left_out]
declared = set(project["dependencies"]).union(*extras)
for requirement in map(Requirement, sorted(declared)):
    if requirement.marker and not requirement.marker.evaluate():
        continue
    for specifier in requirement.specifier:
        if specifier.operator == ">=":
            print(f"{requirement.name}=={specifier.version}")
