"""report on a user's own table of cores and seconds."""

import random

import pytest

import report_data
from halolife_bench import cli, storage
from halolife_bench.errors import BenchError
from halolife_bench.report import other_files
from halolife_bench.scaling import efficiency, proposal
from halolife_bench.user_table import reader

pytestmark = pytest.mark.quick

TIMES = {1: [90.5], 2: [48.125, 50], 1024: [1.25]}
CLEAN = "cores,seconds\n1,90.5\n2,48.125\n2,50\n1024,1.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN.encode(),
    "Excel's UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "German": f"sep=;\nLäufe;\n;\n{SEMICOLONS};\n".replace("1024", "1.024").encode("cp1252"),
    "quoted commas": b'"# Cores", "Time (s)"\n1,"90,5"\n2,"48,125"\n\n2,50\n"1,024","1,25"\n',
    "milliseconds": b"Wall time [ms],MPI ranks\n90500,1\n48125,2\n5e4,2.00\n1250,1024\n",
    "clock": b"np,Elapsed (mm:ss)\n1,1:30.5\n2,48.125 s\n2,0:50\n1024,1250ms\n",
    "repeats side by side": b"Cores,Run 1,Run 2,Mean\n1,90.5,,90.5\n2,48.125,50,49\n1024,1.25\n",
    "more columns": b"Number of cores,Ideal time (s),Solve time (s),Speed-up\n1,90.5,90.5,1\n"
    b"2,45,48.125,2\n2,45,50,2\n512,1,n/a,\n1024,0.1,1.25,72\nMeasured in May\n",
    "a column of units": b"cores,time,unit\n1,90.5,s\n2,48125,ms\n2,50,\n1024,1250,MS\n",
    "another column's unit": b"cores,seconds,unit\n1,90.5,GB\n2,48.125,GB\n2,50,ms\n1024,1.25\n",
    "totals": b"code,cores,time\na,1,90.5\na,2,48.125\na,2,50\na,1024,1.25\n"
    b"Total,1029,190\n,Mean,47\n",
    "camel case": b"numCores,wallTimeMs\n1,90500\n2,48125\n2,5e4\n1024,1250\n",
    "least and most": b"np,t_min,t_avg,t_max\n1,9,90.5,99\n2,4,48.125,99\n2,4,50,99\n1024,1,1.25\n",
    "per node": b"nodes,ppn,time\n1,1,90.5\n1,2,48.125\n1,2,50\n8,128,1.25\n",
    "no GPUs": b"cores,GPUs,time\n1,0,90.5\n2,0,48.125\n2,0,50\n1024,0,1.25\n",
    "one GPU": b"cores,GPUs,time\n1,1,90.5\n2,1,48.125\n2,1,50\n1024,1,1.25\n",
    "sacct": b"AllocCPUS|Elapsed|State\n1|01:30.5|COMPLETED\n2|00:48.125|COMPLETED\n"
    b"2|00:03|FAILED\n2|00:00:50|COMPLETED\n1024|00:01.25|COMPLETED\n1024|1-00:00:00|TIMEOUT\n",
    "two files joined": CLEAN.replace("2,50", "cores,seconds\n2,50").encode(),
    "ranks and threads": b"ranks,threads,time_s\n1,1,90.5\n1,2,48.125\n1,2,50\n64,16,1.25\n",
}


def curves(tmp_path, content, name="times.csv", study=None):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return efficiency.curves_of(reader.read(tmp_path / name, study))


def times(curve):
    return {time.x: pytest.approx(time.values) for time in curve.times}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it(tmp_path, form):
    (curve,) = curves(tmp_path, FORMS[form])
    assert times(curve) == TIMES


