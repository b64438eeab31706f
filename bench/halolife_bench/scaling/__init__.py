"""What the studies of scaling share: speed-up and efficiency, with their plots and tables."""
