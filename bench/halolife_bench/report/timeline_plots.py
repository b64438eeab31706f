"""Plots of timelines: the whole run beside a close-up of a pause, for one run or a few alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from numpy.typing import NDArray

from halolife_bench.content import Plot, Section, Table, spread
from halolife_bench.presentation import names
from halolife_bench.report.timelines import COMPUTING, PAUSE_FACTOR, STATES, Floats, Timeline

MOST_PLOTS = 6
MOST_RUNS = 4  # in one plot
MOST_NAMES = 12
COLUMNS, ROWS = 840, 480  # of a picture's pixels, about
CLOSE_UP_STEPS, CLOSE_UP_PAUSES = 14, 2.5

PAUSE = len(STATES)
LABELS = (*STATES, f"a pause: computing for over {PAUSE_FACTOR} times as long as usual")
COLOURS = (
    *("#9fd0ee", "#d55e00", "#d55e00", "#f0b860", "#cc79a7", "#f0e442", "#009e73", "#5d3a9b"),
    *("#bbbbbb", "#10243e"),
)
PALETTE = np.array([to_rgb(colour) for colour in (*COLOURS, "white")])
BLANK = len(COLOURS)


@dataclass(frozen=True)
class Group:
    """Timelines for one plot, each under its label."""

    name: str
    note: str
    runs: dict[str, Timeline]


class Moment(NamedTuple):
    """What a close-up is about: a pause, or else the middle of the run."""

    at: float
    width: float
    paused: str  # the lane's name, or empty


def section(groups: Sequence[Group]) -> list[Section]:
    if not groups:
        return []
    plots = [
        Plot(names.slug("timeline", g.name), _caption(g), partial(_draw, g), g.note, panels=2)
        for g in spread(groups, MOST_PLOTS)
    ]
    introduction = "What each thread did when. To zoom in, open a file at ui.perfetto.dev."
    if len(groups) > MOST_PLOTS:
        introduction += (
            f" {MOST_PLOTS} of {len(groups):,} plots are drawn: for another, make a report of its "
            "own directory."
        )
    every = [timeline for group in groups for timeline in group.runs.values()]
    return [Section("Timelines", introduction, plots, [_table(every)])]


def _caption(group: Group) -> str:
    caption = "A lane for each thread. States too short to tell apart share a lane's height."
    if len(group.runs) > 1:
        caption += (
            " A pause has spread to all workers where they wait for the clock. It is absorbed where"
            " only the nearer ones wait, for halos, and the further the less."
        )
    return caption


def _table(timelines: Sequence[Timeline]) -> Table:
    shown = np.flatnonzero(sum(timeline.shares for timeline in timelines))
    header = ["Timeline", "Ranks", "Threads", "Seconds", *(names.capital(STATES[s]) for s in shown)]
    rows = [
        [
            timeline.name + " (simulated)" * timeline.simulated,
            *(f"{timeline.ranks:,}", f"{len(timeline.lanes):,}", f"{timeline.seconds:,.4f}"),
            *(f"{share:.1%}" for share in timeline.shares[shown]),
        ]
        for timeline in timelines
    ]
    return Table("Numbers", header, rows)


def moments(timelines: Sequence[Timeline]) -> list[Moment]:
    """Of each run's long pauses, takes the one that lies furthest from any other.

    Simulated runs with the same jitter have the same pauses, and then all show the same one.
    """
    pauses = list(map(_pauses, timelines))
    scores = [_solitude(t, found) for t, found in zip(timelines, pauses, strict=True)]
    if all(t.simulated for t in timelines) and len({p[0].tobytes() for p in pauses}) == 1:
        scores = [np.min(scores, axis=0)] * len(scores)
    return list(map(_moment, timelines, pauses, scores))


def _pauses(timeline: Timeline) -> Floats:
    """Three rows: the lane, the beginning and the length of each."""
    found = [
        (np.full(lane.pauses.sum(), index), lane.begins[lane.pauses], lane.lengths[lane.pauses])
        for index, lane in enumerate(timeline.lanes)
    ]
    return np.concatenate(found, axis=1)


def _solitude(timeline: Timeline, pauses: Floats) -> Floats:
    """The time from each pause to the nearest other, or -1 if it is one of the shorter ones."""
    _, begins, lengths = pauses
    order = np.argsort(begins)
    gaps = np.diff([0, *begins[order], timeline.seconds])
    nearest = np.minimum(gaps[:-1], gaps[1:])[np.argsort(order)]
    return np.where(lengths > lengths.max(initial=0) / 2, nearest, -1)


def _moment(timeline: Timeline, pauses: Floats, scores: Floats) -> Moment:
    steps = CLOSE_UP_STEPS * float(np.median([lane.usual.max() for lane in timeline.lanes]))
    if not len(scores):
        quarter = timeline.seconds / 4
        return Moment(timeline.seconds / 2, min(steps, quarter) or quarter, "")
    lane, begin, length = pauses[:, scores.argmax()]
    width = min(max(steps, CLOSE_UP_PAUSES * length), timeline.seconds)
    return Moment(begin, width, timeline.lanes[int(lane)].name)


def shares(timeline: Timeline, begin: float, end: float, rows: int) -> Floats:
    """Each state's share of each column, in each row of lanes. A pause is a state here."""
    edges, count = np.linspace(begin, end, COLUMNS + 1), len(timeline.lanes)
    found, row_of = np.zeros((rows, COLUMNS, BLANK)), np.arange(count) * rows // count
    for row, lane in zip(row_of, timeline.lanes, strict=True):
        states = np.where(lane.pauses, PAUSE, lane.states)
        for state in np.unique(states):
            found[row, :, state] += lane.spent(states == state, edges)
    return np.asarray(found / ((end - begin) / COLUMNS * np.bincount(row_of)[:, None, None]))


