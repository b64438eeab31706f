"""A user's own table of cores and seconds, read as a sweep."""
