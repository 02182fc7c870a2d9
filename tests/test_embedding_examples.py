"""The examples of docs/embedding.md, docs/execution.md and docs/serve.md."""

import os
import re
import runpy
import shutil
import subprocess
import sysconfig

import pytest


def test_the_python_of_the_manual(pytestconfig, monkeypatch):
    monkeypatch.chdir(pytestconfig.rootpath)
    page = (pytestconfig.rootpath / "docs/embedding.md").read_text(encoding="utf-8")
    names = {}
    for block in re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        exec(block.replace("time_limit=0.05", "time_limit=60"), names)
    assert names["task"].is_goal(names["task"].initial_state)


def test_the_robot(pytestconfig, capsys):
    runpy.run_path(pytestconfig.rootpath / "examples/warehouse/robot.py", run_name="__main__")
    _, after = capsys.readouterr().out.split("A pallet blocks a3.")
    assert "a3)" not in after
    assert "(place r0 nuts b2)" in after
    assert "by previous" in after
    assert after.endswith("Every tote is delivered.\n")


def test_the_hospital_shift(pytestconfig, capsys):
    runpy.run_path(pytestconfig.rootpath / "examples/hospital/shift.py", run_name="__main__")
    output = capsys.readouterr().out
    assert "s late" in output
    assert len(re.findall(r"Urgent: .*: repair", output)) == 2
    (broken,) = re.findall(r"(r\d) has broken down", output)
    couriers = re.findall(r"(r\d) has delivered", output)
    assert len(couriers) == 6
    assert broken not in couriers
    assert output.endswith("Every order was delivered in time.\n")


@pytest.mark.skipif(not shutil.which("c++"), reason="it needs c++")
def test_the_cpp_client(pytestconfig, tmp_path):
    folder = pytestconfig.rootpath / "examples/warehouse"
    command = ["c++", "-std=c++17", "-Wall", "-Werror", folder / "client.cpp", "-o", "client"]
    built = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    if re.search("nlohmann/json.hpp.*(No such file|not found)", built.stderr):
        pytest.skip("nlohmann/json is not installed")
    assert built.returncode == 0, built.stderr
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    output = subprocess.check_output(
        [tmp_path / "client", folder / "domain.pddl"], env=os.environ | {"PATH": path}, text=True
    )
    first, second = output.split("A pallet blocks w1.\n")
    assert first.startswith('"solved" by "search" at cost 16')
    assert second.startswith('"solved" by "repair" at cost 28')
