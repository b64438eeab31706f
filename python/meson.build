# What only the wheel has, or has in another place. See the pyproject.toml at the top.
foreach package : ['halolife', '../bench/halolife_bench']
  caches = run_command('find', package, '-name', '__pycache__', '-printf', '%P\n', check: true)
  install_subdir(package, install_dir: python.get_install_dir(pure: false),
                 exclude_directories: caches.stdout().split())
endforeach
install_data(headers, install_dir: package_dir / 'include/halolife')
configure_file(input: 'halolife.pc.in', output: 'halolife.pc', install_dir: package_dir,
               configuration: {'version': meson.project_version(),
                               'library': import('fs').name(library.full_path())})
install_data(man_pages, install_dir: share_dir / 'man/man1')
