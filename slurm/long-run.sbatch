#!/bin/bash
# A run that outlasts its time limit. Five minutes before the limit it writes a checkpoint and
# requeues itself, as often as it takes. The arguments go to halolife run:
#   sbatch long-run.sbatch 100000 100000 50000000 --output final.pbm
#SBATCH --job-name=halolife-long-run
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=6
#SBATCH --threads-per-core=1
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue

(($#)) || set -- 100000 100000 100000
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} OMP_PLACES=cores OMP_PROC_BIND=close

# A requeued job keeps its id. The regular checkpoints are for a node that fails without warning.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$OMP_NUM_THREADS" --kill-on-bad-exit=0 \
    halolife run --checkpoint "checkpoint-${SLURM_JOB_ID:?submit this script with sbatch}.pbm" \
    --checkpoint-every 30m --resume "$@" &
step=$!

# srun passes the signal on to the ranks. Each signal also ends a wait early.
trap 'kill -USR1 "$step"' USR1
while kill -0 "$step" 2>/dev/null; do wait "$step"; done
wait "$step"
status=$?

# scancel leads to a checkpoint and 75 too, but a cancelled job must stay cancelled.
if ((status == 75)) && [[ $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T) == RUNNING ]]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
