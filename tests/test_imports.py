"""No modules import each other in a circle, wherever in a module the import stands."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.helpers import ROOT, write_files


def imports(folder):
    """The modules of a package, each with those of them that it imports."""
    files = {
        ".".join(file.relative_to(folder.parent).with_suffix("").parts): file
        for file in folder.rglob("*.py")
    }
    graph = {name.removesuffix(".__init__"): set() for name in files}
    for name, file in files.items():
        imported = graph[name.removesuffix(".__init__")]
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                source = resolve_name(relative, name.rpartition(".")[0])
                for alias in node.names:
                    if (member := f"{source}.{alias.name}") != f"{folder.name}.__version__":
                        imported.add(member if member in graph else source)
        imported.intersection_update(graph)
    return graph


def circle(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_no_modules_import_each_other_in_a_circle():
    graph = imports(ROOT / "tfidf_cli")
    assert "tfidf_cli.errors" in graph["tfidf_cli.options"]
    assert circle(graph) == []


@pytest.mark.parametrize(
    "code",
    [
        "import package.a",
        "from package import a",
        "from . import a",
        "def late():\n    from package.a import name",
        "if TYPE_CHECKING:\n    from .a import Name",
    ],
)
def test_a_circle_is_seen_however_it_is_written(tmp_path, code):
    files = {"__init__.py": "", "a.py": "import package.b", "b.py": code}
    graph = imports(write_files(tmp_path / "package", files))
    assert set(circle(graph)) == {"package.a", "package.b"}
