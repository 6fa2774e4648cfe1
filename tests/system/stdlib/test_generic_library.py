"""The generic library on all three CPUs. Each program prints a trace of seeded random operations, and a model in
Python works out the same trace. Every collection runs with room for none, one and several values, and is filled and
emptied more than once."""
from __future__ import annotations

import random
import re
from collections import deque
from collections.abc import Iterator
from fractions import Fraction

from harness import ROOT, ProgramTest, execute

CAPACITIES = (0, 1, 5, 8)
STEPS = 120
RANGES = {"ubyte": (0, 255), "byte": (-128, 127), "uword": (0, 65535), "word": (-32768, 32767),
          "long": (-2**31, 2**31 - 1)}


def program(modules: str, declarations: str, start: str) -> str:
    imports = "".join(f"%import {module}\n" for module in ["textio", "fmt", *modules.split()])
    return f"""{imports}%zeropage basicsafe
main {{
    uword seed
    sub random() -> uword {{
        seed ^= seed << 7
        seed ^= seed >> 9
        seed ^= seed << 8
        return seed
    }}
    ; Mostly true for 20 steps, then mostly false.
    sub grows(ubyte step_number) -> bool {{ return (random() % 5 != 0) xor (step_number / 20 & 1 != 0) }}
    sub pair(A first, B second) generic(A, B) {{
        fmt.show(first)
        txt.spc()
        fmt.line(second)
    }}
{declarations}
    sub start() {{
        seed = 1
{start}
    }}
}}
"""


