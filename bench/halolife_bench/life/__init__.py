"""What the studies of `halolife run` share: their workloads, points, runs and plots."""
