"""Random programs that move floats through variables, pointers, calls and loops, against a twin in Python.

All values are whole and small, so every format holds them exactly. $POLY8_FLOAT_PROGRAMS says how many to try.
"""
import os
import random
from itertools import count

from harness import LEVELS, ProgramTest, execute, in_parallel

WAYS = [*(("c64", level) for level in LEVELS), ("cx16", "-Os"), ("qemu68k", "-O2"), ("virtual", "-O2")]
GLOBALS = ["g0", "g1", "g2"]
Text = tuple[str, str]  # in Prog8, and in Python


class TooLarge(Exception):
    pass


def exact(value: int) -> int:
    if abs(value) >= 1 << 23:
        raise TooLarge
    return value


def indented(lines: list[Text]) -> list[Text]:
    return [(ours, "    " + theirs) for ours, theirs in lines]


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.subs: list[tuple[str, int]] = []
        self.names: list[str] = []

    def place(self) -> Text:
        kind = self.random.random()
        if kind < 0.8:
            name = self.random.choice(self.names if kind < 0.6 else GLOBALS)
            return name, f"m['{name}']" if name in GLOBALS else name
        index = self.random.randrange(3)
        return self.random.choice([(f"table[{index}]", f"table[{index}]"), ("table[at]", "table[m['at']]"),
                                   ("target^^", "m['g0']")])

    def expression(self, depth: int) -> Text:
        kind = self.random.random()
        if depth == 0 or kind < 0.25:
            number = self.random.randint(0, 4)
            return self.place() if self.random.random() < 0.8 else (f"{number}.0", str(number))
        if kind < 0.45 and self.subs:
            name, arity = self.random.choice(self.subs)
            ours, theirs = zip(*(self.expression(depth - 1) for _ in range(arity)))
            return f"{name}({', '.join(ours)})", f"{name}({', '.join(theirs)})"
        (a, x), (b, y) = self.expression(depth - 1), self.expression(depth - 1)
        if kind < 0.52:
            test, same = self.condition()
            return f"(if {test} then {a} else {b})", f"({x} if {same} else {y})"
        if kind < 0.6:
            return self.random.choice([(f"(-{a})", f"(-{x})"), (f"abs({a})", f"abs({x})"), (f"wrap({a})", f"wrap({x})")])
        operator = self.random.choice("++--*")
        return f"({a} {operator} {b})", f"exact({x} {operator} {y})"

    def condition(self) -> Text:
        (a, x), (b, y) = self.place(), self.expression(1)
        operator = self.random.choice(["<", "<=", "==", "!=", ">"])
        return f"{a} {operator} {b}", f"{x} {operator} {y}"

    def statement(self, depth: int) -> list[Text]:
        kind = self.random.random()
        if depth and kind < 0.15:
            return [("repeat two {", "for _ in range(2):"), *self.block(depth - 1), ("}", "")]
        if depth and kind < 0.35:
            test, same = self.condition()
            return [(f"if {test} {{", f"if {same}:"), *self.block(depth - 1), ("} else {", "else:"),
                    *self.block(depth - 1), ("}", "")]
        if kind < 0.5:
            (a, x), (b, y) = self.place(), self.place()
            return [(f"swap({a}, {b})", f"{x}, {y} = {y}, {x}")]
        if kind < 0.55:
            return [("at = 2 - at", "m['at'] = 2 - m['at']")]
        (place, same), (ours, theirs) = self.place(), self.expression(self.random.randrange(4))
        if kind < 0.7:
            return [(f"show({ours})", f"show({theirs})")]
        if "at" in place.split("[")[-1]:  # Python works out the index last
            return [(f"{place} = l0", f"{same} = l0")]
        return [(f"{place} = {ours}", f"{same} = {theirs}")]

    def block(self, depth: int) -> list[Text]:
        return indented([line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth)])

    def sub(self, name: str) -> list[Text]:
        parameters = [f"p{n}" for n in range(self.random.randint(1, 3))]
        self.names = parameters
        first, second = self.expression(1), self.expression(0)
        self.names = [*parameters, "l0", "l1"]
        body = indented([(f"float l0 = {first[0]}", f"l0 = {first[1]}"), (f"float l1 = {second[0]}", f"l1 = {second[1]}")])
        body += self.block(2)
        if self.random.random() < 0.4:
            (test, same), (ours, theirs) = self.condition(), self.expression(1)
            body += indented([(f"if {test} return {ours}", f"if {same}: return {theirs}")])
        recurses = self.random.random() < 0.15
        if recurses:
            again = f"{name}({', '.join(self.random.choices(self.names, k=len(parameters)))})"
            body += indented([(f"if fuel != 0 {{\nfuel--\nl0 = l1 - {again}\n}}",
                               f"if m['fuel']: m['fuel'] -= 1; l0 = l1 - {again}")])
        ours, theirs = self.expression(2)
        self.subs.append((name, len(parameters)))
        head = f"sub {name}({', '.join('float ' + each for each in parameters)}) -> float {'reentrant' * recurses} {{"
        return [(head, f"def {name}({', '.join(parameters)}):"), *body, (f"return {ours}\n}}", f"    return {theirs}")]

    def program(self) -> tuple[str, str]:
        lines = [line for number in range(4) for line in self.sub(f"f{number}")]
        calls = [f"show({name}({', '.join(f'{self.random.randint(-3, 5)}.0' for _ in range(arity))}))"
                 for name, arity in self.subs for _ in range(self.random.randint(1, 2))]
        shown: list[int] = []
        exec("\n".join([theirs for _, theirs in lines] + calls), {
            "exact": exact, "wrap": lambda value: int(value) % 8, "show": lambda value: shown.append(int(value)),
            "m": {"g0": 1, "g1": -2, "g2": 3, "at": 0, "fuel": 3}, "table": [2, -1, 4]})
        # A sub whose address is taken may be an interrupt handler, which changes where its floats are kept.
        return """%import textio
            %import floats
            %zeropage basicsafe
            main {
            float g0 = 1.0
            float g1 = -2.0
            float @shared g2 = 3.0
            float[] table = [2.0, -1.0, 4.0]
            ^^float @shared target = &&g0
            ubyte @shared at
            ubyte @shared two = 2
            ubyte fuel = 3
            pointer @shared entry
            sub wrap(float value) -> float {
                return (value as long & 7) as float
            }
            sub show(float value) {
                txt.print_l(value as long)
                txt.nl()
            }
            sub start() {
            """ + ("entry = &work\nvoid call(entry)" if self.random.random() < 0.3 else "work()") + """
            }
            sub work() {
            """ + "\n".join([*calls, "}", *(ours for ours, _ in lines), "}\n"]), "".join(f"{each}\n" for each in shown)


def generate(seed: int) -> tuple[str, str]:
    for attempt in count():
        try:
            text, expected = Writer(seed * 1000 + attempt).program()
        except TooLarge:
            continue
        if expected.count("\n") < 500:
            return text, expected


class FloatPrograms(ProgramTest):
    def test_they_print_what_their_twins_do(self) -> None:
        def faults(seed: int) -> list[str]:
            text, expected = generate(seed)
            source = self.write(text, f"floats_{seed}.p8")
            runs = {way: execute(source, *way, "--quiet") for way in WAYS}
            return [f"seed {seed}, {way}: {run.errors[:300]}" for way, run in runs.items() if run.output != expected]

        seeds = range(int(os.environ.get("POLY8_FLOAT_PROGRAMS", 60)))
        self.assertEqual([fault for found in in_parallel(faults, seeds) for fault in found], [])