class Draws:
    """The program's own xorshift generator."""

    def __init__(self) -> None:
        self.seed = 1

    def next(self) -> int:
        self.seed ^= self.seed << 7 & 0xFFFF
        self.seed ^= self.seed >> 9
        self.seed ^= self.seed << 8 & 0xFFFF
        return self.seed

    def grows(self, step: int) -> bool:
        return (self.next() % 5 != 0) != bool(step // 20 & 1)


def shown(*values: object) -> str:
    return " ".join(str(value).lower().replace("'", "") for value in values) + "\n"


def wrapped(value: int, type_name: str) -> int:
    low, high = RANGES[type_name]
    return (value - low) % (high - low + 1) + low


def truncated(numerator: int, denominator: int) -> int:
    return int(Fraction(numerator, denominator))


class Collections(ProgramTest):
    def check_sequence(self, block: str, struct: str, add: str, remove: str, newest_first: bool) -> None:
        types = ("ubyte", "word", "long")
        declarations = f"""
    sub exercise(^^T storage, uword capacity) generic(T) {{
        ^^{block}.{struct}<T> subject = []
        {block}.init(subject, storage, capacity)
        for ubyte number in 0 to {STEPS - 1} {{
            if number == 95  {block}.clear(subject)
            var seen, any = {block}.peek(subject)
            pair(seen, any)
            if grows(number) {{
                fmt.line({block}.{add}(subject, (random() as long) * 9001 as T))
            }} else {{
                seen, any = {block}.{remove}(subject)
                pair(seen, any)
            }}
            fmt.line(subject.count)
        }}
    }}"""
        start = "".join(f'exercise<{name}>(memory("storage", 32, 2), {capacity})\n'
                        for name in types for capacity in CAPACITIES)

        def model() -> Iterator[str]:
            draws = Draws()
            for name in types:
                for capacity in CAPACITIES:
                    held: deque[int] = deque()
                    counts = set()
                    for step in range(STEPS):
                        if step == 95:
                            held.clear()
                        front = shown(held[0], True) if held else shown(0, False)
                        yield front
                        if draws.grows(step):
                            value = wrapped(draws.next() * 9001, name)
                            yield shown(len(held) < capacity)
                            if len(held) < capacity:
                                held.insert(0 if newest_first else len(held), value)
                        else:
                            yield front
                            if held:
                                held.popleft()
                        counts.add(len(held))
                        yield shown(len(held))
                    self.assertEqual(counts, set(range(capacity + 1)))

        self.assert_prints(program("collections", declarations, start), "".join(model()))

    def test_stack(self) -> None:
        self.check_sequence("lifo", "Stack", "push", "pop", newest_first=True)

    def test_ring(self) -> None:
        self.check_sequence("ring", "Ring", "put", "get", newest_first=False)

    def test_pool(self) -> None:
        declarations = f"""
    struct Shot {{
        uword mark
        ubyte[3] rest
    }}
    uword[8] @nosplit links
    sub exercise(uword capacity) {{
        ^^Shot shots = memory("shots", 10 * sizeof(Shot), 2) + sizeof(Shot)
        ^^pool.Pool<Shot> subject = []
        pool.init(subject, shots, links, capacity)
        for ubyte number in 0 to {STEPS - 1} {{
            if number == 95  pool.clear(subject)
            if grows(number) {{
                ^^Shot shot = pool.take(subject)
                if shot == 0
                    fmt.line("none")
                else
                    fmt.line(((shot as pointer) - (shots as pointer)) / sizeof(Shot) as ubyte)
            }} else {{
                fmt.line(pool.release(subject, shots + random() % 9))
            }}
            pair(pool.release(subject, shots - 1) or pool.release(subject, (shots as pointer) + 1)
                 or pool.release(subject, 0), subject.count)
        }}
    }}"""

        def model() -> Iterator[str]:
            draws = Draws()
            for capacity in CAPACITIES:
                for step in range(STEPS):
                    if step in (0, 95):
                        free = list(range(capacity))
                    if draws.grows(step):
                        yield shown(free.pop(0) if free else "none")
                    else:
                        index = draws.next() % 9
                        is_out = index < capacity and index not in free
                        free = [index, *free] if is_out else free
                        yield shown(is_out)
                    yield shown(False, capacity - len(free))

        start = "".join(f"exercise({capacity})\n" for capacity in CAPACITIES)
        self.assert_prints(program("collections", declarations, start), "".join(model()))

    def test_hash_map(self) -> None:
        keys = {"ubyte": [0, 8, 16, 5, 10, 15, 7, 4, 255, 39, 40], "word": [-1, 0, 256, 512, -256, 5, 10, 7, 15, 8, 4],
                "long": [0, 65536, -65536, 70000, -1, 5, 10, 15, 7, 8, 16],
                "str": ['""', *(f'"{word}"' for word in "a i q ab ba abc ant bee cat dog".split())]}
        declarations = "".join(f"    {name}[] {name}_keys = [{', '.join(map(str, values))}]\n"
                               for name, values in keys.items()) + f"""
    bool[8] used
    long[8] values
    sub exercise(K[] keys, uword capacity) generic(K) {{
        ^^hashmap.Map<K, long> subject = []
        hashmap.init(subject, memory("keys", 32, 2), values, used, capacity)
        for ubyte number in 0 to {STEPS - 1} {{
            if number == 95  hashmap.clear(subject)
            K key = keys[random() % len(keys)]
            if grows(number)
                fmt.line(hashmap.put(subject, key, random()  as long))
            else
                fmt.line(hashmap.remove(subject, key))
            var value, found = hashmap.get(subject, keys[random() % len(keys)])
            pair(value, found)
            for each in keys
                fmt.show(hashmap.contains(subject, each) as ubyte)
            pair("", subject.count)
        }}
    }}"""

        def model() -> Iterator[str]:
            draws = Draws()
            for _ in keys:
                for capacity in CAPACITIES:
                    held: dict[int, int] = {}
                    for step in range(STEPS):
                        if step == 95:
                            held.clear()
                        key = draws.next() % 11
                        if draws.grows(step):
                            value, fits = draws.next(), key in held or len(held) < capacity
                            held.update({key: value} if fits else {})
                            yield shown(fits)
                        else:
                            yield shown(held.pop(key, None) is not None)
                        key = draws.next() % 11
                        yield shown(held.get(key, 0), key in held)
                        yield shown("".join(str(int(each in held)) for each in range(11)), len(held))

        start = "".join(f"exercise({name}_keys, {capacity})\n" for name in keys for capacity in CAPACITIES)
        self.assert_prints(program("collections", declarations, start), "".join(model()))


class Algorithms(ProgramTest):
    EXERCISE = """
    sub exercise(T[] values, T[] spare, T wanted) generic(T) {
        pair(algo.minimum(values), algo.maximum(values))
        var index, found = algo.find(values, wanted)
        pair(index, found)
        algo.reverse(values)
        fmt.line(values)
        algo.fill(spare, wanted)
        pair(algo.copy(values, spare), spare)
        algo.sort(values)
        fmt.line(values)
        index, found = algo.binary_search(values, wanted)
        pair(index, found)
    }
"""

    @staticmethod
    def model(values: list, wanted: object) -> str:
        ordered, copied = sorted(values), values[::-1][:3]
        return (shown(min(values), max(values))
                + shown(values.index(wanted) if wanted in values else len(values), wanted in values)
                + shown(values[::-1]) + shown(len(copied), copied + [wanted] * (3 - len(copied))) + shown(ordered)
                + shown(sum(value < wanted for value in values), wanted in values))

    def test_integers(self) -> None:
        draws = random.Random(5)
        declarations, start, expected = self.EXERCISE, "", ""
        for name, (low, high) in RANGES.items():
            declarations += f"    {name}[3] spare_{name}\n"
            for length in (1, 2, 7, 64, 256 if name in ("ubyte", "word") else 33):
                choices = [low, high, *(draws.randint(low, high) for _ in range(length))]
                values, wanted = draws.choices(choices, k=length), draws.choice(choices)
                array = f"{name}_{length}"
                declarations += f"    {name}[] {'@nosplit' * (length == 7 and 'word' in name)} {array} = {values}\n"
                start += f"fmt.line(algo.sum({array}))\nexercise({array}, spare_{name}, {wanted})\n"
                expected += shown(wrapped(sum(values), name)) + self.model(values, wanted)
        self.assert_prints(program("algo", declarations, start), expected)

    def test_strings_and_structs(self) -> None:
        words = ["pear", "", "apple", "app", "quince", "fig", "apple"]
        declarations = self.EXERCISE + f"""
    str[] words = {str(words).replace("'", '"')}
    str[3] spare_words
    struct Job {{ ubyte priority }}
    ^^Job[] jobs = [[7], [2], [9], [4]]
    ^^Job[3] spare_jobs
    case algo.before(^^Job left, ^^Job right) -> bool {{ return left.priority < right.priority }}
    case algo.equal(^^Job left, ^^Job right) -> bool {{ return left.priority == right.priority }}
    case fmt.show(^^Job job) {{ fmt.show(job.priority) }}"""
        start = 'str fig = "fig"\nexercise(words, spare_words, fig)\nexercise(jobs, spare_jobs, ^^Job : [5])'
        self.assert_prints(program("algo", declarations, start), self.model(words, "fig") + self.model([7, 2, 9, 4], 5))

    def test_no_elements(self) -> None:
        start = """str nothing = ""
        algo.sort(nothing)
        algo.reverse(nothing)
        algo.fill(nothing, 1)
        var index, found = algo.find(nothing, 0)
        pair(index, found)
        index, found = algo.binary_search(nothing, 0)
        pair(index, found)
        pair(algo.sum(nothing), algo.copy(nothing, nothing))
        fmt.line(nothing[0])"""
        self.assert_prints(program("algo", "", start), "0 false\n0 false\n0 0\n0\n")


class Show(ProgramTest):
    def test_every_built_in_type(self) -> None:
        start = """fmt.line(255)
        fmt.line(-128)
        fmt.line(65535)
        fmt.line(-32768)
        fmt.line(-2147483648)
        fmt.line(1.5)
        fmt.line("text")
        fmt.line([true, false])
        fmt.line(["one"])
        fmt.line([1.25, -2.0])
        fmt.labelled("words", [1000, -1])"""
        expected = "255\n-128\n65535\n-32768\n-2147483648\n1.5\ntext\n[true, false]\n[one]\n[1.25, -2]\n"
        self.assert_prints(program("floats", "", start), expected + "words: [1000, -1]\n")

    def test_a_pointer_has_the_machines_width(self) -> None:
        text = program("", "", "fmt.line($1234 as pointer)")
        self.assert_prints(text, "$1234\n", targets=("virtual", "c64"))
        self.assert_prints(text, "$00001234\n", targets=("qemu68k",))


class Fixed(ProgramTest):
    @staticmethod
    def decimal(bits: int, one: int) -> str:
        """The nearest of the shortest decimals that lie nearer to the value than to its neighbours."""
        value = Fraction(abs(bits), one)
        for digits in range(1, 7):
            scaled = -((Fraction(1, 2) - value * 10**digits) // 1)
            if abs(Fraction(scaled, 10**digits) - value) < Fraction(1, 2 * one):
                break
        return f"{'-' * (bits < 0)}{scaled // 10**digits}.{scaled % 10**digits:0{digits}}"

    def check_arithmetic(self, name: str, base: str, one: int) -> None:
        draws = random.Random(one)
        low, high = RANGES[base]
        values = [0, 1, -1, one, -one, one // 2, -one // 2, one - 1, low, high]
        values += [draws.randint(low, high) >> draws.randrange(high.bit_length()) for _ in range(14)]
        start = f"""for left in values {{
            fixed.{name} a = left as fixed.{name}
            fmt.line(a)
            pair(fixed.floor(a), fixed.round(a))
            fmt.line(-a as {base})
            for right in values {{
                fixed.{name} b = right as fixed.{name}
                pair(a + b as {base}, a - b as {base})
                pair(a * b as {base}, a <= b)
                if right != 0  pair(a / b as {base}, a % b as {base})
            }}
        }}"""
        expected = ""
        for a in values:
            expected += shown(self.decimal(a, one)) + shown(a // one, wrapped((a + one // 2) // one, "word"))
            expected += shown(wrapped(-a, base))
            for b in values:
                expected += shown(wrapped(a + b, base), wrapped(a - b, base)) + shown(wrapped(a * b // one, base), a <= b)
                if b != 0:
                    expected += shown(wrapped(truncated(a * one, b), base), a - b * truncated(a, b))
        self.assert_prints(program("fixed", f"    {base}[] values = {values}", start), expected)

    def test_q8(self) -> None:
        self.check_arithmetic("q8", "word", 256)

    def test_q16(self) -> None:
        self.check_arithmetic("q16", "long", 65536)

    def test_conversions_and_ordering(self) -> None:
        start = """pair(fixed.q8_of(-3), fixed.q16_of(-300))
        pair(fixed.q8_ratio(-5, 4), fixed.q16_ratio(100000, 8))
        pair(fixed.q8_of_float(-2.75), fixed.q16_of_float(1000.5))
        pair(fixed.to_float(-fixed.Q8_ONE - fixed.q8_ratio(1, 4)), fixed.to_float(fixed.q16_ratio(5, 2)))
        pair(fixed.widen(fixed.q8_ratio(-3, 2)), fixed.narrow(fixed.Q16_ONE + fixed.q16_ratio(1, 4)))
        fixed.q8[] values = [384 as fixed.q8, -64 as fixed.q8, fixed.Q8_ONE]
        algo.sort(values)
        pair(values, algo.sum(values))"""
        self.assert_prints(program("fixed floats algo", "", start),
                           "-3.0 -300.0\n-1.25 12500.0\n-2.75 1000.5\n-1.25 2.5\n-1.5 1.25\n[-0.25, 1.0, 1.5] 2.25\n")


class Cost(ProgramTest):
    def cycles(self, name: str, target: str) -> int:
        run = self.succeeds(execute(ROOT / "tests/bench/pairs" / name, target, "-O2", "--no-checks", "--cycles"))
        return int(re.findall(r"(\d+) cycles", run.errors)[-1])

    def test_abstractions_take_the_cycles_of_plain_code(self) -> None:
        for benchmark in ("call", "addition"):
            for target in ("c64", "qemu68k"):
                with self.subTest(benchmark=benchmark, target=target):
                    self.assertEqual(self.cycles(f"{benchmark}_generic.p8", target),
                                     self.cycles(f"{benchmark}_plain.p8", target))
