"""Instances of Relay.fmu in a ring under libcosim, whose steps all run in its own compiled code.

Usage: libcosim_ring.py FMU ASSETS STEPS. Prints asset steps per second.
"""

import importlib
import sys
import time

IN, OUT = 0, 1  # the value references


def rate(fmu: str, assets: int, steps: int) -> float:
    executions, slaves = (
        importlib.import_module(f"libcosimpy.Cosim{name}") for name in ("Execution", "Slave")
    )
    execution = executions.CosimExecution.from_step_size(1_000_000)
    relays = [slaves.CosimLocalSlave(fmu, f"relay{index}") for index in range(assets)]
    numbers = [execution.add_local_slave(relay) for relay in relays]
    for index, number in enumerate(numbers):
        if execution.connect_real_variables(numbers[index - 1], OUT, number, IN) != 0:
            sys.exit("libcosim made no connection")
    initialised = execution.step(1)
    began = time.perf_counter()
    if not (initialised and execution.step(steps)):
        sys.exit("libcosim failed in a step")
    return assets * steps / (time.perf_counter() - began)


if __name__ == "__main__":
    print(rate(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
