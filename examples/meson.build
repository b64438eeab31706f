# They see the public headers alone, as a user's program does.
executable('plant_controller', 'plant_controller.c', include_directories: '../include',
           link_with: engine, dependencies: mpi)
