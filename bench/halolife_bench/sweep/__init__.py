"""Studies: their points, their runs and the files that keep them."""
