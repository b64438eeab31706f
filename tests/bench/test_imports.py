"""The package's imports point one way."""

import ast
from graphlib import TopologicalSorter

from harness import ROOT

BENCH = ROOT / "bench"
MODULES = {
    ".".join(path.relative_to(BENCH).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (BENCH / "halolife_bench").rglob("*.py")
}


def imported_by(module):
    """Importing a module also runs the packages above it."""
    names = [module]
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    found = {name.rsplit(".", up)[0] for name in names for up in range(name.count(".") + 1)}
    return found & MODULES.keys() - {module}


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: imported_by(module) for module in MODULES}
    assert "halolife_bench.launch.local" in graph["halolife_bench.profile.command"]
    TopologicalSorter(graph).prepare()  # a CycleError names the circle

    sweep = "halolife_bench.sweep"
    outside = [module for module in graph if not module.startswith(sweep)]
    assert not [module for module in outside if sweep in graph[module]]
