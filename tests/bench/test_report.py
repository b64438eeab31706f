"""The report command and its page."""

import base64
import io
import shutil
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from PIL import Image

import harness
import report_data as data
from halolife_bench import cli

HOSTILE = '_<script>"$\\frac{$&日\x07'


class Page(HTMLParser):
    def __init__(self, directory):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed((directory / "report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text

    def values(self, attribute):
        return [found[attribute] for _, found in self.elements if attribute in found]


def report(directory, *options):
    assert cli.main(["report", str(directory), *options]) == 0
    return Page(directory)


def svg_text(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


def test_the_page_stands_alone_and_users_text_stays_text(tmp_path):
    directory = tmp_path / HOSTILE
    data.save_trace(directory / HOSTILE, [0, 0])
    (directory / HOSTILE / f"{HOSTILE}-measure.csv").write_text(data.trace_text([0]))
    data.save(directory, data.scaling("strong", {1: 2, 2: 1, 3: None}, label=HOSTILE))
    page = report(directory)
    assert {"script", "b", "link"}.isdisjoint(tag for tag, _ in page.elements)
    assert HOSTILE in page.text
    assert "3 runs failed" in page.text
    assert "exit 1: <b>no</b> memory" in page.text
    assert {link.removeprefix("#") for link in page.values("href")} == set(page.values("id"))
    pictures = [
        base64.b64decode(s.removeprefix("data:image/png;base64,")) for s in page.values("src")
    ]
    files = sorted((directory / "plots").glob("*.png"))
    assert sorted(pictures) == sorted(path.read_bytes() for path in files)
    assert len(files) == 6
    assert all(Image.open(io.BytesIO(picture)).width > 600 for picture in pictures)
    texts = {path.stem: svg_text(path.with_suffix(".svg")) for path in files}
    assert HOSTILE[:-1] in texts["strong-time"]
    for path in files:
        pdf = path.with_suffix(".pdf").read_bytes()
        assert b"/FontFile2" in pdf, "an embedded TrueType font"
        assert b"/Type3" not in pdf


def test_a_report_comes_out_when_every_run_failed(tmp_path, capsys):
    sweeps = [data.scaling(study, {1: 1}) for study in ("strong", "weak")]
    sweeps += [data.hybrid(), data.delay({8: 1}), data.sync()]
    data.save(tmp_path, *(data.changed(sweep, lambda point: True) for sweep in sweeps))
    assert f"{sum(len(sweep.runs) for sweep in sweeps)} runs failed" in report(tmp_path).text
    *verdicts, path = capsys.readouterr().out.splitlines()
    assert [verdict.partition(":")[0] for verdict in verdicts] == ["undecided"] * 9
    assert path == str(tmp_path / "report.html")


def test_a_digest_disagreement_is_on_the_page(tmp_path):
    hybrid = data.changed(data.hybrid(), lambda point: point.ranks == 2, digest="e" * 16)
    data.save(tmp_path, hybrid)
    page = report(tmp_path)
    assert "verdict fails" in page.values("class")
    assert "eeeeeeeeeeeeeeee in 3 runs, such as 2 ranks x 2 threads" in page.text


def test_a_study_of_version_1_0(tmp_path):
    shutil.copy(harness.ROOT / "tests/fixtures/report/weak-smpi-fabric.csv", tmp_path)
    page = report(tmp_path, "--baseline", "2", "--no-published")
    assert "Weak scaling: simulated fast fabric, measured timing" in page.text
    assert "unknown1,0240.0143411.4880.4%0.00407unknown" in page.text
    text = svg_text(tmp_path / "plots/weak-efficiency.svg")
    assert "80%" in text
    assert "Baseline: 2 cores" in text
    assert "Cardaropoli" not in text


def test_a_profile_is_shown(tmp_path, capsys):
    record = tmp_path / "likwid" / "profile.json"
    record.parent.mkdir()
    record.write_text('{"regions": [{"region": "halo_wait", "seconds": 0.12345, "calls": null}]}')
    Image.new("RGB", (1, 1)).save(record.with_name("roofline.png"))
    shutil.copytree(record.parent, tmp_path / "earlier-profile-1")
    page = report(tmp_path)
    assert len(page.values("src")) == 1
    assert "halo_wait0.123-" in page.text
    record.write_text("{")
    assert cli.main(["report", str(tmp_path)]) == 2
    assert "profile.json: not as" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing"], "No such file"),
        (["."], "holds no results"),
        ([".", "--max-delay", "5x"], "'5x' is neither a time"),
        ([".", "--baseline", "2 sockets"], "'2 sockets' is neither cores"),
        (["zero"], "weak-local.csv:2: evolve_s is '0'"),
    ],
)
def test_refusals(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "zero").mkdir()
    data.save(
        tmp_path / "zero",
        data.changed(data.scaling("weak", {1: 1}), lambda point: True, evolve_s=0),
    )
    assert cli.main(["report", *words]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not list(tmp_path.rglob("report.html"))


@pytest.mark.parametrize(("advance", "outcome"), [("look-ahead", "holds"), ("classic", "fails")])
def test_traces_of_halolife_sync(tmp_path, advance, outcome):
    """With a max delay that is no multiple of the step, the classic rules overshoot."""
    harness.halolife(
        *("sync", "--assets", 2, "--duration", "500ms", "--work", "none,sleep:1ms"),
        *(
            "--core-step",
            "10ms",
            "--step",
            "10ms,1ms",
            "--max-delay",
            "25ms",
            "--advance",
            advance,
            "--trace",
            tmp_path,
        ),
    )
    assert f"verdict {outcome}" in report(tmp_path, "--max-delay", "25ms").values("class")


def test_a_real_sweep_of_life_with_its_traces(tmp_path):
    bench = [sys.executable, "-m", "halolife_bench"]
    sweep = ["sweep", "delay", "--quick", "--repeats", 1, "--cores", 2, "--max-delay", 16]
    places = ["--out", tmp_path, "--halolife", harness.build() / "halolife"]
    harness.execute([*bench, *sweep, *places], cwd=harness.ROOT / "bench")
    page = report(tmp_path)
    assert "on 100 rows of 1 trace" in page.text
    (lag,) = (tmp_path / "plots").glob("trace-*-lag.svg")
    assert "lag from 0 to 16 generations" in svg_text(lag)
