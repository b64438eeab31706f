executable('leak', 'leak.c', dependencies: engine_dep)
