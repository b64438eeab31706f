"""Reading the report's plots back from their axes."""

from matplotlib.figure import Figure

from halolife_bench.report import command
from halolife_bench.scaling import efficiency


def plots(life=(), sync=(), traces=(), base=None, with_published=True):
    scalings = efficiency.curves_of(life, base and efficiency.parse_baseline(base))
    sections = command.sections([*life, *sync], scalings, traces, with_published)
    return {plot.name: plot for section in sections for plot in section.plots}


def words(axes):
    return [text.get_text() for text in axes.texts]


def top_axis(axes):
    (top,) = axes.child_axes
    labels = (label.get_text() for label in top.get_xticklabels())
    return top.get_xlabel(), dict(zip(top.get_xticks().tolist(), labels, strict=True))


def drawn(plot):
    axes = Figure().add_subplot()
    plot.draw(axes)
    return axes


def line(axes, label):
    (found,) = [line for line in axes.lines if line.get_label() == label]
    return dict(found.get_xydata().tolist())


def hollow(axes):
    marked = [line for line in axes.lines if line.get_markerfacecolor() == "white"]
    return [x for line in marked for x in line.get_xdata()]
