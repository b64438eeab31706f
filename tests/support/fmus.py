"""The probe FMU of tests/support/probe.c, and scenarios around it."""

import contextlib
import csv
import functools
import json
import os
import platform
import re
import subprocess
import time
import zipfile
from pathlib import Path

import fmpy

from harness import ENVIRONMENT, ROOT, build, exclusive, execute, halolife, mpirun

HEADERS = Path(fmpy.__file__).parent / "c-code"
SIZED = [f"{sign}Int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "U")]
TYPES = ["Float32", "Float64", *SIZED, "Boolean", "Enumeration"]
IN_FMI_2 = {"Float64": "Real", "Int32": "Integer"} | {
    name: name for name in ("Boolean", "Enumeration", "String")
}


def example(name):
    return build() / "examples" / "cosim" / name


@functools.cache
def _library(version):
    """With a stub for each function of the standard that the probe lacks, as FMPy wants all."""
    source = ROOT / "tests/support/probe.c"
    with exclusive("probe") as directory:
        directory.mkdir(exist_ok=True)
        own, stubs, library = (directory / f"{version}.{end}" for end in ("o", "c", "so"))
        if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
            flags = ["-O1", "-Wall", "-Werror", "-fPIC", f"-DVERSION={version}", f"-I{HEADERS}"]
            execute(["gcc", *flags, "-c", source, "-o", own])
            header = (HEADERS / f"fmi{version}Functions.h").read_text()
            names = set(re.findall(r"_Export +\w+TYPE +(\w+);", header))
            names -= set(execute(["nm", "-j", "--defined-only", own]).stdout.split())
            stubs.write_text("".join(f"int {name}(void) {{ return 3; }}\n" for name in names))
            execute(["gcc", "-shared", "-fPIC", own, stubs, "-lm", "-o", library])
        return library.read_bytes()


def _variables(version):
    """Name, value reference, type, causality and start."""
    yield "time", 0, "Float64", "independent", None
    for reference, name in enumerate(["gain", "offset", "keep", "at", "nap"], 1):
        yield name, reference, "Float64", "parameter", int(name == "gain")
    yield "act", 6, "String", "parameter", ""
    yield "resource", 7, "Float64", "local", None
    if version == 3:
        yield "rows", 8, "UInt64", "structuralParameter", 2
        yield "grid_in", 9, "Float64", "input", 0
        yield "grid_out", 10, "Float64", "output", None
    for number, kind in enumerate(TYPES):
        if version == 3 or kind in IN_FMI_2:
            prefix = "" if kind == "Float64" else f"{kind.lower()}_"
            start = {"Boolean": "false", "Enumeration": 1}.get(kind, 0)
            yield f"{prefix}in", 20 + number, kind, "input", start
            yield f"{prefix}out", 40 + number, kind, "output", None
    for reference, name in enumerate(["tolerance", "stop", "steps", "drawn"], 11):
        yield name, reference, "Float64", "local", None


def _element(version, name, reference, kind, causality, start):
    variability = "continuous" if "Float" in kind else "discrete"
    variability = "fixed" if "arameter" in causality else variability
    common = f'name="{name}" valueReference="{reference}" causality="{causality}"'
    common += f' variability="{variability}"'
    own = ' declaredType="Mode"' * (kind == "Enumeration")
    own += "" if start is None or (kind, version) == ("String", 3) else f' start="{start}"'
    if version == 2:
        return f"<ScalarVariable {common}><{IN_FMI_2[kind]}{own}/></ScalarVariable>"
    inner = '<Dimension valueReference="8"/><Dimension start="3"/>' * name.startswith("grid")
    inner += '<Start value=""/>' * (kind == "String") + '<Alias name="result"/>' * (name == "out")
    return f"<{kind} {common}{own}>{inner}</{kind}>"


def description(version, dependencies=True):
    """Without `dependencies`, any output may depend on any input."""
    variables = list(_variables(version))
    outputs = []
    for index, (_, reference, _, causality, _) in enumerate(variables, 1):
        if causality == "output":  # its input comes just before it
            own, source = (
                (index, index - 1) if version == 2 else (reference, variables[index - 2][1])
            )
            needs = f' dependencies="{source}"' * dependencies
            outputs.append(f'{"index" if version == 2 else "valueReference"}="{own}"{needs}')
    items = "".join(f'<Item name="m{value}" value="{value}"/>' for value in (1, 2, 3))
    if version == 2:
        mode = f'<SimpleType name="Mode"><Enumeration>{items}</Enumeration></SimpleType>'
        unknowns = "".join(f"<Unknown {output}/>" for output in outputs)
        structure = f"<Outputs>{unknowns}</Outputs><InitialUnknowns>{unknowns}</InitialUnknowns>"
    else:
        mode = f'<EnumerationType name="Mode">{items}</EnumerationType>'
        structure = "".join(f"<{t} {o}/>" for t in ("Output", "InitialUnknown") for o in outputs)
    token = "guid" if version == 2 else "instantiationToken"
    return "\n".join(
        [
            f'<fmiModelDescription fmiVersion="{version}.0" modelName="probe" {token}="probe">',
            '<CoSimulation modelIdentifier="probe"/>',
            f"<TypeDefinitions>{mode}</TypeDefinitions>",
            "<ModelVariables>",
            *(_element(version, *variable) for variable in variables),
            f"</ModelVariables><ModelStructure>{structure}</ModelStructure></fmiModelDescription>",
        ]
    )


def contents(version, **options):
    folder = "linux64" if version == 2 else f"{platform.machine()}-linux"
    return {
        "modelDescription.xml": description(version, **options),
        f"binaries/{folder}/probe.so": _library(version),
        "resources/deep/number.txt": "4.5",
    }


def pack(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def probe(name, version=3, step="10ms", **values):
    return {"name": name, "fmu": f"probe{version}.fmu", "step": step, "values": values}


def link(source, target, delay=None):
    return {"from": source, "to": target} | ({"delay": delay} if delay else {})


def loop(folder, version, act, at, duration="10s", **other):
    """`a` acts at that time, and `b` counts its steps of 1 ms."""
    assets = [
        probe("a", version, "10ms", act=act, at=at),
        probe("b", version, "1ms", offset=1, keep=1, gain=0, **other),
        probe("c", version, "3ms", nap=1e-4),
    ]
    links = [link("a.out", "b.in", "1s"), link("b.out", "a.in")]
    folder.write(assets, links, duration, record=["b.out", "a.out"])


class Folder:
    """A scenario among its FMUs, with a TMPDIR that a run must leave empty."""

    def __init__(self, path):
        self.path = path
        self.scenario, self.output = path / "scenario.json", path / "out.csv"
        self.scratch = path / "tmp 100%é"
        self.scratch.mkdir()
        self.env = {"TMPDIR": str(self.scratch), "OMPI_MCA_orte_tmpdir_base": "/tmp"}
        for version in (2, 3):
            pack(path / f"probe{version}.fmu", contents(version))

    def write(self, assets, connections=(), duration="100ms", **rest):
        scenario = {"duration": duration, "assets": assets, "connections": connections, **rest}
        self.scenario.write_text(json.dumps(scenario))
        return scenario

    def arguments(self, *more):
        return ["cosim", self.scenario, "--output", self.output, *more]

    def run(self, *more, env=None, **options):
        done = halolife(*self.arguments(*more), env=self.env | (env or {}), **options)
        assert not self.leftovers()
        return done

    def start(self, *more, ranks=None):
        command = [*mpirun(ranks), build() / "halolife", *self.arguments(*more)]
        env = os.environ | ENVIRONMENT | self.env
        pipes = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=env, start_new_session=True, **pipes)

    def has_rows(self):
        return self.output.exists() and self.output.stat().st_size > 10_000

    def leftovers(self):
        files = [*self.scratch.glob("halolife*"), *self.scratch.glob("probe*")]
        return [*files, *self.path.glob(".*"), *self.processes()]

    def processes(self):
        """The command line, by its id, of each that has our TMPDIR or one within it."""
        found = {}
        for home in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"TMPDIR={self.scratch}".encode() in (home / "environ").read_bytes():
                    found[int(home.name)] = (home / "cmdline").read_text().split("\0")
        return found

    def edit(self, name, version, *changes):
        """Packs a probe whose description has these replacements, each an old and a new text."""
        files = contents(version)
        for old, new in changes:
            assert old in files["modelDescription.xml"]
            files["modelDescription.xml"] = files["modelDescription.xml"].replace(old, new)
        return pack(self.path / name, files)

    def failure(self, *more, code=1, **options):
        """The one line with which the run fails."""
        done = self.run(*more, code=code, **options)
        assert (done.stdout, done.stderr.count("\n")) == ("", 1), done.stderr
        return done.stderr.removeprefix("halolife: ").replace(f"{self.path}/", "").strip()

    def refusal(self, *more, **options):
        self.output.write_text("earlier")
        message = self.failure(*more, code=2, **options)
        assert self.output.read_text() == "earlier"
        return message

    def columns(self):
        text = self.output.read_text()
        assert text.endswith("\n")
        header, *rows = csv.reader(text.splitlines())
        assert {len(row) for row in rows} <= {len(header)}
        return {name: [number(row[i]) for row in rows] for i, name in enumerate(header)}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def number(text):
    return int(text) if re.fullmatch(r"-?\d{1,20}", text) else float(text)
