"""All studies, in the order of the report. No other module imports one."""

from halolife_bench.settings import Settings
from halolife_bench.studies import delay, hybrid, size, strong, sync, weak
from halolife_bench.study import AnyStudy

_ALL: list[AnyStudy] = [
    *(strong.Strong(), weak.Weak(), size.Size()),
    *(hybrid.Hybrid(), delay.Delay(), sync.Sync()),
]
STUDIES = {study.name: study for study in _ALL}
# The forms of those studies that run a user's --command in place of halolife.
OF_COMMANDS: dict[str, AnyStudy] = {
    study.name: study for study in (strong.StrongCommand(), weak.WeakCommand())
}


def find(name: str, of_command: bool) -> AnyStudy:
    return (OF_COMMANDS if of_command else STUDIES)[name]


def of(settings: Settings) -> AnyStudy:
    return find(settings.study, bool(settings.command))
