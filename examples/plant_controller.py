"""A heated tank and its thermostat, as two simulators with different steps, joined by ports.

    python plant_controller.py 0.005        # the max delay in seconds
    mpirun -np 2 python plant_controller.py 2

The sensor's delay is part of the model. The max delay and the ranks only change the speed.
"""

import sys

import halolife

AMBIENT, WANTED = 20.0, 60.0  # degrees Celsius


class Tank(halolife.Asset):
    def __init__(self) -> None:
        super().__init__("tank", 0.002, inputs={"heating": 0.0}, outputs={"temperature": AMBIENT})

    def step(self, time: float) -> None:
        loss = 0.5 * (self.outputs["temperature"] - AMBIENT)
        self.outputs["temperature"] += (self.inputs["heating"] - loss) * self.step_size
        if time % 1 == 0:
            print(f"{time:2.0f} s  {self.outputs['temperature']} C")


class Thermostat(halolife.Asset):
    def __init__(self) -> None:
        super().__init__("thermostat", 0.005, inputs={"measured": 0.0}, outputs={"heating": 0.0})
        self.integral = 0.0

    def step(self, time: float) -> None:
        shortfall = WANTED - self.inputs["measured"]
        self.integral += shortfall * self.step_size
        self.outputs["heating"] = 2 * shortfall + 1.5 * self.integral


rank, ranks = halolife.world()
max_delay = float(sys.argv[1]) if len(sys.argv) > 1 else 0.02
assets: list[halolife.Asset] = [Tank(), Thermostat()]
with halolife.Sync(assets[rank::ranks], max_delay, core_step=0.001) as sync:
    sync.connect("tank.temperature", "thermostat.measured", delay=0.01)
    sync.connect("thermostat.heating", "tank.heating")
    sync.run(until=10)
