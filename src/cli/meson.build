cli_sources = files(
  'args.c', 'info.c', 'launch.c', 'main.c', 'print.c', 'roll_call.c', 'signals.c', 'slurm.c',
  'team.c',

  'run/agree.c', 'run/checkpoint.c', 'run/command.c', 'run/files.c', 'run/forecast.c', 'run/legs.c',
  'run/options.c', 'run/progress.c', 'run/records.c', 'run/result.c', 'run/setting.c',
  'run/start.c', 'run/summary.c',

  'sync/command.c', 'sync/options.c', 'sync/work.c',
)