def test_any_times_in_any_order_and_dialect_are_read_back(tmp_path):
    rng = random.Random(1)
    for _ in range(40):
        found = {n: [round(rng.uniform(0.1, 5000), 3)] for n in rng.sample(range(1, 9999), 5)}
        gap, mark = rng.choice([",.", ";,", ";.", "\t."])
        lines = [f"{n}{gap}{t:.3f}".replace(".", mark) for n, (t,) in found.items()]
        text = rng.choice(["\n", "\r\n"]).join([f"Cores{gap}Time (s)", *lines])
        (curve,) = curves(tmp_path, text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
        assert times(curve) == found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("1,90\n2,50\n", "no column of cores, ranks, threads or nodes, and none of times"),
        ("cores,time (days)\n1,2\n", "no column of times"),
        *[
            (f"cores,{heading}\n1,2\n", "no column of times")
            for heading in ("Mcell/s", "GB_s", "ops_per_sec", "time_days", "total,comm time")
        ],
        ("cores,time (min),time (max)\n1,2,3\n", "no column of times"),
        ("cores,time,unit\n1,2,days\n", ":2: unit is 'days'"),
        ("code,cores,time\na,1,8\n,2,4\nb,1,6\n,2,3\n", ":3: code is empty"),
        ("Strong\ncores,time\n1,8\n\nWeak\ncores,time\n1,9\n", ":6: a second table"),
        ("cores,seconds\n", "no row has a time"),
        ('cores,seconds\n1,"1,234"\n', ":2: seconds is '1,234', which may have a thousands"),
        ("cores;seconds\n1;1.234\n2;617\n", ":2: seconds is '1.234', which may have a thousands"),
        ("cores,seconds\n1,90,5\n", ":2: 3 cells under 2 columns"),
        ("cores,seconds\n1,0\n", "seconds is '0', not from"),
        ("cores,seconds\n1,-3\n", "not a time"),
        ("cores,seconds\n0,3\n", "cores is '0', not from 1"),
        ("cores,seconds\n1.5,3\n", "not a whole number"),
        ("cores,seconds\nTotal,3\n", "cores is 'Total'"),
        ("cores,CPUs,seconds\n1,2,3\n", "'cores' and 'CPUs' may each be the cores"),
        ("cores,setup time,solve time\n1,2,3\n", "may each be the time"),
        pytest.param("cores,seconds\n" + "1,2\n" * 10_001, "limit of 10000", id="long"),
    ],
)
def test_an_unclear_table_names_the_cause(tmp_path, text, cause):
    with pytest.raises(BenchError, match=cause):
        curves(tmp_path, text)


def test_weak_scaling_is_named_by_a_column_the_option_or_the_file(tmp_path):
    def efficiencies(*arguments):
        return [curve.efficiencies()[-1].median for curve in curves(tmp_path, *arguments)]

    text = "cores,seconds\n1,8\n4,10\n"
    assert efficiencies(text, "tweaked.csv") == efficiencies(text, "weak.csv", "strong") == [0.2]
    assert efficiencies(text, "Weak scaling.csv") == efficiencies(text, "a.csv", "weak") == [0.8]
    both = "Scaling,cores,seconds\nWeak,1,8\nWeak,4,10\nStrong,1,8\nStrong,4,4\n"
    assert efficiencies(both, "a.csv", "weak") == [0.8, 0.5]


def test_rows_of_unlike_problems_are_no_repeats(tmp_path):
    found = curves(tmp_path, "Size,cores,seconds,job\nS,1,8,7\nS,2,4,8\nL,1,80,9\nL,2,50,10\n")
    assert {c.variant: times(c) for c in found} == {
        "size S": {1: [8], 2: [4]},
        "size L": {1: [80], 2: [50]},
    }
    found = curves(tmp_path, "n,cores,seconds\n10,1,1\n20,2,2\n20,1,3\n40,2,4\n", study="weak")
    assert [curve.variant for curve in found] == ["n per worker 10", "n per worker 20"]


@pytest.mark.parametrize(
    ("heading", "seconds"), [("Time (h)", 5400), ("Time (h:mm)", 5400), ("Time (min)", 90)]
)
def test_the_heading_says_what_a_clock_shows(tmp_path, heading, seconds):
    assert times(*curves(tmp_path, f"cores,{heading}\n1,1:30\n")) == {1: [seconds]}


