"""Finding slow and faulty cores, with one board on every core at once."""
