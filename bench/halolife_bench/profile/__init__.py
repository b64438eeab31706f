"""One run's regions, counters and roofline."""
