"""Jobs with ranks on OpenCL devices, which in the tests are PoCL's."""

import json

from harness import build, execute, mpirun_each

ON_DEVICE = ["--kernel", "opencl"]
ON_CPU = ["--threads", 1]


def pretend(**settings):
    """The environment of a run under tests/life/backends/opencl/layer.c."""
    layer = {"OPENCL_LAYERS": str(build() / "tests/life/backends/opencl/layer.so")}
    return layer | {f"PRETEND_{name.upper()}": str(value) for name, value in settings.items()}


def job(arguments, *ranks, program="halolife", variant="release", before=None, **options):
    """Each of `ranks` is that rank's own options, and `before` has its words before the program."""
    common = [build(variant) / program, *arguments]
    commands = [
        [*(before[rank] if before else []), *common, *own] for rank, own in enumerate(ranks)
    ]
    return execute(mpirun_each(commands), **options)


def job_result(arguments, *ranks, **options):
    return json.loads(job([*arguments, "--json"], *ranks, **options).stdout)
