"""Passing initial values takes work in proportion to the connections, however they are ordered."""

import platform
import random

import pytest

from fmus import link, pack, probe
from harness import ROOT, execute


def chain_fmu(folder, width, declared="InitialUnknowns", shift=0):
    """It keeps its state in static variables, and its library needs one beside it."""
    (folder.path / "one.c").write_text("double increment(void) { return 1; }")
    compile_library = ["gcc", "-shared", "-fPIC", "-O1"]
    execute([*compile_library, "one.c", "-o", "libone.so"], cwd=folder.path)
    source = ROOT / "tests" / "cosim" / "chain.c"
    words = [f"-DWIDTH={width}", source, "-L.", "-lone", "-o", "chain.so"]
    execute([*compile_library, *words], cwd=folder.path)
    variable = (
        '<ScalarVariable name="{}" valueReference="{}" causality="{}"><Real/></ScalarVariable>'
    )
    variables = [variable.format(f"u{i}", i, "input") for i in range(width)]
    variables += [variable.format(f"y{i}", width + i, "output") for i in range(width)]
    variables.append(variable.format("gets", 2 * width, "local"))
    need = '<Unknown index="{}" dependencies="{}"/>'
    needs = "".join(need.format(width + i + 1, (i + shift) % width + 1) for i in range(width))
    structure = f"<{declared}>{needs}</{declared}>" if declared else ""
    description = f"""<fmiModelDescription fmiVersion="2.0" guid="chain">
        <CoSimulation modelIdentifier="chain"/><ModelVariables>{"".join(variables)}</ModelVariables>
        <ModelStructure>{structure}</ModelStructure></fmiModelDescription>"""
    binaries = {
        f"binaries/{platform.machine()}-linux/{name}": (folder.path / name).read_bytes()
        for name in ("chain.so", "libone.so")
    }
    pack(folder.path / "chain.fmu", {"modelDescription.xml": description} | binaries)


def run(folder, count, links, last, **options):
    """The initial value of that output, and how many values were got in all."""
    assets = [{"name": f"a{i}", "fmu": "chain.fmu", "step": "1s"} for i in range(count)]
    random.Random(1).shuffle(links)
    folder.write(assets, links, "1s", record=[last, "*.gets"])
    assert folder.run(**options).stderr == ""
    _, value, *gets = (column[0] for column in folder.columns().values())
    return value, sum(gets)


def zigzag(width):
    there = [link(f"a0.y{i}", f"a1.u{i}") for i in range(width)]
    return there + [link(f"a1.y{i}", f"a0.u{i + 1}") for i in range(width - 1)]


@pytest.mark.parametrize(
    ("width", "ranks", "declared"),
    [(20_000, None, "InitialUnknowns"), (500, 2, "InitialUnknowns"), (3000, None, "Outputs")],
)
def test_a_chain_to_and_fro_between_two_fmus(folder, width, ranks, declared):
    chain_fmu(folder, width, declared)
    value, gets = run(folder, 2, zigzag(width), f"a1.y{width - 1}", ranks=ranks)
    assert value == 2 * width
    assert gets < (4 if declared == "Outputs" else 3) * 2 * width


def test_such_a_chain_is_found_where_the_fmus_declare_nothing(folder):
    chain_fmu(folder, 100, declared=None)
    assert run(folder, 2, zigzag(100), "a1.y99", variant="asan")[0] == 200


def test_chains_both_ways_through_many_fmus_that_declare_nothing(folder):
    chain_fmu(folder, 2, declared=None)
    links = [link(f"a{i}.y0", f"a{i + 1}.u0") for i in range(199)]
    links += [link(f"a{i + 1}.y1", f"a{i}.u1") for i in range(199)]
    value, gets = run(folder, 200, links, "a0.y1")
    assert value == 200
    assert gets < 10 * len(links)


@pytest.mark.parametrize("seed", range(9))
def test_random_graphs_without_real_loops(folder, seed):
    chance = random.Random(seed)
    # What outputs depend on in steps need not hold at the start.
    chain_fmu(folder, 8, *[[None], ["InitialUnknowns"], ["Outputs", seed]][seed % 3])
    slots = [(f"a{asset}", i) for asset in range(5) for i in range(8)]
    chance.shuffle(slots)
    outputs, links = {}, []
    for asset, i in slots:
        source = chance.choice(list(outputs)[-3:]) if outputs else None
        links += [link(source, f"{asset}.u{i}")] if source else []
        outputs[f"{asset}.y{i}"] = outputs.get(source, 0) + 1
    assets = [{"name": f"a{i}", "fmu": "chain.fmu", "step": "1s"} for i in range(5)]
    folder.write(assets, links, "1s")
    assert folder.run(ranks=3 if seed < 3 else None).stderr == ""
    assert {name: column[0] for name, column in folder.columns().items()} == {"time": 0} | outputs


def test_each_loop_that_never_settles_gets_only_its_own_passes(folder):
    chain_fmu(folder, 2000)
    links = [link(f"a0.y{i}", f"a0.u{i}") for i in range(2000)]
    folder.write([{"name": "a0", "fmu": "chain.fmu", "step": "1s"}], links, "1s")
    assert "doesn't converge" in folder.run("--record", "a0.u7", "--record", "a0.gets").stderr
    assert folder.columns()["a0.u7"][0] == 1
    assert folder.columns()["a0.gets"][0] < 1020 * 2000


def test_a_loop_that_overflows_in_its_first_passes_is_named(folder):
    folder.write([probe("a", gain=1e200, offset=1)], [link("a.out", "a.in")], record=["a.in"])
    assert "a.out is in or behind a loop that doesn't converge" in folder.run().stderr
    assert folder.columns()["a.in"][0] == 1
