"""Advice to install something is given only where following it would help."""

import platform
import sys
import tomllib
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from sofai import InputError, _extras

MODULES = {"kairos-planner": "kairos"}  # the others are named after their packages


@pytest.mark.parametrize("python", [(3, 11), (3, 13), (3, 15)])
@pytest.mark.parametrize(
    ("system", "machine"),
    [
        ("linux", "x86_64"),
        ("linux", "aarch64"),
        ("linux", "ppc64le"),
        ("darwin", "arm64"),
        ("darwin", "x86_64"),
    ],
)
def test_what_is_available_follows_the_markers(pytestconfig, monkeypatch, system, machine, python):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text("utf-8"))
    extras = project["project"]["optional-dependencies"]
    environment = {
        "sys_platform": system,
        "platform_machine": machine,
        "python_version": "{}.{}".format(*python),
    }
    monkeypatch.setattr(_extras, "sys", SimpleNamespace(platform=system, version_info=python))
    monkeypatch.setattr(platform, "machine", lambda: machine)
    for extra in extras.keys() - {"test"}:
        for requirement in map(Requirement, extras[extra]):
            module = MODULES.get(requirement.name, requirement.name.replace("-", "_"))
            is_included = requirement.marker is None or requirement.marker.evaluate(environment)
            assert _extras.is_available(module) == is_included, module


@pytest.mark.parametrize(
    ("is_available", "message"), [(True, r"pip install '\.\[extra\]'"), (False, "has no wheel")]
)
def test_an_extra_is_advised_only_if_it_brings_the_module(monkeypatch, is_available, message):
    monkeypatch.setattr(_extras, "is_available", lambda module: is_available)
    _extras.require("extra", sys.__name__, purpose="this")
    with pytest.raises(InputError, match=message):
        _extras.require("extra", "no_such_module", purpose="this")
