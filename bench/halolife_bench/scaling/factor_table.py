"""POP's table of a curve. A program that tells only its time gets the serial fraction alone."""

from collections.abc import Sequence

from halolife_bench.content import Table
from halolife_bench.presentation import busy, names, tables
from halolife_bench.records import LifePoint
from halolife_bench.scaling import diagnosis, exports, factors
from halolife_bench.scaling.efficiency import Curve
from halolife_bench.scaling.exports import Export, Row
from halolife_bench.scaling.factors import Factors


def export(curve: Curve) -> Export:
    rows = _rows(curve)
    shown = [name for name in (*Factors._fields, "efficiency") if rows[0][name] is not None]
    graded = {names.capital(diagnosis.heading(curve, name)): name for name in shown}
    shared = any(time.oversubscribed for time in curve.times)
    columns = {
        "Workers" if shared else f"{names.capital(curve.unit)}s": [
            f"{row['workers']:,}" for row in rows
        ],
        "Ranks x threads": [f"{point.ranks:,} x {point.threads:,}" for point in curve.points],
        **{heading: [f"{row[name]:.1%}" for row in rows] for heading, name in graded.items()},
        "Serial fraction": [_percent(row["serial_fraction"]) for row in rows],
        "Halo depth": [str(row["halo_depth"]) for row in rows],
        "Remarks": [row["remarks"] for row in rows],
    }
    if all(point.threads == 1 for point in curve.points):
        del columns["Ranks x threads"]
    if len(set(columns["Halo depth"])) == 1:
        del columns["Halo depth"]
    if not any(columns["Remarks"]):
        del columns["Remarks"]
    where = names.joined(names.series(curve.sweep, curve.points), names.short(curve.variant, 200))
    table = Table(
        f"Where the efficiency goes: {where}",
        list(columns),
        list(zip(*columns.values(), strict=True)),
        folded=False,
        caption=_caption(curve),
        files=exports.files(f"factors/{curve.stem}"),
        finding=diagnosis.sentence(curve),
        graded=graded,
    )
    return Export(table, rows)


def _rows(curve: Curve) -> list[Row]:
    timed, doubts = curve.sweep.timed(), tables.doubts(curve.sweep)
    unknown: Sequence[Factors | None] = [None] * len(curve.points)
    of_points = factors.of_curve(curve) or unknown
    figures = curve.points, of_points, curve.efficiencies(), factors.serial_fractions(curve)
    return [
        {
            "workers": point.workers,
            **(own._asdict() if own else dict.fromkeys(Factors._fields)),
            "product": own and own.product,
            "efficiency": efficiency.median,
            "serial_fraction": serial,
            "halo_depth": getattr(timed[point][0], "halo_depth", None),
            "cpu_share": busy.cpu_share(timed[point]),
            "remarks": doubts[point],
        }
        for point, own, efficiency, serial in zip(*figures, strict=True)
    ]


def _caption(curve: Curve) -> str:
    baseline = curve.size(curve.base.x)
    serial = "The serial fraction is the share of the work that Amdahl's law would need."
    point = curve.points[curve.times.index(curve.base)]
    if not isinstance(point, LifePoint):
        return f"The baseline is {baseline}. {serial}"
    if not factors.of_curve(curve):
        cause = "A run has no factors if it is older than halolife 1.6, or computed no cell."
        return f"The baseline is {baseline}. {cause} {serial}"
    run = factors.middle(curve.sweep.timed()[point])[-1]
    return (
        f"POP's factors of the median run. Their product is the efficiency. Each is relative to "
        f"the baseline, {baseline}, which has a load balance of {run.load_balance:.0%}, "
        f"communication of {run.communication:.0%} and useful work of {run.useful_work:.0%}. "
        f"{serial}"
    )


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.{3 if share < 0.001 else 2}%}"
