"""Strong and weak scaling: time, speed-up and efficiency, beside the ideal and the published."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from halolife_bench import figures
from halolife_bench.records import LifePoint, LifeSweep
from halolife_bench.report import curves, names, published, split, tables
from halolife_bench.report.content import Plot, Section, counted
from halolife_bench.report.curves import Sample

INTRODUCTIONS = {
    "strong": "More and more workers share one board. Ideally, twice as many take half the time.",
    "weak": "The board grows with the workers. Ideally, the time stays the same.",
}
WORKERS = "workers (ranks x threads)"


@dataclass(frozen=True)
class Scaling:
    """One curve. Its first point is the base, which counts as perfectly efficient."""

    study: str
    label: str
    board: str
    times: list[Sample]
    look: int | None = None  # the index of its colour; None for the published curve
    simulated: bool = False

    def ideal_time(self, workers: float) -> float:
        base = self.times[0]
        return base.median * (base.x / workers if self.study == "strong" else 1)

    def uncrowded(self) -> "Scaling":
        base, *others = self.times
        return replace(self, times=[base, *(s for s in others if not s.oversubscribed)])

    def efficiencies(self) -> list[Sample]:
        return [replace(s, values=[self.ideal_time(s.x) / t for t in s.values]) for s in self.times]

    def speed_ups(self) -> list[Sample]:
        return [replace(s, values=[s.x * e for e in s.values]) for s in self.efficiencies()]


def scalings(study: str, sweeps: Sequence[LifeSweep]) -> list[Scaling]:
    """A curve for each sweep of this study that has a good run, and then the published one."""
    # A machine keeps its colour from study to study.
    machines = sorted({(s.series.simulated, names.series(s.series)) for s in sweeps})
    found = []
    for sweep in _drawable(study, sweeps):
        points, name = _points(sweep), names.series(sweep.series)
        times = curves.samples(sweep, points, lambda p: p.workers, lambda r: r.evolve_s)
        base, simulated = points[0], sweep.series.simulated
        board = _board(study, base.workers, base.rows, base.cols, base.generations)
        look = machines.index((simulated, name))
        found.append(Scaling(study, f"halolife, {name}", board, times, look, simulated))
    rows = published.life(study)
    board = _board(study, *(rows[0][key] for key in ("ranks", "rows", "cols", "generations")))
    times = [Sample(row["ranks"], [row["seconds"]]) for row in rows]
    return [*found, Scaling(study, published.LIFE_LABEL, board, times)]


def overview(sweeps: Sequence[LifeSweep]) -> list[Section]:
    """Both studies in one picture, if both were run."""
    if not (_drawable("strong", sweeps) and _drawable("weak", sweeps)):
        return []
    strong, weak = ([line.uncrowded() for line in scalings(s, sweeps)] for s in ("strong", "weak"))

    def draw(left: Axes, right: Axes) -> None:
        _draw_speed_up(strong, left)
        _draw_efficiency(weak, right)

    drawn = [*_drawable("strong", sweeps), *_drawable("weak", sweeps)]
    omitted = " Oversubscribed points are left out." * any(map(curves.oversubscribed, drawn))
    note = f"Strong: {_boards(strong)} Weak: {_boards(weak)}{omitted}\n{_credits(drawn)}"
    plot = Plot("scaling", "Each curve is relative to its own first point.", draw, note, panels=2)
    introduction = (
        "Speed-up on one fixed board, and efficiency on a board that grows with the workers."
    )
    return [Section("Scaling at a glance", introduction, [plot])]


def section(study: str, sweeps: Sequence[LifeSweep]) -> Section:
    drawn, lines = _drawable(study, sweeps), scalings(study, sweeps)
    note = f"{_boards(lines)} {_credits(drawn)}"
    views: list[tuple[str, str, Callable[[Sequence[Scaling], Axes], None]]] = [
        ("time", "Time of the evolution alone, without start-up and output.", _draw_time),
        ("speed-up", "Cell updates per second, as a multiple of one worker's.", _draw_speed_up),
        ("efficiency", "Speed-up divided by the number of workers.", _draw_efficiency),
    ]
    plots = [
        Plot(f"{study}-{name}", text, partial(draw, lines), note) for name, text, draw in views
    ]
    plots += [
        split.plot(s, "split", {p: f"{p.workers}" for p in _points(s)}, WORKERS) for s in drawn
    ]
    numbers = [
        tables.life(sweep, dict(zip(_points(sweep), line.efficiencies(), strict=True)))
        for sweep, line in zip(drawn, lines, strict=False)
    ]
    return Section(
        f"{study.title()} scaling", INTRODUCTIONS[study], plots if drawn else [], numbers
    )


def _drawable(study: str, sweeps: Sequence[LifeSweep]) -> list[LifeSweep]:
    found = [sweep for sweep in sweeps if sweep.series.study == study and sweep.timed()]
    return sorted(found, key=lambda sweep: sweep.series.simulated)


def _points(sweep: LifeSweep) -> list[LifePoint]:
    return sorted(sweep.timed(), key=lambda point: point.workers)


def _board(study: str, workers: float, rows: float, cols: float, generations: float) -> str:
    if study == "strong":
        return names.board(rows, cols, generations)
    return f"{rows / workers:.0f} x {cols:.0f} per worker, {counted(generations, 'generation')}"


def _boards(lines: Sequence[Scaling]) -> str:
    """The first curve's board, and the curves that have another board or another base."""
    board = lines[0].board
    others = [
        f"{'published' if line.look is None else line.label}: {line.board}"
        for line in lines
        if line.board != board
    ]
    bases = [
        f"{line.label}: {line.times[0].x} workers count as 100% efficient"
        for line in lines
        if line.times[0].x != 1
    ]
    return "; ".join([board, *others, *bases]) + "."


