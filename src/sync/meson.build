sync_sources = files(
  'advance.c', 'clock.c', 'core.c', 'event.c', 'member.c', 'plan.c', 'rounds.c', 'supervise.c',
  'sync.c', 'trace.c', 'world.c',

  'ports/courier.c', 'ports/create.c', 'ports/exchange.c', 'ports/wiring.c',
)
