#!/bin/bash
# An ensemble and its report, in a directory. The arguments after that go to halolife ensemble:
#   sbatch ensemble.sbatch soups --sizes 16-64:8 --seeds 1-1e6 --boundary torus --generations 3e4
# Two minutes before its time limit, the job stops and requeues itself. Submitting the same line
# again also goes on from the checkpoint.
#SBATCH --job-name=halolife-ensemble
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=6
#SBATCH --threads-per-core=1
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue

(($#)) || set -- "ensemble-$SLURM_JOB_ID" --sizes 16,24,32 --densities 0.1-0.7:0.1 --seeds 1-1000 \
    --boundary torus --generations 30000
directory=$1
shift
if [[ $directory == -* ]]; then
    echo "give a directory before the options" >&2
    exit 2
fi
mkdir -p "$directory" || exit
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} OMP_PLACES=cores OMP_PROC_BIND=close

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

checkpoint=$directory/checkpoint
before=$(stat -c %y "$checkpoint" 2>/dev/null)
srun --cpus-per-task="$OMP_NUM_THREADS" --export=ALL --kill-on-bad-exit=0 --wait=60 \
    halolife ensemble --checkpoint "$checkpoint" --resume --summary "$directory/summary.csv" "$@"
status=$?

# A job that could save nothing new would never end.
if ((status == 75)) && [[ $(stat -c %y "$checkpoint") != "$before" ]]; then
    scontrol requeue Incomplete "$SLURM_JOB_ID"
fi
((status == 0)) || exit "$status"
exec halolife-bench report "$directory"