def test_ranks_that_share_the_same_cores_are_no_repeats(tmp_path):
    found = curves(tmp_path, "cores,ranks,time\n8,8,10\n8,4,6\n16,16,4\n16,8,3\n")
    assert [times(curve) for curve in found] == [{8: [10], 16: [4]}, {8: [6], 16: [3]}]


@pytest.mark.parametrize(("heading", "told"), [("nx", True), ("run", False)])
def test_an_unknown_setting_among_repeats_is_named(tmp_path, capsys, heading, told):
    curves(tmp_path, f"cores,{heading},job,time\n1,1,5,10\n2,1,6,5\n1,2,7,40\n2,2,8,20\n")
    said = capsys.readouterr().err
    assert (f"differ in '{heading}' count as repeats" in said, "job" in said) == (told, False)


def test_nodes_alone_are_not_taken_for_cores(tmp_path):
    table = proposal.table(*curves(tmp_path, "Nodes,Time (h)\n2,3\n4,2\n"))
    assert table.header == ("Nodes", "Time (s)", "Speed-up", "Efficiency", "Node-hours")
    assert table.rows[1] == ["4", "7,200", "1.50", "75.0%", "8.00"]
    assert "The baseline is 2 nodes." in table.caption


def test_each_ignored_file_has_its_reason(tmp_path):
    report_data.save(tmp_path, report_data.scaling("weak", {1: 1}))
    (tmp_path / "below").mkdir()
    copy = (tmp_path / "weak-local.csv").read_text()
    files = {
        "strong-local.csv": (CLEAN, None),
        "notes.txt": ("not a table", None),
        "copy.csv": (copy, "needs a name like weak-NAME.csv"),
        "weak-slurm.csv": (copy.partition("\n")[0], "no runs yet"),
        "below/weak-local.csv": (copy, "a sweep in a folder below"),
        "below/times.csv": (CLEAN, "move the file"),
        "strong-notes.CSV": ("cores,watts\n1,2\n", "no column of times"),
        "typo.csv": ("cores,seconds\n1,2O\n", ":2: seconds is '2O'"),
        "times.xlsx": ("PK", "save its sheet as CSV"),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_text(text)
    (ours,) = storage.load(tmp_path)
    (theirs,), ignored = other_files.load(tmp_path, [ours.path], None)
    assert theirs.path.name == "strong-local.csv"
    reasons = {tmp_path / name: reason for name, (_, reason) in files.items() if reason}
    assert ignored.keys() == reasons.keys()
    assert all(reasons[path] in ignored[path] for path in ignored)


def test_the_page_and_a_comparison(tmp_path, capsys):
    (tmp_path / "<b>.csv").write_text(CLEAN)
    (tmp_path / "<i>.csv").write_text("a,b\n")
    assert cli.main(["report", str(tmp_path), "--baseline", "2"]) == 0
    assert "ignored" in capsys.readouterr().err
    page = (tmp_path / "report.html").read_text()
    for words in "Times from &lt;b&gt;.csv", "The baseline is 2 cores", "&lt;i&gt;.csv":
        assert words in page
    assert (tmp_path / "plots/strong-efficiency.png").exists()
    assert list(other_files.load(tmp_path, [], None).ignored) == [tmp_path / "<i>.csv"]

    assert cli.main(["report", str(tmp_path / "<i>.csv")]) == 2
    assert "its header has no column" in capsys.readouterr().err
    (tmp_path / "new.csv").write_text("Ranks;Time\n1;181\n")
    assert cli.main(["compare", str(tmp_path / "<b>.csv"), str(tmp_path / "new.csv")]) == 0
    assert "strong: workers 1  90.50  181.0  2.000" in capsys.readouterr().out
    (tmp_path / "new.csv").write_text("GPUs;Time\n1;181\n")
    assert cli.main(["compare", str(tmp_path / "<b>.csv"), str(tmp_path / "new.csv")]) == 0
    assert "worker is none in A, and GPU in B" in capsys.readouterr().out
