foreach name : ['library', 'random']
  executable('sync_' + name, name + '.c', dependencies: engine_dep)
endforeach
executable('unlike_ranks', 'unlike_ranks.c', dependencies: engine_dep)
