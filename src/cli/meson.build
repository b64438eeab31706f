cli_sources = files(
  'args.c', 'info.c', 'launch.c', 'main.c', 'option.c', 'print.c', 'progress.c', 'signals.c',
  'slurm.c', 'suggest.c', 'team.c', 'watchdog.c',

  'run/agree.c', 'run/checkpoint.c', 'run/command.c', 'run/disk.c', 'run/files.c',
  'run/dry_run.c', 'run/epochs.c', 'run/options.c',
  'run/plane.c', 'run/records.c', 'run/region.c', 'run/result.c', 'run/setting.c',
  'run/start.c', 'run/summary.c', 'run/workers.c',

  'sync/command.c', 'sync/options.c', 'sync/work.c',

  'timeline/events.c', 'timeline/timeline.c',
)

cosim_command = files('cosim/command.c', 'cosim/describe.c', 'cosim/describe_json.c',
                      'cosim/describe_text.c', 'cosim/files.c', 'cosim/guard.c', 'cosim/options.c',
                      'cosim/summary.c')
cosim_absent = files('cosim/absent.c', 'cosim/options.c')

ensemble_command = files('ensemble/command.c', 'ensemble/compute.c', 'ensemble/files.c',
                         'ensemble/options.c', 'ensemble/summary.c')
ensemble_absent = files('ensemble/absent.c')
