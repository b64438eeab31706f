sync_sources = files(
  'advance.c', 'clock.c', 'core.c', 'event.c', 'worker.c', 'config.c', 'rounds.c', 'supervise.c',
  'sync.c', 'trace.c', 'world.c',

  'ports/transport.c', 'ports/create.c', 'ports/exchange.c', 'ports/wiring.c',
)
