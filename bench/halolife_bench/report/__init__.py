"""halolife-bench report: one page for all the sweeps, traces and profiles in a directory."""
