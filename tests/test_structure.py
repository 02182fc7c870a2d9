"""The rules of docs/architecture.md that no linter checks."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src"

# The manual names these two as a command and as a file to read. They export nothing.
NAMED_IN_THE_MANUAL = {"sofai.planning.training.rebuild", "sofai.planning.training.recipes"}


def exported_names(path):
    """The module's `__all__`, or None if it has none."""
    for statement in ast.parse(path.read_bytes()).body:
        match statement:
            case ast.Assign([ast.Name("__all__")]) | ast.AnnAssign(ast.Name("__all__")):
                return ast.literal_eval(statement.value)
    return None


def module_name(path):
    return ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")


def test_only_the_modules_of_the_api_reference_export_names():
    page = (ROOT / "docs/api.rst").read_text(encoding="utf-8")
    listed = set(re.findall(r"automodule:: (\S+)", page))
    paths = SOURCE.rglob("*.py")
    exporting = {module_name(path) for path in paths if exported_names(path) is not None}
    assert exporting == listed | {"sofai"}


def test_every_other_module_has_an_underscore():
    """The parts of the agent are the exception, since they are there to be read."""
    unmarked = {
        module_name(path)
        for path in SOURCE.rglob("*.py")
        if exported_names(path) is None and not path.stem.startswith("__")
    }
    unmarked = {name for name in unmarked if "._" not in name}
    assert {name for name in unmarked if not name.startswith("sofai.core.")} == NAMED_IN_THE_MANUAL


def test_includes_among_the_cpp_folders_point_one_way():
    included = defaultdict(set)
    for path in ROOT.glob("csrc/*/*"):
        folder = path.parent.name
        text = path.read_text(encoding="utf-8")
        included[folder] |= set(re.findall(r'#include ["<](\w+)/', text)) - {folder}
    TopologicalSorter(included).prepare()  # it raises if there is a cycle

    knows_python = [folder for folder in included if included[folder] & {"bindings", "pybind11"}]
    assert knows_python == ["bindings"]


def test_no_two_cpp_classes_that_the_linker_sees_share_a_name():
    """The linker would give both the inline members of one, such as its destructor."""
    homes = defaultdict(list)
    for path in ROOT.glob("csrc/*/*"):
        text = path.read_text(encoding="utf-8")
        linked = re.sub(r"^namespace \{$.*?^\}  // namespace$", "", text, flags=re.M | re.S)
        namespaces = tuple(re.findall(r"^namespace ([\w:]+) \{$", linked, flags=re.M)[:1])
        for name in re.findall(r"^(?:class|struct) (\w+) [:{f]", linked, flags=re.M):
            homes[*namespaces, name].append(path.relative_to(ROOT).as_posix())
    assert len(homes) > 50
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
