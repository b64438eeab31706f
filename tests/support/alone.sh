#!/bin/sh
# Runs a program of `meson test` as one MPI rank, with no launcher and no network.
set -eu

# In an interactive Slurm shell, MPI would take these for a launch by srun.
for name in $(env | sed -nE 's/^((SLURM|PMI|PMIX)_\w+)=.*/\1/p'); do unset "$name"; done

# Open MPI would start a daemon, and tests that run at once would share its session directory.
export OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_orte_create_session_dirs=0
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self
exec "$@"
