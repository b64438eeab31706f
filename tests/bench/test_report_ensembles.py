"""Ensembles in the report, on the tables of the real program and against NumPy."""

import random
import shutil
import tracemalloc

import numpy as np
import pytest
from matplotlib.figure import Figure

import report_data
from halolife_bench import cli
from halolife_bench.ensemble import reader, results, sections, sources, table
from halolife_bench.ensemble.points import Point
from halolife_bench.ensemble.reader import Kind
from halolife_bench.errors import BenchError
from harness import halolife

SOUPS = "rule,rows,cols,boundary,density,seed,lifetime,period,population\n"
ROWS = "B3/S23,8,8,torus,0.25,1,1200,2,6\nB3/S23,8,8,torus,0.25,2,,,26\n"
SUMMARY = (
    "rule,rows,cols,boundary,density,soups,unsettled,lifetime_mean,lifetime_se,period_mean,"
    "period_se,population_mean,population_se\n"
)


def run(directory, *options):
    files = "--summary", "means.csv", "--output", "soups.csv", "--stats", "stats.csv"
    halolife("ensemble", "--boundary", "torus", "--threads", 1, *files, *options, cwd=directory)
    return directory


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    lists = "--sizes", "6,12,8x10", "--densities", "0.2,0.5", "--seeds", "1-150"
    return run(tmp_path_factory.mktemp("study"), *lists, "--generations", 120)


