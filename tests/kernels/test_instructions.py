"""Every form of instruction that halolife writes, as GNU's disassemblers read it."""

import re
from collections import namedtuple

import pytest

from harness import build, execute

pytestmark = pytest.mark.quick

Meant = namedtuple("Meant", "op table base offset to inputs")
IN_MEMORY = -1
TRUTH = (0xF0, 0xCC, 0xAA)  # of a gate's three inputs


def read(target, tmp_path):
    """What was meant, and the disassembler's lines as an address, a mnemonic and operands."""
    code = tmp_path / "code"
    listing = execute([build() / "tests/kernels/forms", target, code]).stdout
    meant = [
        Meant(op, *map(int, numbers[:4]), [int(n) for n in numbers[4:]])
        for op, *numbers in map(str.split, listing.splitlines())
    ]
    tool = ["x86_64-linux-gnu-objdump", "-mi386:x86-64", "-Mintel", "--insn-width=15"]
    if not target.startswith("avx"):
        tool = ["aarch64-linux-gnu-objdump", "-maarch64"]
    text = execute([*tool, "-D", "-bbinary", code]).stdout
    lines = re.findall(r"^ *(\w+):\t.*?\t(\S+)\s*?(\S.*?)?(?:\s+(?://|# ).*)?$", text, re.M)
    return meant, [
        (int(at, 16), op, re.findall(r"\[.*\]|[^, ][^,]*", rest)) for at, op, rest in lines
    ]


def words(lines):
    return [f"{op} {', '.join(operands)}".strip() for _, op, operands in lines]


def ternary(table, a, b, c):
    picks = [sum((x >> bit & 1) << 2 - k for k, x in enumerate((a, b, c))) for bit in range(8)]
    return sum((table >> pick & 1) << bit for bit, pick in enumerate(picks))


X86_GATES = {
    "vpand": lambda _, a, b: a & b,
    "vpandn": lambda _, a, b: ~a & b,
    "vpor": lambda _, a, b: a | b,
    "vpxor": lambda _, a, b: a ^ b,
    "vpternlog": lambda to, a, b, table: ternary(table, to, a, b),
}
ARM_GATES = {
    "and": lambda _, a, b: a & b,
    "bic": lambda _, a, b: a & ~b,
    "orr": lambda _, a, b: a | b,
    "eor": lambda _, a, b: a ^ b,
    "eor3": lambda _, a, b, c: a ^ b ^ c,
    "bcax": lambda _, a, b, c: a ^ (b & ~c),
    "bsl": lambda to, a, b: to & a | ~to & b,
    "bit": lambda to, a, b: b & a | ~b & to,
    "bif": lambda to, a, b: b & to | ~b & a,
}


def assert_gate(it, gate, to, inputs, operands):
    """The instruction that was read computes the table from the inputs that were meant."""
    values = dict(zip(inputs, TRUTH, strict=False))
    read = [int(x, 16) if x.startswith("0x") else values[x] for x in operands[1:]]
    assert (operands[0], gate(values.get(to), *read) & 0xFF) == (to, it.table), (it, operands)


@pytest.mark.parametrize(("target", "size"), [("avx2", "y"), ("avx512", "z")])
def test_x86(target, size, tmp_path):
    meant, lines = read(target, tmp_path)
    start, body, end = lines[:7], lines[7:-6], lines[-6:]
    assert words(start) == [
        *("endbr64", "lea rdx, [rip+0xfffffffffffffff5]", "add rdi, 0xfffffffffffffc00"),
        *("push rbp", "mov rbp, rsp", "sub rsp, 0x1040", "and rsp, 0xffffffffffffffc0"),
    ]
    assert words(end) == [
        *("add rdi, 0x200", "dec rsi", f"jne {body[0][0]:#x}", "vzeroupper", "leave", "ret")
    ]
    wide = target == "avx512"
    move = "vmovdqa64" if wide else "vmovdqa"
    for it, (_, op, operands) in zip(meant, body, strict=True):
        base = ["rdi", "rdx", "rsp"][it.base - 1]
        place = f"{size.upper()}MMWORD PTR [{base}+{it.offset:#x}]"
        to, *inputs = (place if r == IN_MEMORY else f"{size}mm{r}" for r in [it.to, *it.inputs])
        a = inputs[0]
        if it.op == "gate":
            assert op.endswith("q") == wide
            assert_gate(it, X86_GATES[op.removesuffix("q")], to, inputs, operands)
            continue
        assert [op, *operands] == {
            "load": [move, to, place],
            "store": [move, place, a],
            "copy": [move, to, a],
            "lanes_up": ["valignq", to, a, a, "0x7"] if wide else ["vpermq", to, a, "0x93"],
            "lanes_down": ["valignq", to, a, a, "0x1"] if wide else ["vpermq", to, a, "0x39"],
            "left_one": ["vpaddq", to, a, a],
            "right_one": ["vpsrlq", to, a, "0x1"],
            "shift_left": ["vpsllvq", to, *inputs],
            "shift_right": ["vpsrlvq", to, *inputs],
            "rotate_left": ["vprolvq", to, *inputs],
        }[it.op]
    assert len({it.op for it in meant}) == (11 if wide else 10)
    assert len({it.table for it in meant if it.op == "gate"}) == (113 if wide else 4)
    assert {it.to for it in meant} == set(range(32 if wide else 16))


@pytest.mark.parametrize(("target", "more"), [("neon", set()), ("sha3", {"eor3", "bcax"})])
def test_arm(target, more, tmp_path):
    meant, lines = read(target, tmp_path)
    start, body, end = lines[:4], lines[4:-6], lines[-6:]
    stack = ["sp, sp, #0x40", "sp, sp, #0x1, lsl #12"]
    assert words(start) == ["adr x2, 0x0", "sub x0, x0, #0x400", *(f"sub {s}" for s in stack)]
    assert words(end) == [
        *("add x0, x0, #0x200", "subs x1, x1, #0x1", f"b.ne {body[0][0]:#x}"),
        *(f"add {s}" for s in stack),
        "ret",
    ]
    for it, (_, op, operands) in zip(meant, body, strict=True):
        # A caller keeps v8 to v15.
        numbers = [r + 8 * (r >= 8) for r in [it.to, *it.inputs]]
        to, *inputs = (f"v{n}.16b" for n in numbers)
        if it.op == "gate":
            assert_gate(it, ARM_GATES[op], to, inputs, operands)
            continue
        place = f"[{['x0', 'x2', 'sp'][it.base - 1]}{f', #{it.offset}' * bool(it.offset)}]"
        lanes = [f"v{n}.2d" for n in numbers]
        assert [op, *operands] == {
            "load": ["ldr", f"q{numbers[0]}", place],
            "store": ["str", f"q{numbers[1]}", place],
            "copy": ["mov", to, *inputs],
            "lanes_up": ["ext", to, *inputs, *inputs, "#8"],
            "lanes_down": ["ext", to, *inputs, *inputs, "#8"],
            "left_one": ["add", *lanes, lanes[1]],
            "right_one": ["ushr", *lanes, "#1"],
            "shift_left": ["ushl", *lanes],
        }[it.op]
    gates = {op for it, (_, op, _) in zip(meant, body, strict=True) if it.op == "gate"}
    assert gates == set(ARM_GATES) - {"eor3", "bcax"} | more
