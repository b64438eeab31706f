"""Stand-ins for halolife that plant a fault on one core, for halolife-bench screen."""

from halolife_bench.screen import node
from sweeping import wrapper

WHERE = """read -r host </proc/sys/kernel/hostname
while read -r name cpu && [[ $name != Cpus_allowed_list: ]]; do :; done </proc/self/status
took() { echo "{\\"digest\\": \\"${2:-%s}\\", \\"seconds\\": {\\"evolve\\": $1}}"; exit; }
"""


def planted(directory, cases, otherwise="took 1"):
    """The option for a halolife that does what `cases` has for its NODE:CPU, a shell's pattern.

    `took SECONDS [DIGEST]` prints a result without a run, so that a busy machine changes no time.
    """
    arms = "".join(f"{place}) {lines};;\n" for place, lines in cases.items())
    script = f"{WHERE % node.DIGEST}case $host:$cpu in\n{arms}esac\n{otherwise}"
    return [str(word) for word in wrapper(directory / "halolife", script)]
