# They see the public headers and the shared library alone, as a user's program does.
foreach name : ['plant_controller', 'r_pentomino']
  executable(name, name + '.c', include_directories: '../include', link_with: library,
             dependencies: mpi)
endforeach
if has_cosim
  subdir('cosim')
endif
