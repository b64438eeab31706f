#!/bin/bash
# A co-simulation of FMUs, spread over the ranks. The arguments go to halolife cosim:
#   sbatch cosim.sbatch scenario.json --output signals.csv
# In a job array, %a in an argument stands for the task's number.
# Give each rank a CPU for each of its assets.
#SBATCH --job-name=halolife-cosim
#SBATCH --output=%x-%j.log
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=2
#SBATCH --threads-per-core=1
#SBATCH --time=10

# With no arguments, run the example that was built or installed with halolife.
home=$(dirname "$(readlink -f "$(command -v halolife)")")
[[ -d $home/examples ]] || home+=/../share/halolife
(($#)) || set -- "$home/examples/cosim/heating.json" --output "heating-$SLURM_JOB_ID.csv"
set -- "${@//%a/${SLURM_ARRAY_TASK_ID:-%a}}"

# Drop the variables that are meant for other jobs: a site's defaults, and the submitting job's.
unset SLURM_CLUSTERS SLURM_TIMELIMIT "${!SLURM_PTY_@}"
[[ -z $SLURM_STEP_ID ]] || unset "${!SLURM_CPU_BIND@}" "${!SLURM_MEM_BIND@}"
[[ -z $SLURM_MEM_PER_CPU || -z $SLURM_MEM_PER_NODE ]] || unset "${!SLURM_MEM_PER_@}"

# Slurm's MPI plugin is your SLURM_MPI_TYPE, or the site's default, or else one that works.
# In the shell of a step, that variable is srun's and not yours, so it is tried like a default.
starts() { timeout 120 srun --export=ALL "$@" halolife 1 1 0 </dev/null &>/dev/null; }
[[ $SLURM_MPI_TYPE && ! $SLURM_STEP_ID ]] || starts || for plugin in pmix pmi2 cray_shasta; do
    starts --mpi=$plugin && export SLURM_MPI_TYPE=$plugin && break
done

# Some versions of srun don't take --cpus-per-task over from sbatch.
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --export=ALL halolife cosim "$@" && exit
code=$?

# If Slurm has killed all of the step's processes at once, none could remove the unpacked FMUs.
# shellcheck disable=SC2016 # each node has its own TMPDIR
srun --mpi=none --export=ALL sh -c 'rm -rf "${TMPDIR:-/tmp}/halolife-fmus-$SLURM_JOB_ID-"*'
exit $code
