sync_sources = files('advance.c', 'clock.c', 'event.c', 'member.c', 'plan.c', 'rounds.c', 'sync.c',
                     'trace.c')
