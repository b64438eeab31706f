foreach name : ['library', 'random']
  program = executable('sync_' + name, name + '.c', dependencies: engine_dep)
  if name == 'library' and not criterion.found()
    test('sync', alone, args: program, suite: 'plain', timeout: 300)
  endif
endforeach
executable('unlike_ranks', 'unlike_ranks.c', dependencies: engine_dep)
foreach name : ['ports_cases', 'ports_random']
  executable(name, name + '.c', dependencies: engine_dep)
endforeach
