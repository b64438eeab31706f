"""Every CPU's names for its groups and metrics lead to a figure, or else to a note."""

import re
from pathlib import Path

import pytest

from halolife_bench.profile import counters, names
from harness import require

GROUPS = Path("/usr/share/likwid/perfgroups")
PART = re.compile(r"load|store|evict|read|write|RFO|Dropped|Prefetch|Remote")


def summarise(rows_by_group):
    """A region's figures and the notes, if likwid offers these groups and prints these rows."""
    listing = "".join(f"{group:>12}\tText\n" for group in rows_by_group)
    chosen = names.choose_groups(names.offered(listing))
    read = [group for level in chosen.values() for group in level]
    read += [group for group in names.CYCLE_GROUPS if group in rows_by_group][:1]
    tables = {
        group: counters.parse(
            f"TABLE,Region interior,Group 1 Raw,{group}\nEvent,HWThread 0,HWThread 1\n"
            + "".join(f"{row},{value},-,,\n" for row, value in rows_by_group[group].items())
        )
        for group in read
    }
    regions, notes = counters.summarise(chosen, tables)
    return regions["interior"], notes


def rows_of(path):
    """A group file's events, each 1, and its metrics: 1 for a total, and 0.25 for a part."""
    _, events, metrics, *_ = re.split(
        r"^(?:EVENTSET|METRICS|LONG)\b", path.read_text(errors="replace") + "\nLONG", flags=re.M
    )
    rows = dict.fromkeys(re.findall(r"^\S+[ \t]+(\w+)", events, re.M), 1)
    for metric in re.findall(r"^.*\]", metrics, re.M):
        rows[metric] = 0.25 if PART.search(metric) else 1
    return rows


def check_cpu(directory):
    rows = {path.stem: rows_of(path) for path in directory.glob("*.txt")}
    region, notes = summarise(rows)
    # The Pentium M's groups count no instructions.
    assert region.instructions_per_cycle == (None if directory.name == "pentiumm" else 1), directory
    for level, pattern in {"memory": r"MEM(\d|READ|WRITE)?", "l3": "L3", "l2": "L2"}.items():
        groups = [group for group in rows if re.fullmatch(pattern, group)]
        total = 1e9 if "MEM" in groups else 0.5e9 if "MEMREAD" in groups else 1e9 * len(groups)
        if not groups:
            assert f"no {level} traffic, as likwid has no group for it on this CPU" in notes
        elif any(note.startswith(f"{level} traffic is loads alone") for note in notes):
            assert [n for row, n in rows[groups[0]].items() if "volume" in row] == [0.25], directory
            assert region.traffic[level] == 0.25e9, directory
        else:
            assert region.traffic.get(level) == total, (directory, notes)


def test_every_cpu_of_the_installed_likwid():
    require(GROUPS.is_dir(), "likwid isn't installed")
    cpus = [directory for directory in GROUPS.iterdir() if "gpu" not in directory.name]
    assert {"zen3", "ICX", "arm64fx", "power9"} <= {directory.name for directory in cpus}
    for directory in cpus:
        check_cpu(directory)


def volumes(*metrics):
    """Worth 1, 2, 4 ... GB, so that a sum says which were taken."""
    return {f"{metric} data volume [GBytes]": 2**i for i, metric in enumerate(metrics)}


@pytest.mark.parametrize(
    ("rows", "level", "gigabytes", "loads_only"),
    [
        (
            {"MEMREAD": volumes("Memory read"), "MEMWRITE": volumes("Memory write")},
            "memory",
            2,
            False,
        ),
        ({"L2": volumes("L2D load")}, "l2", 1, True),
        ({"L2": volumes("L2 load", "L2 evict", "L2")}, "l2", 4, False),
        ({"L2": volumes("L1D<-L2 load", "L1D->L2 evict", "L1<->L2")}, "l2", 4, False),
        ({"L3": volumes("L2D<-L3 load", "L2D->L3 evict", "L2<->L3")}, "l3", 4, False),
    ],
    ids=["Zen 4 and 5", "Emerald Rapids", "Sapphire Rapids after 5.5", "Grace L2", "Grace L3"],
)
def test_cpus_of_later_likwids(rows, level, gigabytes, loads_only):
    region, notes = summarise(rows)
    assert region.traffic == {level: 1e9 * gigabytes}
    assert any("loads alone" in note for note in notes) == loads_only


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        (volumes("Memory read"), "group MEM has no 'Memory data volume'"),
        ({"Memory data volume [MBytes]": 1}, "group MEM has no 'Memory data volume'"),
        ({"Memory data volume [GBytes]": "nan"}, "group MEM gave no number for interior"),
        ({"Memory data volume [GBytes]": 0}, "the counters of MEM read 0"),
    ],
)
def test_a_figure_that_is_not_there_gets_a_note(rows, note):
    region, notes = summarise({"MEM": rows})
    assert region.traffic == {}
    assert f"no memory traffic, as {note}" in notes
    assert "no instructions per cycle, as likwid didn't count both" in notes


def test_half_of_the_memory_channels_give_no_figure():
    tables = {"MEM1": {"interior": {"Memory data volume (channels 0-3) [GBytes]": {0: 1.0}}}}
    regions, notes = counters.summarise({"memory": ["MEM1", "MEM2"]}, tables)
    assert regions["interior"].traffic == {}
    assert "no memory traffic, as group MEM2 couldn't be read" in notes
