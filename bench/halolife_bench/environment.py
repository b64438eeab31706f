"""The environment of each command that we start, in a Slurm job or outside.

Slurm describes a job, and a step of it, in variables that all their processes inherit. The shell
of `srun --pty` is a step, and that of `salloc` may be. MPI would take any program there for one of
the step's ranks, mpirun would count the job's tasks as its slots, and srun and sbatch would take
the variables for options. Sites set more of them, as defaults for commands that people type.
"""

import os
import re
import shlex
from pathlib import Path

Variables = dict[str, str]

# A job's variables. Those that lead to the controller, or configure an MPI plugin, must stay.
# Since 23.11, Slurm also sets options of mpirun.
JOB = (
    r"SLURMD?_(?!CONF|JWT|SACK_|CLUSTERS$|PMI).*|SRUN_DEBUG|SBATCH_(CPU|MEM)_BIND.*"
    r"|(I_MPI_)?HYDRA_(BOOTSTRAP.*|LAUNCHER_EXTRA_ARGS)|(OMPI|PRTE)_MCA_plm_slurm_args"
)
# A step's variables. The last three lines are what the plugins pmix, pmi2 and cray_shasta set.
STEP = (
    r"SLURM_(STEP|PTY_|SRUN_COMM_|CPU_BIND|MEM_BIND|LAUNCH_NODE_).*"
    r"|SLURM_(PROCID|LOCALID|NODEID|GTIDS|TASK_PID|MPI_TYPE)"
    r"|SLURM_PMIX_MAPPING_SERV|SLURM_PMIXP_ABORT_AGENT_PORT|PMIX_(?!MCA_|INSTALL_PREFIX).*"
    r"|SLURM_PMI2_(SRUN_PORT|STEP_NODES|PROC_MAPPING)|PMI_(FD|PORT|ID|JOBID|RANK|SIZE)"
    r"|PALS_.*|PMI_(CONTROL_PORT|LOCAL_RANK|LOCAL_SIZE|UNIVERSE_SIZE|SHARED_SECRET)"
)
# halolife checks against these that a board fits in the job's memory.
MEMORY = r"SLURM_(MEM_PER_NODE|MEM_PER_CPU|CPUS_ON_NODE)"

# The variables that would hide or change a command's answer, or change its job beyond undoing.
# A site's other defaults, such as its account or partition, stay.
UNWANTED = {
    "sbatch": r"SBATCH_(ARRAY_INX|WAIT|ERROR|EXCLUSIVE|OVERCOMMIT)",
    "scancel": r"SCANCEL_.*",
    "sinfo": r"SINFO_.*|SLURM_CLUSTERS",
    "squeue": r"SQUEUE_.*|SLURM_CLUSTERS",
    "srun": (
        r"SLURM_(LABELIO|STD(IN|OUT|ERR)MODE|EXPORT_ENV|TIMELIMIT|WAIT|CLUSTERS|HOSTFILE"
        r"|NTASKS_PER_.*|GPUS|GPUS_PER_.*|CPUS_PER_GPU|TRES_PER_TASK|(STEP_)?GRES)"
        r"|SRUN_(INPUT|OUTPUT|ERROR|EXPORT_ENV)"
    ),
}

# What tunes OpenMP, an MPI or the network libraries under it.
TUNING = (
    r"(G?OMP|KMP|(OMPI|PMIX|PRTE)_MCA|MPICH|MPIR_CVAR|I_MPI|MV2|MVP|UCX|UCC|FI|PSM[23]|HCOLL)_.*"
)
# Those among them that a launcher sets to tell one job or launch from another, and credentials.
PER_LAUNCH = (
    r"(?i:.*(JOB_?ID|JOB_KEY|UUID|_URI|TMPDIR|SESSION_DIR|_TOKEN|_SECRET|_PASSWORD|AUTH_KEY).*)"
    r"|(OMPI|PRTE)_MCA_(orte_)?(precondition_transports|ess|ess_base_.*|launch|launched|pmix)"
    r"|(OMPI|PRTE)_MCA_(orte_)?(num_nodes|num_procs|app_num|initial_wdir|bound_at_launch)"
    r"|I_MPI_(INFO_.*|PIN_(INFO|MAPPING)|HYDRA_(HOST_FILE|JOB_.*))"
)

# In the order in which the scripts of slurm/ try them.
MPI_PLUGINS = ["pmix", "pmi2", "cray_shasta"]

OVERSUBSCRIBED_THREADS = ["OMP_PROC_BIND=false", "OMP_WAIT_POLICY=passive"]


def bound_threads(places: str) -> list[str]:
    """Words for `env` that bind each thread to one such place, unless the user has set them."""
    ours = {"OMP_PLACES": places, "OMP_PROC_BIND": "close"}
    return [f"{name}={os.environ.get(name) or value}" for name, value in ours.items()]


def tuning() -> str:
    """The MPI and OpenMP variables that are set, as NAME=VALUE for a shell."""
    found = _without(f"{JOB}|{STEP}|{PER_LAUNCH}", os.environ.copy())
    words = [f"{k}={shlex.quote(v)}" for k, v in sorted(found.items()) if re.fullmatch(TUNING, k)]
    return " ".join(words).encode(errors="replace").decode()  # a table holds only valid UTF-8


def in_step() -> bool:
    return "SLURM_STEP_ID" in os.environ


def of(command: str | Path) -> Variables:
    """srun keeps the job's variables, to start a step. Any other command runs as if in no job."""
    name = Path(command).name
    found = _without(STEP, os.environ.copy()) if in_step() else os.environ.copy()
    if {"SLURM_MEM_PER_CPU", "SLURM_MEM_PER_NODE"} <= found.keys():
        # One is left over from the job that submitted ours, and srun refuses to choose.
        found = _without("SLURM_MEM_PER_.*", found)
    if name != "srun" and "SLURM_JOB_ID" in found:
        found = _without(JOB if name in UNWANTED else f"(?!{MEMORY})({JOB})", found)
    return _without(UNWANTED[name], found) if name in UNWANTED else found


def of_other_nodes() -> Variables:
    """What mpirun needs added to reach the job's nodes. It starts its daemons there with srun."""
    here_alone = os.environ.get("SLURM_JOB_NUM_NODES") == "1" and "SLURMD_NODENAME" in os.environ
    if here_alone or "SLURM_JOB_ID" not in os.environ:
        return {}
    return of("srun") | ({"SLURM_OVERLAP": "1"} if in_step() else {})


def mpi_type() -> str:
    """The MPI plugin that the user or the site chose. In a step, srun sets the variable itself."""
    found = os.environ.get("SLURM_MPI_TYPE", "")
    return "" if in_step() and found in MPI_PLUGINS else found


def _without(pattern: str, variables: Variables) -> Variables:
    return {name: value for name, value in variables.items() if not re.fullmatch(pattern, name)}
