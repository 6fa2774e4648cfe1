"""Each kind of fault in tests/cases/pitfalls, swept over its types, constants and operand shapes.

A sweep is a list of small pieces of Prog8, each with the numbers that it must print. Python does the arithmetic.
"""
import operator
from collections.abc import Iterator

from harness import TARGETS, ProgramTest, execute, in_parallel
from random_programs.values import Type

Piece = tuple[str, list[int]]


class Integer(Type):
    def edges(self) -> list[int]:
        near = [self.least, self.least + 1, -257, -256, -7, -1, 0, 1, 127, 128, 255, 256, 65536, self.most - 1, self.most]
        return sorted({value for value in near if self.least <= value <= self.most})

    def over_edges(self, body: str) -> str:
        return f"for {self.name} x in {self.name}s {{\n{body}\n}}"


TYPES = [Integer("ubyte", 8, False), Integer("byte", 8, True), Integer("uword", 16, False), Integer("word", 16, True),
         Integer("long", 32, True)]
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
               "!=": operator.ne}
PIECES_PER_PROGRAM = 50  # so that each fits a C64 unoptimized


def quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def loops_near_limits() -> Iterator[Piece]:
    for kind in TYPES:
        for step in (1, 2, 5, 127, -1, -3, -127):
            last = kind.most if step > 0 else kind.least
            for first in (last, last - 2 * step + (1 if step > 0 else -1)):
                values = list(range(first, last + (1 if step > 0 else -1), step))
                yield f"for {kind.name} i in {first} to {last} step {step}\n out(i)", values
                yield (f"{kind.name} @shared first = {first}\n{kind.name} @shared last = {last}\n"
                       f"byte @shared stride = {step}\n{kind.name} i\n"
                       f"for i in first to last step {step}\n out(i)\nfor i in first to last step stride\n out(i)"), values * 2


def division_by_constants() -> Iterator[Piece]:
    for kind in TYPES:
        for divisor in (1, 2, 3, 4, 7, 10, 64, 127, 128, 255, 256, 1000, 4096, 65536, -1, -2, -8, -10, -128):
            if kind.least <= divisor <= kind.most:
                yield (kind.over_edges(f"out(x / {divisor})\nout(x % {divisor})"),
                       [kind.wrap(each) for x in kind.edges()
                        for each in (quotient(x, divisor), x - quotient(x, divisor) * divisor)])


def shifts_by_any_count() -> Iterator[Piece]:
    for kind in TYPES:
        for count in sorted({0, 1, 3, 7, 8, 9, 15, 16, 17, 24, 31, kind.bits, 33, 255}):
            fixed = count < kind.bits
            body = "out(x << n)\nout(x >> n)" + (f"\nout(x << {count})\nout(x >> {count})" if fixed else "")
            yield (f"ubyte @shared n = {count}\n" + kind.over_edges(body),
                   [each for x in kind.edges() for each in [kind.wrap(x << count), x >> count] * (1 + fixed)])


def comparisons_at_boundaries() -> Iterator[Piece]:
    def mask(left: int, right: int) -> int:
        return sum(holds(left, right) << bit for bit, holds in enumerate(COMPARISONS.values()))

    def tests(left: str, right: str) -> str:
        return "bits = 0\n" + "".join(f"if {left} {sign} {right}  bits += {1 << bit}\n"
                                      for bit, sign in enumerate(COMPARISONS)) + "out(bits)"

    for kind in TYPES:
        edges = kind.edges()
        for limit in edges:
            yield "ubyte bits\n" + kind.over_edges(tests("x", str(limit))), [mask(x, limit) for x in edges]
        for shape in (f"{kind.name}s[i]", "through^^"):
            body = f"for ubyte i in 0 to {len(edges) - 1} {{\nthrough^^ = {kind.name}s[i]\n{tests(shape, 'x')}\n}}"
            yield (f"ubyte bits\n^^{kind.name} through = area + 254\n" + kind.over_edges(body),
                   [mask(y, x) for x in edges for y in edges])


def conversions_and_wrapping() -> Iterator[Piece]:
    for kind in TYPES:
        for target in TYPES:
            yield (f"^^{target.name} through = area + 255\n" + kind.over_edges(
                f"out(x as {target.name})\nout((x + 1) as {target.name})\n"
                f"through[1] = x as {target.name}\nthrough[1] += 100\nout(through[1])"),
                   [each for x in kind.edges()
                    for each in (target.wrap(x), target.wrap(kind.wrap(x + 1)), target.wrap(x + 100))])


def branches_over_any_distance() -> Iterator[Piece]:
    for stores in range(36, 46):  # of three bytes each, around the reach of a 6502's branch
        for extra in ("", "cx16.r0L = x", "port = 1"):
            body = f"unroll {stores} {{\nport = x\n}}\n{extra}"
            yield (f"&ubyte port = $c100\nubyte passes\nfor ubyte x in 0 to 2 {{\nif x != 1 {{\n{body}\npasses++\n}}\n}}\n"
                   "out(passes)"), [2]


def calls_among_their_own_arguments() -> Iterator[Piece]:
    for kind in TYPES:
        for count in (1, 2, 3):
            parameters = ", ".join(f"{kind.name} p{at}" for at in range(count))
            total = " + ".join(f"p{at} * {at + 2}" for at in range(count))
            inner = sum(3 * (at + 2) for at in range(count))
            for nested in range(count):
                arguments = [f"f({', '.join(['x'] * count)})" if at == nested else "x - 2" for at in range(count)]
                yield (f"{kind.name} @shared x = 3\nout(f({', '.join(arguments)}))\n"
                       f"sub f({parameters}) -> {kind.name} {{\nreturn {total}\n}}",
                       [kind.wrap(sum((inner if at == nested else 1) * (at + 2) for at in range(count)))])


def program(pieces: list[Piece]) -> str:
    tables = "".join(f"{kind.name}[] @shared {kind.name}s = {kind.edges()}\n" for kind in TYPES)
    calls = "".join(f"piece{at}()\ntxt.nl()\n" for at in range(len(pieces)))
    subs = "".join(f"sub piece{at}() {{\n{text}\n}}\n" for at, (text, _) in enumerate(pieces))
    return (f'%import textio\n%zeropage basicsafe\nmain {{\npointer area = memory("area", 300, 256)\n{tables}'
            f"sub start() {{\n{calls}}}\n{subs}sub out(long value) {{\ntxt.spc()\ntxt.print_l(value)\n}}\n}}\n")


class Sweeps(ProgramTest):
    def sweep(self, all_pieces: Iterator[Piece]) -> None:
        remaining = list(all_pieces)
        for first in range(0, len(remaining), PIECES_PER_PROGRAM):
            pieces = remaining[first:first + PIECES_PER_PROGRAM]
            source = self.write(program(pieces))
            ways = [(target, level) for target in TARGETS for level in ("-O0", "-O2")] + [("c64", "-Os")]
            for way, run in zip(ways, in_parallel(lambda way: execute(source, *way, "--no-checks", "--quiet"), ways)):
                with self.subTest(way):
                    lines = self.succeeds(run).output.splitlines()
                    for (text, expected), line in zip(pieces, lines, strict=True):
                        self.assertEqual([int(word) for word in line.split()], expected, text)


for sweep in (loops_near_limits, division_by_constants, shifts_by_any_count, comparisons_at_boundaries,
              conversions_and_wrapping, branches_over_any_distance, calls_among_their_own_arguments):
    setattr(Sweeps, f"test_{sweep.__name__}", lambda self, sweep=sweep: self.sweep(sweep()))
