"""Ways to start halolife: on this machine, under Slurm, or on a simulated cluster."""