def _pixels(timeline: Timeline, begin: float, end: float, height: int) -> NDArray[np.int64]:
    """Stacks the states in each column. Dithering lets a share of less than a pixel show."""
    rows = min(len(timeline.lanes), height)
    filled = height // rows
    gap = filled // 5
    dither = np.random.default_rng(1).uniform(0.001, 0.999, (rows, 1, COLUMNS))
    levels = np.arange(filled - gap)[:, None] + dither
    tops = np.cumsum(shares(timeline, begin, end, rows), axis=2) * (filled - gap)
    states = (tops[:, None] < levels[..., None]).sum(axis=3)[:, ::-1]
    gaps = (0, 0), (gap // 2, gap - gap // 2), (0, 0)
    return np.pad(states, gaps, constant_values=BLANK).reshape(-1, COLUMNS)


def _draw(group: Group, left: Axes, right: Axes) -> None:
    runs = dict(spread(list(group.runs.items()), MOST_RUNS))
    chosen = moments(list(runs.values()))
    longest = max(timeline.seconds for timeline in runs.values())
    width = max(each.width for each in chosen)
    paused = all(each.paused for each in chosen)
    simulated = " (simulated)" * any(timeline.simulated for timeline in runs.values())
    shown: set[int] = set()

    for panel, (label, timeline) in zip(_stack(left, len(runs)), runs.items(), strict=True):
        shown |= _draw_lanes(panel, timeline, 0, (0, longest), len(runs))
        took = f"{names.duration(timeline.seconds)}, {timeline.shares[COMPUTING]:.0%} computing"
        _label(panel, f"{label}: {took}")
    panel.set_xlabel(f"time, {_unit(longest)[0]}")
    left.set_title(f"What each thread did, in the whole run{simulated}", pad=14)

    for panel, (label, timeline), each in zip(
        _stack(right, len(runs)), runs.items(), chosen, strict=True
    ):
        shown |= _draw_lanes(panel, timeline, each.at, (-width / 8, width * 7 / 8), len(runs))
        what = f"{names.short(each.paused, 20)} pauses" if each.paused else "the run's middle"
        _label(panel, f"{label}: {what} at {names.duration(each.at)}")
    panel.set_xlabel(f"time since then, {_unit(width)[0]}")
    right.set_title(f"Close-up of {'a pause' if paused else 'a few steps'}{simulated}", pad=14)

    for state in sorted(shown - {BLANK}):
        left.fill([], [], color=COLOURS[state], label=LABELS[state])


def _stack(axes: Axes, count: int) -> Iterator[Axes]:
    """Panels above one another, with room for a line of text between them."""
    axes.set_axis_off()
    gap = 0.07
    height = (1 + gap) / count
    for index in range(count):
        panel = axes.inset_axes((0, 1 + gap - (index + 1) * height, 1, height - gap))
        panel.tick_params(labelbottom=index == count - 1, labelsize=7.5)
        yield panel


def _label(panel: Axes, text: str) -> None:
    panel.annotate(text, (0, 1), (0, 3), "axes fraction", "offset points", size=8)


def _unit(seconds: float) -> tuple[str, float]:
    return ("s", 1) if seconds >= 2 else ("ms", 1e3) if seconds >= 2e-3 else ("µs", 1e6)


def _draw_lanes(
    panel: Axes, timeline: Timeline, zero: float, span: tuple[float, float], panels: int
) -> set[int]:
    """Returns the states that can be seen."""
    count, scale = len(timeline.lanes), _unit(span[1] - span[0])[1]
    pixels = _pixels(timeline, zero + span[0], zero + span[1], ROWS // panels)
    extent = scale * span[0], scale * span[1], count - 0.5, -0.5
    panel.imshow(PALETTE[pixels], aspect="auto", interpolation="none", extent=extent)
    named = spread(range(count), MOST_NAMES // panels)
    panel.set_yticks(named, [names.short(timeline.lanes[lane].name, 16) for lane in named])
    panel.tick_params(axis="y", length=0)
    panel.grid(False)
    return set(np.unique(pixels).tolist())
