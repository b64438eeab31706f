"""The package's imports point one way, and all that is particular to a study is in its module."""

import ast
import sys
from graphlib import TopologicalSorter

import pytest

from halolife_bench.catalog import STUDIES
from harness import ROOT, execute
from sweeping import PACKAGE, TINY, command

pytestmark = pytest.mark.quick

BENCH = ROOT / "bench"
MODULES = {
    ".".join(path.relative_to(BENCH).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (BENCH / "halolife_bench").rglob("*.py")
}
# From the bottom up. The other modules at the top of the package are below all of these.
LAYERS = [
    *({"launch"}, {"study"}, {"presentation"}, {"apps"}, {"life"}, {"scaling"}, {"studies"}),
    {"catalog", "storage", "version_1_0", "ensemble", "user_table"},
    {"sweep", "compare", "report", "profile", "screen"},
]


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


def test_a_package_imports_only_from_the_layers_below_it():
    def layer(module):
        part = module.removeprefix("halolife_bench").strip(".").partition(".")[0]
        return part, next((at for at, parts in enumerate(LAYERS, 1) if part in parts), 0)

    for module in MODULES:
        part, height = layer(module)
        for other, its_height in map(layer, imported_by(module)):
            assert other == part or its_height <= height, f"{module} imports {other}"
            assert other == part or other not in LAYERS[-1], f"{module} imports a command"


def test_each_study_is_one_module_that_only_the_catalog_imports():
    own = {f"halolife_bench.studies.{name}" for name in STUDIES}
    assert {module for module in MODULES if module.startswith("halolife_bench.studies.")} == own
    assert {type(study).__module__ for study in STUDIES.values()} == own
    assert [m for m in MODULES if imported_by(m) & own] == ["halolife_bench.catalog"]


def studies_named(source):
    """Those that a string is, or that one begins with as a table's name does."""
    texts = [n.value for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Constant)]
    return {text.removesuffix("-") for text in texts if isinstance(text, str)} & STUDIES.keys()


@pytest.mark.parametrize(
    "branch", ['study == "weak"', 'name in ("x", "weak")', '{"weak": 1}', 's.startswith("weak-")']
)
def test_a_branch_on_a_name_is_found(branch):
    assert studies_named(branch) == {"weak"}


def test_no_other_module_has_a_studys_name():
    found = {module: studies_named(path.read_text()) for module, path in MODULES.items()}
    found["halolife_bench.report.page"] -= {"strong"}  # the HTML element
    found["halolife_bench.records"] -= {"size"}  # the placeholder
    assert {module: names for module, names in found.items() if names} == {
        f"halolife_bench.studies.{name}": {name} for name in STUDIES
    }


def test_a_sweep_and_a_job_start_without_the_libraries_that_draw(tmp_path):
    def imported(*words):
        log = execute([sys.executable, "-X", "importtime", *words], env=PACKAGE).stderr
        return {line.rpartition("|")[2].strip() for line in log.splitlines()}

    sweep = imported(*command("strong", tmp_path, *TINY, "--workers", 1, "--repeats", 1)[1:])
    job = imported("-c", "import halolife_bench.sweep.job, halolife_bench.screen.node")
    assert "halolife_bench.studies.sync" in sweep & job
    assert not {"matplotlib", "numpy"} & (sweep | job)
    assert "tqdm" not in job  # a job that was queued before an upgrade may lack it
