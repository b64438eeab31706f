"""What a port takes and refuses. These start no MPI, so they run in pytest's own process."""

import copy
import ctypes
import pickle

import numpy as np
import pytest

from halolife._asset import Ports

pytestmark = pytest.mark.quick

RECORD = np.dtype([("mode", "U3"), ("count", "i1"), ("at", "f4", 2)])
WIDE = np.dtype([("mode", "U9"), ("count", "i8"), ("at", "f8", 2)])
PAIR = np.zeros((), [("x", "f8"), ("y", "f8")])


@pytest.mark.parametrize(
    ("first", "value"),
    [
        ("off", "heating"),
        ("off", np.array("heating")),
        ("off", 12345),
        ("off", "a\0"),
        (b"off", b"heating"),
        (b"off", b"\1\0"),
        (["on", "off"], ["on", "heating"]),
        (np.void(b"ab"), np.void(b"abc")),
        (0, 0.5),
        (0, 2**63),
        (np.uint8(0), -1),
        (np.zeros(2, "i1"), [1, 300]),
        (np.float32(0), 1e39),
        (np.zeros(2, "f2"), np.array([1, 70000])),
        (np.complex64(0), 1e39j),
        (np.timedelta64(0, "s"), np.timedelta64(1500, "ms")),
        (np.datetime64(0, "ns"), np.datetime64("3000-01-01")),
        (np.zeros((), RECORD), np.array(("heating", 1, 0), WIDE)),
        (np.zeros((), RECORD), np.array(("on", 300, 0), WIDE)),
        (np.zeros(2, RECORD), np.array(("on", 1, [0, 1e39]), WIDE)),
        (PAIR, np.array((1, 2), [("y", "f8"), ("x", "f8")])),
        ([0.0, 0.0], np.ma.array([1.0, 2.0], mask=[0, 1])),
    ],
)
def test_a_value_that_would_change_is_refused(first, value):
    ports = Ports({"p": first})
    with pytest.raises(ValueError, match=r"the port p holds .*, and so can't take"):
        ports["p"] = value
    assert ports.buffers["p"].tobytes() == np.array(first).tobytes()


@pytest.mark.parametrize(
    ("first", "value"),
    [
        ("off", "\xe9t\xe9"),
        ("off", np.array("on", "U9")),
        ("off", 12),
        (b"off", b"a\0b"),
        (["on", "off"], ""),
        (False, True),
        (0, True),
        (np.uint8(0), 255),
        (np.zeros(2, "i1"), [1, -128]),
        (0.0, 2**53 + 1),
        (0.0, np.nan),
        (np.float32(0), 0.1),
        (np.zeros(3, "f4"), [-np.inf, np.nan, 1e-60]),
        (np.timedelta64(0, "s"), np.timedelta64(2000, "ms")),
        (np.timedelta64(0, "s"), 5),
        (np.datetime64(0, "s"), np.datetime64("NaT", "ms")),
        (np.zeros(2, RECORD), np.array(("on", 3, [0.1, 2]), WIDE)),
        (PAIR, np.array((1, 2), "f4,f4")),
        ([0.0, 0.0], np.ma.array([1.0, 2.0])),
    ],
)
def test_a_value_that_fits_is_stored_as_numpy_does(first, value):
    ports, wanted = Ports({"p": first}), np.array(first)
    np.copyto(wanted, value)
    ports["p"] = value
    ports["p"] = ports["p"]
    assert ports.buffers["p"].tobytes() == wanted.tobytes()


def test_the_parts_of_strings_and_records_are_checked():
    first = {"modes": ["on", "off"], "one": np.zeros((), RECORD), "all": np.zeros(2, RECORD)}
    ports = copy.deepcopy(Ports(first))
    for whole, key, good, bad in [
        (ports["modes"], 0, "up", "heating"),
        (ports["modes"], slice(1, None), ["a"], ["heating"]),
        (ports["one"], "mode", "up", "heating"),
        (ports["one"], 1, 2.0, 0.5),
        (ports["all"], 0, ("a", 1, [2, 3]), ("a", 300, [2, 3])),
        (ports["all"], ["mode", "count"], ("b", 4), ("heating", 4)),
        (ports["all"], "count", [5, 6], np.array([5, 300])),
        (ports["all"]["mode"], 0, "c", "heating"),
        (ports["all"][1], "mode", "d", "heating"),
    ]:
        whole[key] = good
        with pytest.raises(ValueError, match="can't take"):
            whole[key] = bad
    ports["all"]["at"] += 1
    assert ports.buffers["modes"].tolist() == ["up", "a"]
    assert ports.buffers["one"].item()[:2] == ("up", 2)
    assert ports.buffers["all"][["mode", "count"]].tolist() == [("c", 5), ("d", 6)]
    assert ports.buffers["all"]["at"].tolist() == [[3, 4], [1, 1]]
    assert type(ports["all"]["at"].sum()) is np.float32
    assert type(ports["modes"] == "up") is np.ndarray


@pytest.mark.parametrize("shape", [(), 2])
def test_a_record_can_be_kept_or_start_another_port(shape):
    ports = Ports({"p": np.ones(shape, np.dtype("U3,i1,f8", align=True))})
    for value in ports["p"], copy.deepcopy(ports["p"]), pickle.loads(pickle.dumps(ports["p"])):
        assert np.all(value == ports.buffers["p"])
        assert str(Ports({"p": value}).buffers["p"].dtype) == str(ports.buffers["p"].dtype)


@pytest.mark.parametrize("first", [np.zeros(1, "f8,O"), ctypes.c_char_p(b"a"), 2**70])
def test_objects_and_pointers_are_no_ports(first):
    with pytest.raises((TypeError, ValueError)):
        Ports({"p": first})
