"""The roofline: a run's rate under the limits that memory and logic units set."""

from dataclasses import dataclass
from pathlib import Path

from halolife_bench import canvas, figures
from halolife_bench.figures import number


@dataclass(frozen=True)
class Roofline:
    cell_updates_per_second: float
    updates_per_byte: float  # of traffic to and from memory
    intensity_from: str  # counters or model
    bytes_per_second: float | None  # None without likwid-bench
    ceiling: float | None  # of all workers together; None if it couldn't be measured
    kernel: str  # whose ceiling that is
    operations: float | None  # for a vector, in the circuit that ran; the reference has none

    def roof(self, updates_per_byte: float) -> float | None:
        limits = self.ceiling, self.bytes_per_second and self.bytes_per_second * updates_per_byte
        return min(filter(None, limits), default=None)

    def describe(self) -> list[str]:
        lines = [
            f"intensity  {number(self.updates_per_byte)} cell updates per byte of memory traffic, "
            f"from the {self.intensity_from}"
        ]
        if self.bytes_per_second:
            limit = self.bytes_per_second * self.updates_per_byte
            lines.append(
                f"memory     {number(self.bytes_per_second / 1e9)} GB/s, {self._allows(limit)}"
            )
        if self.ceiling:
            ceiling = f"{self.kernel} ceiling at {self.operations:g} operations a vector"
            lines.append(f"logic      {ceiling}, {self._allows(self.ceiling)}")
        return lines

    def _allows(self, limit: float) -> str:
        share = self.cell_updates_per_second / limit
        return f"enough for {number(limit / 1e9)} billion; the run reached {share:.0%} of that"


def model_intensity(halo_depth: int, generations: int) -> float:
    """A sweep reads and writes each cell's bit once, and advances it by the halo depth."""
    sweeps = -(-generations // halo_depth)
    return generations / sweeps * 8 / 2


def draw(stem: Path, line: Roofline, title: str, note: str) -> None:
    marks = [model_intensity(1, 1), line.updates_per_byte]
    if line.bytes_per_second and line.ceiling:
        marks.append(line.ceiling / line.bytes_per_second)
    left, right = min(marks) / 3, max(marks) * 3
    ridge = marks[2] if len(marks) > 2 else None
    rate = line.cell_updates_per_second / 1e9

    with canvas.plot(stem, note=note) as [axes]:
        if line.bytes_per_second:
            slope, end = line.bytes_per_second / 1e9, ridge or right
            label = f"memory: {number(slope)} GB/s (likwid-bench)"
            axes.plot([left, end], [slope * left, slope * end], color="C0", label=label)
        if line.ceiling:
            top = line.ceiling / 1e9
            label = (
                f"logic of {line.kernel}, {line.operations:g} operations: {number(top)} billion/s"
            )
            axes.plot([ridge or left, right], [top, top], color="C2", label=label)
        roof = line.roof(line.updates_per_byte)
        text = f"{number(rate)} billion/s"
        if roof:
            axes.vlines(line.updates_per_byte, rate, roof / 1e9, figures.GREY, "dotted")
            text += f"\n{line.cell_updates_per_second / roof:.0%} of the roof"
        axes.plot(
            line.updates_per_byte,
            rate,
            "o",
            color="C1",
            markersize=8,
            markeredgewidth=1.6,
            markerfacecolor="C1" if line.intensity_from == "counters" else "white",
            label=f"halolife, intensity from the {line.intensity_from}",
        )
        axes.annotate(
            text,
            (line.updates_per_byte, rate),
            (0, -9),
            textcoords="offset points",
            ha="center",
            va="top",
        )
        heights = [rate, *(roof / 1e9 for x in (left, right) if (roof := line.roof(x)))]
        axes.set(
            title=figures.printable(title),
            xlabel="cell updates per byte of memory traffic",
            ylabel="billion cell updates/s",
            xlim=(left, right),
            ylim=(min(heights) / 2, max(heights) * 1.5),
        )
        figures.log_scale(axes.xaxis)
        figures.log_scale(axes.yaxis)
