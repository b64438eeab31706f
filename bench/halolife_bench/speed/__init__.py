"""The speed table: each row is the median ratio of interleaved pairs, beside its target."""