def _credits(sweeps: Sequence[LifeSweep]) -> str:
    return f"{names.provenance(*sweeps)}\n{published.LIFE_CREDIT}"


def _draw_lines(
    lines: Sequence[Scaling], axes: Axes, view: Callable[[Scaling], list[Sample]], what: str
) -> None:
    for line in lines:
        curve = view(line)
        if line.look is None:
            xs, ys = [s.x for s in curve], [s.median for s in curve]
            axes.plot(xs, ys, ".-", color=figures.GREY, linewidth=1, label=line.label, zorder=1.5)
        else:
            curves.draw(axes, curve, line.label, line.look, "dashed" if line.simulated else "solid")
    axes.set(title=f"{lines[0].study.title()} scaling: {what}", xlabel=WORKERS)
    curves.log_ticks(axes.xaxis, _workers(lines), first=[line.times[-1].x for line in lines])


def _workers(lines: Sequence[Scaling]) -> list[float]:
    return sorted({sample.x for line in lines for sample in line.times})


def _label_ends(
    lines: Sequence[Scaling],
    axes: Axes,
    view: Callable[[Scaling], list[Sample]],
    form: Callable[[float], str],
) -> None:
    """Writes the value beside each curve's last point, if that had a core for every worker.

    A curve that ends before the published one gets none, because it would cover the others.
    """
    axes.set_xlim(right=axes.get_xlim()[1] * 1.3)
    axes.set_ylim(axes.get_ylim())  # settles the limits, on which the heights below depend
    to_share = axes.transData + axes.transAxes.inverted()
    ends = [(view(line)[-1], line.look) for line in lines]
    ceilings: dict[float, float] = {}  # keeps the values at one count of workers apart
    for end, look in sorted(ends, key=lambda pair: -pair[0].median):
        if end.oversubscribed or end.x < lines[-1].times[-1].x:
            continue
        x, y = to_share.transform((end.x, end.median))
        y = min(y - 0.01, ceilings.get(end.x, 1))
        ceilings[end.x] = y - 0.06
        axes.text(
            x + 0.014,
            y,
            form(end.median),
            transform=axes.transAxes,
            color=figures.GREY if look is None else curves.colour(look),
            weight="bold",
            va="center",
            bbox={"color": "white", "pad": 0.5, "alpha": 0.8},
        )


def _draw_time(lines: Sequence[Scaling], axes: Axes) -> None:
    _draw_lines(lines, axes, lambda line: line.times, "time")
    for line in lines:
        ends = line.times[0].x, line.times[-1].x
        curves.guide(axes, ends, list(map(line.ideal_time, ends)), "ideal")
    axes.set_ylabel("seconds")
    figures.log_scale(axes.yaxis)


def _draw_speed_up(lines: Sequence[Scaling], axes: Axes) -> None:
    _draw_lines(lines, axes, Scaling.speed_ups, "speed-up")
    curves.guide(axes, _workers(lines), _workers(lines), "ideal")
    axes.set_ylabel("speed-up" if lines[0].study == "strong" else "scaled speed-up")
    figures.log_scale(axes.yaxis)
    _label_ends(lines, axes, Scaling.speed_ups, figures.number)


def _draw_efficiency(lines: Sequence[Scaling], axes: Axes) -> None:
    _draw_lines(lines, axes, Scaling.efficiencies, "efficiency")
    curves.guide(axes, _workers(lines), [1] * len(_workers(lines)), "ideal")
    axes.set_ylabel("efficiency")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    curves.from_zero(axes)
    _label_ends(lines, axes, Scaling.efficiencies, "{:.0%}".format)
