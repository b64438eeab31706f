# The FMUs go beside their scenario, in the build and when installed.
platforms = {'2': 'linux64', '3': host_machine.cpu_family() + '-linux'}
foreach name, version : {'Tank': '2', 'PI': '3', 'Relay': '2'}
  binary = shared_module(name, name.to_lower() + '.c', 'fmi' + version + '.c', name_prefix: '',
                         gnu_symbol_visibility: 'hidden', dependencies: cc.find_library('m'),
                         override_options: 'b_sanitize=none')
  custom_target(output: name + '.fmu', input: ['pack.py', name + '.xml', binary],
                command: [find_program('python3'), '@INPUT0@', '@OUTPUT@', '@INPUT1@', '@INPUT2@',
                          platforms[version]],
                build_by_default: true,
                install: true, install_dir: share_dir / 'halolife/examples/cosim')
endforeach
configure_file(input: 'heating.json', output: 'heating.json', copy: true)
