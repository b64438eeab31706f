"""For tests of reading: each format written independently of halolife, and what halolife read."""

import itertools
import re
from typing import NamedTuple

from harness import result

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


class Board(NamedTuple):
    report: dict
    cells: set  # (column, row)
    placed: set  # the same in Golly's coordinates


def run(path, generations, *options, **how):
    """Runs halolife on a file, and reads the final board from its snapshot."""
    snapshot = path.with_name("final.pbm")
    arguments = ["--input", path, "--generations", generations, "--output", snapshot]
    report = result("run", *arguments, *options, **how)
    data = snapshot.read_bytes()
    left, top = map(int, re.search(rb"# halolife position (\S+) (\S+)", data).groups())
    stride = (report["cols"] + 7) // 8
    raster = data[-stride * report["rows"] :]
    cells = {
        (byte.start() % stride * 8 + bit, byte.start() // stride)
        for byte in re.finditer(rb"[^\0]", raster)
        for bit in range(8)
        if byte[0][0] & 0x80 >> bit
    }
    return Board(report, cells, shifted(cells, left, top))


def shifted(cells, right, down):
    return {(x + right, y + down) for x, y in cells}


def drawing(cells, rows, cols, dead=".", alive="*"):
    return ["".join(alive if (x, y) in cells else dead for x in range(cols)) for y in range(rows)]


def counted(plain):
    runs = [(len(list(run)), tag) for tag, run in itertools.groupby(plain)]
    return "".join(f"{count}{tag}" if count > 1 else tag for count, tag in runs)


# Each of these takes the (column, row) cells of a grid, and gives lines that put them back there.


def as_rle(cells, rows, cols, random):
    dead, alive = random.choice(["bo", ".A"])
    plain = "$".join(row.rstrip(dead) for row in drawing(cells, rows, cols, dead, alive))
    body = counted(plain)
    width = random.randint(1, 80)  # which splits counts too
    lines = [f"#CXRLE Pos={-(cols // 2)},{-(rows // 2)}", f"x = {random.randint(0, 99)}, y = 1"]
    for start in range(0, len(body), width):
        lines += [body[start : start + width], *random.choice([[], [], [""], ["#C 3o é"]])]
    return [*lines, random.choice(["", "!", "! 5o"])]


def as_cells(cells, rows, cols, random):
    first, *others = drawing(cells, rows, cols, alive=random.choice("O*"))
    lines = ["!Name: é", first, *(row.rstrip(".") for row in others)]
    return [*lines[:-1], lines[-1] or "."]


def as_life_105(cells, rows, cols, random):
    side = random.randint(1, 40)
    corners = list(itertools.product(range(0, cols, side), range(0, rows, side)))
    random.shuffle(corners)
    lines = ["#Life 1.05", "#D é", "#N"]
    for x, y in corners:
        block = drawing(shifted(cells, -x, -y), side, side)
        lines += [f"#P {x - cols // 2} {y - rows // 2}", *(row.rstrip(".") or "." for row in block)]
    return lines


def as_xlife(cells, rows, cols, random):
    first, *others = sorted(shifted(cells, -(cols // 2), -(rows // 2))) or [None]
    steps = (f"{x - a} {y - b}" for (a, b), (x, y) in itertools.pairwise([(0, 0), *others]))
    listed = ["#R {} {}".format(*first), "0 0"] if first else []
    return ["#r 23/3", "#N é", "#P 0 0", ".", *listed, "#D", *steps]


def as_life_106(cells, rows, cols, random):
    lines = [f"{x - cols // 2} {y - rows // 2}" for x, y in sorted(cells)]
    random.shuffle(lines)
    return ["#Life 1.06", *lines]


def as_macrocell(cells, rows, cols, random):
    numbers = {}

    def node(level, square):
        if not square:
            return 0
        if level == 3:
            line = "".join(row.rstrip(".") + "$" for row in drawing(square, 8, 8))
        else:
            half = 2 ** (level - 1)
            quarters = [set(), set(), set(), set()]
            for x, y in square:
                quarters[y // half * 2 + x // half].add((x % half, y % half))
            line = " ".join(map(str, [level, *(node(level - 1, part) for part in quarters)]))
        return numbers.setdefault(line, len(numbers) + 1)

    level = random.randint(max(rows, cols).bit_length() + 3, 60)
    half = 2 ** (level - 1)
    node(level, shifted(cells, half - cols // 2, half - 1 - rows // 2))
    return ["[M2] (a test)", "#R B3/S23", *numbers]


def as_p1(cells, rows, cols, random):
    gap = random.choice(["", " "])
    return ["P1", "# é", f"{cols} {rows}", *map(gap.join, drawing(cells, rows, cols, "0", "1"))]


def as_p4(cells, rows, cols):
    """As bytes, with every padding bit set."""
    stride = (cols + 7) // 8
    padded = (row.ljust(8 * stride, "1") for row in drawing(cells, rows, cols, "0", "1"))
    raster = b"".join(int(row, 2).to_bytes(stride, "big") for row in padded)
    return f"P4\n{cols} {rows}\n".encode() + raster


TEXT_FORMATS = [as_rle, as_cells, as_life_105, as_life_106, as_xlife, as_macrocell, as_p1]
