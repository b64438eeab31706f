"""A sequential master on FMPy, written from the manual's rule, to compare halolife cosim with."""

import itertools
import re
import shutil

import fmpy
from fmpy.simulation import instantiate_fmu


def microseconds(text):
    count, unit = re.fullmatch(r"(\d+)(us|ms|s)", text or "0s").groups()
    return int(count) * {"us": 1, "ms": 1000, "s": 10**6}[unit]


class Asset:
    def __init__(self, folder, given):
        self.step = microseconds(given["step"])
        self.directory = fmpy.extract(folder / given["fmu"])
        description = fmpy.read_model_description(self.directory, validate=False)
        self.v2 = description.fmiVersion == "2.0"
        self.variables = {variable.name: variable for variable in description.modelVariables}
        self.values = given.get("values", {})
        self.fmu = instantiate_fmu(self.directory, description, "CoSimulation")
        self.samples = []
        if self.given("structuralParameter"):
            self.fmu.enterConfigurationMode()
            self.set_given("structuralParameter")
            self.fmu.exitConfigurationMode()
        self.set_given("parameter", "output", "local")
        if self.v2:
            self.fmu.setupExperiment()
        self.fmu.enterInitializationMode()
        self.set_given("input")

    def given(self, *causalities):
        return [name for name in self.values if self.variables[name].causality in causalities]

    def set_given(self, *causalities):
        for name in self.given(*causalities):
            value = self.values[name]
            self.set(name, value if isinstance(value, list) else [value])

    def function(self, verb, variable):
        enumeration = "Integer" if self.v2 else "Int64"
        return getattr(self.fmu, verb + variable.type.replace("Enumeration", enumeration))

    def indices(self, name):
        sizes = [
            size.start or self.values.get(size.variable.name, int(size.variable.start))
            for size in self.variables[name].dimensions
        ]
        return list(itertools.product(*(range(1, size + 1) for size in sizes)))

    def set(self, name, values):
        self.function("set", self.variables[name])([self.variables[name].valueReference], values)

    def get(self, name):
        count = [] if self.v2 else [len(self.indices(name))]
        variable = self.variables[name]
        return self.function("get", variable)([variable.valueReference], *count)

    def sample(self, names):
        self.samples.append({name: self.get(name) for name in names})

    def at(self, time, name):
        return self.samples[max(time, 0) // self.step][name]

    def close(self):
        self.fmu.terminate()
        self.fmu.freeInstance()
        shutil.rmtree(self.directory)


def simulate(folder, scenario):
    """The columns of the output. The scenario must name what to record."""
    assets = {given["name"]: Asset(folder, given) for given in scenario["assets"]}

    def find(name):
        owner, variable = name.split(".", 1)
        return assets[owner], variable

    links = [
        (*find(link["from"]), *find(link["to"]), microseconds(link.get("delay")))
        for link in scenario.get("connections", [])
    ]
    wanted = [link[:2] for link in links] + [find(name) for name in scenario["record"]]
    names = {asset: {name for owner, name in wanted if owner is asset} for asset in assets.values()}
    for _ in links:  # enough for the longest chain
        for writer, output, reader, target, _ in links:
            reader.set(target, writer.get(output))
    for asset in assets.values():
        asset.fmu.exitInitializationMode()
        asset.sample(names[asset])

    duration = microseconds(scenario["duration"])
    steps = [(time, a) for a in assets.values() for time in range(0, duration - a.step + 1, a.step)]
    for time, asset in sorted(steps, key=lambda step: step[0]):
        for writer, output, reader, target, delay in links:
            if reader is asset:
                asset.set(target, writer.at(time - delay, output))
        asset.fmu.doStep(time / 1e6, asset.step / 1e6)
        asset.sample(names[asset])

    every = microseconds(scenario.get("record_every")) or min(a.step for a in assets.values())
    times = range(0, duration + 1, every)
    columns = {"time": [time / 1e6 for time in times]}
    for name in scenario["record"]:
        asset, variable = find(name)
        for place, index in enumerate(asset.indices(variable)):
            column = name + (f"[{','.join(map(str, index))}]" if index else "")
            columns[column] = [asset.at(time, variable)[place] for time in times]
    for asset in assets.values():
        asset.close()
    return columns
