ensemble_sources = files(
  'api.c', 'chunks.c', 'control.c', 'cycle.c', 'evolve.c', 'list.c', 'method.c', 'parse.c',
  'shared.c', 'single.c', 'spec.c', 'sums.c', 'workers.c',
)

ensemble_job_sources = files('job/dealer.c', 'job/store.c', 'job/tables.c')
