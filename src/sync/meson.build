sync_sources = files('advance.c', 'clock.c', 'event.c', 'rounds.c', 'trace.c')
