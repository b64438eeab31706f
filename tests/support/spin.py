"""Searching every reachable state of a model in tests/sync."""

import re

from harness import ROOT, execute


def first_finding(directory, name, defines, endless=False):
    """SPIN's first finding, or None. With `endless` it looks for a fair run that never ends."""
    model = ROOT / "tests/sync" / name
    execute(["spin", *(f"-D{k}={v}" for k, v in defines.items()), "-a", model], cwd=directory)
    mode, flags = ("-DNP", ["-l", "-f"]) if endless else ("-DSAFETY", [])
    execute(["cc", "-w", mode, "-o", "pan", "pan.c"], cwd=directory)
    report = execute([directory / "pan", "-n", "-w22", *flags], cwd=directory, timeout=600).stdout
    if finding := re.search(r"^pan:1: (.*)", report, re.MULTILINE):
        return finding[1]
    assert "errors: 0" in report
    assert not re.search("too small|not completed", report), report
    return None
