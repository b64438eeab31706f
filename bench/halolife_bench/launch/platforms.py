"""The clusters that SimGrid can simulate: ours, a user's description, or a user's platform file."""

import re
import string
from argparse import ArgumentTypeError
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from halolife_bench.errors import BenchError
from halolife_bench.values import whole

MOST_NODES = 100_000
MOST_FILE_BYTES = 10_000_000


@dataclass(frozen=True)
class Platform:
    name: str
    xml: bytes
    hosts: list[str]
    node_cores: int  # of its smallest host
    speed: str  # of its first host, which stands for this machine's core
    configured: set[str]  # SimGrid's settings that the file makes
    from_file: bool = False

    @property
    def nodes(self) -> int:
        return len(self.hosts)

    @property
    def cores(self) -> int:
        return self.nodes * self.node_cores


@dataclass(frozen=True)
class _Cluster:
    """Identical nodes on one switch, which is never the bottleneck."""

    nodes: int
    cores: int
    bandwidth: float  # Gbit/s, each way
    latency: float  # us, from node to node
    tcp: bool
    inner_bandwidth: float  # Gbit/s between two ranks of a node
    inner_latency: float


NAMED = {
    "ethernet": _Cluster(6, 4, 8, 50, tcp=True, inner_bandwidth=40, inner_latency=0.5),
    "fabric": _Cluster(32, 32, 100, 1.5, tcp=False, inner_bandwidth=80, inner_latency=0.4),
}
EXAMPLE = "nodes=64,cores=128,bandwidth=200Gbps,latency=1.2us"

_BITS = {"bps": 1, "b/s": 1, "bit/s": 1, "Bps": 8, "B/s": 8}
_UNITS: dict[str, dict[str, float]] = {
    "bandwidth": {
        prefix + unit: size * bits
        for prefix, size in {"M": 1e-3, "G": 1, "T": 1e3}.items()
        for unit, bits in _BITS.items()
    },
    "latency": {"ns": 1e-3, "us": 1, "µs": 1, "μs": 1, "ms": 1e3},
}

# By default SimGrid corrects each message for MPI over TCP: 2 to 12 times the latency, by its size.
_WITHOUT_TCP = """\
  <config>
    <prop id="smpi/bw-factor" value="0:1"/>
    <prop id="smpi/lat-factor" value="0:1"/>
  </config>
"""
_XML = string.Template("""\
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
$config  <cluster id="cluster" prefix="node-" suffix="" radical="0-$last" core="$cores" speed="1Gf"
           bw="${bandwidth}Gbps" lat="${link_latency}us" sharing_policy="SPLITDUPLEX"
           loopback_bw="${inner_bandwidth}Gbps" loopback_lat="${inner_latency}us"/>
</platform>
""")


def load(text: str) -> Platform:
    """Takes the value of --platform: a name, a description or a file."""
    if text.lower().endswith(".xml"):
        path = Path(text)
        with path.open("rb") as file:
            xml = file.read(MOST_FILE_BYTES + 1)
        if len(xml) > MOST_FILE_BYTES:
            raise BenchError(f"{path} is larger than the limit of 10 MB")
        try:
            return replace(_parse(path.stem, xml), from_file=True)
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise BenchError(f"{path} is not a SimGrid platform: {error}") from None
    name, cluster = _describe(text)
    xml = _XML.substitute(
        vars(cluster),
        config="" if cluster.tcp else _WITHOUT_TCP,
        last=cluster.nodes - 1,
        link_latency=cluster.latency / 2,  # a message takes two links
    ).encode()
    return _parse(name, xml)


def _describe(text: str) -> tuple[str, _Cluster]:
    items = [item.strip() for item in text.split(",")]
    base = items.pop(0).lower() if items[0].lower() in NAMED else "fabric"
    changes: dict[str, float] = {}
    for item in items:
        key, _, value = (part.strip() for part in item.partition("="))
        if key not in ("nodes", "cores", *_UNITS) or key in changes:
            choices = f"{', '.join(NAMED)}, a SimGrid FILE.xml, or such as {EXAMPLE}"
            raise BenchError(f"--platform {text}: give {choices}")
        changes[key] = _quantity(key, value)
    cluster = replace(NAMED[base], **changes)  # type: ignore[arg-type]
    if cluster == NAMED[base]:
        return base, NAMED[base]
    network = f"{cluster.bandwidth:g} Gbit/s {cluster.latency:g} us"
    return f"{base} {cluster.nodes}x{cluster.cores} {network}", cluster


def _quantity(key: str, text: str) -> float:
    if key not in _UNITS:
        try:
            return whole(text, 1, MOST_NODES)
        except ArgumentTypeError as error:
            raise BenchError(f"--platform: {key}={error}") from None
    match = re.fullmatch(r"([0-9]{1,5}(?:\.[0-9]{1,3})?) ?(\S+)", text)
    if not match or match[2] not in _UNITS[key] or float(match[1]) == 0:
        example = "200Gbps or 25GB/s" if key == "bandwidth" else "800ns or 1.2us"
        raise BenchError(f"--platform: {key}={text} is not a {key} above 0, such as {example}")
    return round(float(match[1]) * _UNITS[key][match[2]], 6)


def _parse(name: str, xml: bytes) -> Platform:
    root = ElementTree.fromstring(xml)
    groups = [item for item in root.iter() if item.tag in ("cluster", "cabinet", "host", "peer")]
    hosts: list[str] = []
    for group in groups:
        hosts += _host_names(group, MOST_NODES - len(hosts))
    if root.tag != "platform" or not hosts:
        raise ValueError("it has no <host> or <cluster>")
    cores = min(int(group.get("core", "1")) for group in groups)
    if cores < 1:
        raise ValueError("a host has no cores")
    speed = _attribute(groups[0], "speed").split(",")[0].strip()
    configured = {prop.get("id", "") for prop in root.iterfind("config/prop")}
    return Platform(name, xml, hosts, cores, speed, configured)


def _host_names(group: ElementTree.Element, most: int) -> list[str]:
    if group.tag in ("host", "peer"):
        return [_attribute(group, "id")]
    numbers: list[int] = []
    for item in _attribute(group, "radical").split(","):
        first, _, last = item.partition("-")
        span = range(int(first), int(last or first) + 1)
        if span.stop - span.start > most - len(numbers):
            raise ValueError(f"it has more hosts than the limit of {MOST_NODES}")
        numbers += span
    return [f"{group.get('prefix', '')}{n}{group.get('suffix', '')}" for n in numbers]


def _attribute(element: ElementTree.Element, name: str) -> str:
    if name not in element.attrib:
        raise ValueError(f"a <{element.tag}> has no {name}")
    return element.attrib[name]