def columns(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def section(place):
    (found,) = sources.load(sources.tables(place))
    return sections.section(found, place if place.is_dir() else place.parent)


def drawn(section, ending):
    plot = next(plot for plot in section.plots if plot.name.endswith(ending))
    figure = Figure()
    panels = [figure.add_subplot(1, plot.panels, at + 1) for at in range(plot.panels)]
    plot.draw(*panels)
    return plot, *panels


def bars(axes, index):
    """A row for each point of a curve: x, y, and the half length of its bar."""
    line, _, (segments,) = axes.containers[index]
    errors = [
        np.ptp(ends, axis=0).max() / 2 if len(ends) else np.nan for ends in segments.get_segments()
    ]
    return np.column_stack([line.get_xydata(), errors])


def mean_and_error(values):
    values = values[~np.isnan(values)]
    return values.mean(), values.std(ddof=1) / np.sqrt(len(values))


@pytest.mark.parametrize("name", ["means.csv", "soups.csv"])
def test_the_means_and_their_bars(study, name):
    soups, found = columns(study / "soups.csv"), section(study / name)
    own = {d: soups[(soups["rows"] == 12) & (soups["density"] == d)] for d in (0.2, 0.5)}
    plot, lifetime, final = drawn(found, "-by-density")
    assert lifetime.get_legend_handles_labels()[1] == ["6 x 6", "8 x 10", "12 x 12"]
    expected = [(d, *mean_and_error(rows["lifetime"])) for d, rows in own.items()]
    np.testing.assert_allclose(bars(lifetime, 2), expected)
    expected = [(d, *mean_and_error(rows["population"] / 144)) for d, rows in own.items()]
    np.testing.assert_allclose(bars(final, 2), expected)

    shares = [np.isnan(rows["lifetime"]).mean() for rows in own.values()]
    np.testing.assert_allclose(bars(drawn(found, "unsettled-by-density")[1], 2)[:, 1], shares)
    hollow = [line for line in lifetime.lines if line.get_markerfacecolor() == "white"]
    assert list(hollow[2].get_xdata()) == [0.2, 0.5]
    assert "biased" in plot.note
    assert f"{np.isnan(soups['lifetime']).sum()} didn't settle" in found.introduction

    _, lifetime, _ = drawn(found, "-by-size")
    assert (lifetime.get_xscale(), bars(lifetime, 3)[0, 0]) == ("log", np.sqrt(80))
    np.testing.assert_allclose(bars(lifetime, 2)[1], (12, *mean_and_error(own[0.5]["lifetime"])))


def test_the_distribution_counts_unsettled_soups_as_alive(study):
    lifetimes = np.nan_to_num(columns(study / "soups.csv")["lifetime"][450:600], nan=1e9)
    _, left, right = drawn(section(study), "lifetimes")
    assert left.get_legend_handles_labels()[1][5] == "12 x 12, density 0.5"
    time, share, error = bars(right, 5).T
    np.testing.assert_allclose(share, (lifetimes >= time[:, None]).mean(axis=1))
    np.testing.assert_allclose(error, np.sqrt(share * (1 - share) / 150), atol=1e-12)
    expected = np.histogram(lifetimes, time - 0.5)[0] / 150 / np.diff(time)
    np.testing.assert_allclose(np.nan_to_num(bars(left, 5)[:-1, 1]), expected)


def test_the_density_over_time(study):
    stats, found = columns(study / "stats.csv")[:121], section(study / "stats.csv")
    _, left, right = drawn(found, "over-time")
    time = left.lines[0].get_xdata().astype(int)
    assert {0, 1, 2, 120} < set(time)
    mean, error = stats["density_mean"], stats["density_se"]
    np.testing.assert_array_equal(left.lines[0].get_ydata(), mean[time])
    assert left.collections[0].get_paths()[0].vertices[:, 1].max() == max(mean + error)
    assert right.lines[0].get_ydata()[3] == abs(mean[3] - mean[120])
    np.testing.assert_allclose(bars(drawn(found, "by-size")[1], 0)[0], (6, mean[120], error[120]))


@pytest.mark.parametrize("seed", range(6))
def test_any_order_spelling_and_cut_into_blocks_gives_numpys_means(
    study, tmp_path, monkeypatch, seed
):
    chance = random.Random(seed)
    header, *lines = (study / "soups.csv").read_text().splitlines()
    lines = chance.sample(lines, chance.randrange(100, 600))
    soups = columns([header, *lines])
    order, (gap, mark) = chance.sample(range(9), 9), [",.", ";,", "\t."][seed % 3]
    rows = [
        gap.join(line.split(",")[at].replace(".", mark) for at in order)
        for line in [header, *lines]
    ]
    text = chance.choice(["", "\ufeff", "My soups\n\n"]) + chance.choice(["\n", "\r\n"]).join(rows)
    (tmp_path / "any").write_bytes(text.encode())
    monkeypatch.setattr(reader, "HEAD_BYTES", 200)
    monkeypatch.setattr(reader, "BLOCK_CHARACTERS", chance.randrange(100, 3000))
    (found,) = sources.load(sources.tables(tmp_path))
    assert len(found.means) == 6
    for point, row in zip(found.index.points(found.means["key"]), found.means, strict=True):
        own = soups[(soups["rows"] == point.board[0]) & (soups["density"] == point.density)]
        assert (row["soups"], row["unsettled"]) == (len(own), np.isnan(own["period"]).sum())
        assert found.lifetimes[point]["soups"].sum() == row["soups"] - row["unsettled"]
        for name in "lifetime", "period":
            assert (row[name], row[f"{name}_se"]) == pytest.approx(mean_and_error(own[name]))


def test_a_scan_of_rules(tmp_path):
    rules = [
        f"B{birth}/S{survival}" for birth in (2, 3, 34, 4, 5) for survival in (1, 12, 23, 3, 34, 4)
    ]
    run(tmp_path, "--rules", ",".join(rules), "--sizes", 8, "--seeds", "1-4", "--generations", 60)
    means, found = columns(tmp_path / "means.csv"), section(tmp_path)
    names = [plot.name.removeprefix("means-") for plot in found.plots]
    assert names == ["rules", "longest-lived", "lifetimes", "over-time"]
    _, left, right = drawn(found, "rules")
    assert left.patches[0].get_height() == np.sum(means["unsettled"] == 0)
    assert right.collections[0].get_array().sum() == np.sum(means["unsettled"] < 4)
    best = np.argmax(np.where(means["unsettled"], 0, means["lifetime_mean"]))
    _, axes = drawn(found, "longest-lived")
    assert axes.get_yticklabels()[0].get_text() == found.tables[0].rows[0][0] == rules[best]
    assert bars(axes, 0)[0] == pytest.approx(
        (means["lifetime_mean"][best], 0, means["lifetime_se"][best])
    )
    assert drawn(found, "over-time")[1].get_legend_handles_labels()[1] == rules[::9]


def test_soups_that_never_settle_or_never_live(tmp_path):
    options = "--rules", "B2/S", "--sizes", 20, "--densities", "0,0.3", "--generations", 3
    found = section(run(tmp_path, *options))
    for plot in found.plots:
        drawn(found, plot.name)
    assert [row[4:8] for row in found.tables[0].rows] == [
        ["1", "0", "0", "1"],
        ["1", "1", "-", "-"],
    ]


def test_only_the_tables_of_one_run_are_joined(study, tmp_path):
    shutil.copytree(study, tmp_path / "a")
    shutil.copy(study / "soups.csv", tmp_path / "a/.draft")
    shutil.copy(study / "means.csv", tmp_path)
    (tmp_path / "fewer").write_text((study / "soups.csv").read_text().rsplit("\n", 2)[0])
    found = [
        [path.name for path in each.files.values()]
        for each in sources.load(sources.tables(tmp_path))
    ]
    assert found == [["means.csv"], ["means.csv", "soups.csv", "stats.csv"], ["fewer"]]


def test_the_page_of_a_file_and_of_a_directory(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "size-<i>-measure.csv"  # like a sweep's name, and like a trace's
    path.write_text(f"{SUMMARY}<b>$x$,8,8,dead,0.5,9,0,30.26,1.52,2,0,16,3.2\n")
    for place in path.name, tmp_path:
        assert cli.main(["report", str(place)]) == 0
        page = (tmp_path / "report.html").read_text()
        for words in "&lt;b&gt;$x$", "size-&lt;i&gt;", ">30.3 ± 1.5<", ">0.250 ± 0.050<":
            assert words in page
    report_data.save(tmp_path, report_data.scaling("weak", {1: 1}))
    assert sources.tables(tmp_path) == {path: Kind.SUMMARY}
    assert cli.main(["report", "weak-local.csv"]) == 2
    assert "give a directory" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SOUPS + ROWS * 400 + "B3/S23,8,8,tor", "t:802: 4 cells under 9 columns"),
        (SOUPS + ROWS.replace(",26", ",26,1"), "t:3: 10 cells"),
        (SOUPS + ROWS + SOUPS, "t:4: rows is 'rows'"),
        (SOUPS + ROWS.replace("1200", "-4"), "t:2: lifetime is '-4', not from 0"),
        (SOUPS + ROWS.replace("1200", "1.5"), "not a whole number"),
        (SOUPS + ROWS.replace("1200", ""), "both a lifetime and a period"),
        (SOUPS + ROWS.replace(",26", ","), "t:3: population is ''"),
        (SOUPS + ROWS.replace("0.25", "25"), "density is '25', not from 0 to 1"),
        (SOUPS + ROWS.replace("torus", "klein"), "not dead or torus"),
        ((SOUPS + ROWS).replace(",", ";").replace(".", ",").replace("1200", "1.200"), "thousands"),
        (SOUPS.replace("period", "p") + ROWS, "t:1: the header lacks period"),
        (SUMMARY + "B3/S23,8,8,dead,0.5,2,3,,,,,1,1\n", "more than the soups"),
        (SOUPS + "\xe9", "not UTF-8"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_damaged_table(tmp_path, text, words):
    (tmp_path / "t").write_text(text, encoding="latin-1")
    with pytest.raises(BenchError, match=words):
        section(tmp_path)


def test_the_memory_doesnt_grow_with_the_rows(tmp_path, monkeypatch):
    def peak(pairs):
        (tmp_path / "t").write_text(SOUPS + ROWS * pairs)
        tracemalloc.start()
        found = results.read(tmp_path / "t", Kind.SOUPS)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert found.lifetimes[Point("B3/S23", "torus", (8, 8), 0.25)]["soups"] == [pairs]
        return most

    monkeypatch.setattr(reader, "BLOCK_CHARACTERS", 30_000)
    assert peak(2_000) > 0.8 * peak(20_000)


def test_a_mean_has_the_digits_of_its_error():
    assert table.with_error(0.02871234, 0.0000076) == "0.0287123 ± 0.0000076"
    assert table.with_error(9525.78, 390.7) == "9,526 ± 391"
