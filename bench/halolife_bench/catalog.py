"""All studies, in the order of the report. No other module imports one."""

from halolife_bench.studies import delay, hybrid, size, strong, sync, weak
from halolife_bench.study import AnyStudy

_ALL: list[AnyStudy] = [
    *(strong.Strong(), weak.Weak(), size.Size()),
    *(hybrid.Hybrid(), delay.Delay(), sync.Sync()),
]
STUDIES = {study.name: study for study in _ALL}
