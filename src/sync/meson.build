sync_sources = files('advance.c', 'clock.c', 'event.c', 'member.c', 'plan.c', 'rounds.c',
                     'supervise.c', 'sync.c', 'trace.c')
