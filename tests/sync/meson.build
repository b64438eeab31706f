foreach name : ['library', 'random']
  executable('sync_' + name, name + '.c', dependencies: engine_dep)
endforeach
