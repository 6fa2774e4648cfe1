"""The module `fixed` on all three CPUs, against Python's integers and fractions."""
from __future__ import annotations

import random
from fractions import Fraction
from math import floor

from harness import ProgramTest, poly8
from harness.traces import RANGES, program, shown, truncated, wrapped

# Each type's steps in 1, and the first whole number beyond it.
SCALES = {"q8": (256, 128), "q16": (65536, 32768), "position": (256, 32768)}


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

    def test_integer_operands_and_builtins(self) -> None:
        declarations = """
    sub scale(T a, N[] factors) generic(T, N) {
        for n in factors {
            pair(a * n, n * a)
            if n != 0  fmt.line(a / n)
        }
    }
    sub exercise(T[] values) generic(T) {
        for a in values {
            pair(a << shift, a >> shift)
            pair(abs(a), clamp(a, -4, 2.5))
            pair(min(a, 0.25), max(-1, a))
            pair(a * 3, a / -300)
            scale(a, ubyte_factors)
            scale(a, byte_factors)
            scale(a, uword_factors)
            scale(a, word_factors)
            %if T == fixed.q16 {
                scale(a, long_factors)
            }
        }
    }
    ubyte @shared shift = 3
"""
        factors = {name: [low, 7, high] for name, (low, high) in RANGES.items() if name != "ulong"}
        declarations += "".join(f"    {name}[] {name}_factors = {values}\n" for name, values in factors.items())
        start = expected = ""
        for name, base in (("q8", "word"), ("q16", "long")):
            one = SCALES[name][0]
            values = [*RANGES[base], -1, 5 * one + 77, -one - 3]
            declarations += f"    fixed.{name}[] {name}s = [{', '.join(f'{value} as fixed.{name}' for value in values)}]\n"
            start += f"exercise({name}s)\n"
            for a in values:
                lines = [(a << 3, a >> 3), (abs(a), max(-4 * one, min(a, 5 * one // 2))), (min(a, one // 4), max(-one, a)),
                         (a * 3, truncated(a, -300))]
                for n in (n for kind, each in factors.items() if kind != "long" or base == "long" for n in each):
                    lines += [(a * n, a * n), (truncated(a, n),)] if n else [(0, 0)]
                expected += "".join(shown(*(self.decimal(wrapped(bits, base), one) for bits in line)) for line in lines)
        self.assert_prints(program("fixed", declarations, start), expected)

    def test_positions(self) -> None:
        places, speeds = [0, -1, 255, 256, -257, 77000, -2**23, 2**23 - 1], [1, -1, 129, -256, -32768, 32767]
        declarations = (f"    fixed.position[] places = {[bits / 256 for bits in places]}\n"
                        f"    fixed.q8[] speeds = {[bits / 256 for bits in speeds]}")
        start = """for a in places {
            pair(fixed.floor(a), fixed.round(a))
            pair(-a, abs(a))
            for speed in speeds
                pair(a + speed, a - speed)
            for b in places {
                pair(a + b, a - b)
                pair(a < b, a == b)
            }
        }
        algo.sort(places)
        fmt.line(places)
        pair(fixed.position_of(-300) + 200.5, fixed.to_float(places[1]) * 256.0 as word)"""

        def decimals(*values: int) -> list[str]:
            return [self.decimal((bits + 2**23) % 2**24 - 2**23, 256) for bits in values]

        expected = ""
        for a in places:
            expected += shown(a // 256, wrapped((a + 128) // 256, "word")) + shown(*decimals(-a, abs(a)))
            expected += "".join(shown(*decimals(a + speed, a - speed)) for speed in speeds)
            expected += "".join(shown(*decimals(a + b, a - b)) + shown(a < b, a == b) for b in places)
        expected += shown(decimals(*sorted(places))) + "-99.5 -257\n"
        self.assert_prints(program("fixed floats algo", declarations, start), expected)

    def test_a_literal_rounds_to_the_nearest_step_and_a_half_goes_up(self) -> None:
        declarations = start = expected = ""
        for name, (one, limit) in SCALES.items():
            steps = [0.5, -0.5, 1.5, -1.5, 0.49999999999999994, -0.5000000000000001, -limit * one - 0.5, limit * one - 0.51]
            literals = [*(step / one for step in steps), 0.1, -0.1, 100, -limit]
            declarations += f"    const fixed.{name}[] {name}s = {literals}\n"
            start += f"fmt.line({name}s)\n"
            expected += shown([self.decimal(floor(Fraction(each) * one + Fraction(1, 2)), one) for each in literals])
        self.assert_prints(program("fixed", declarations, start), expected)

    def test_a_literal_must_fit(self) -> None:
        for name, (one, limit) in SCALES.items():
            for literal in (limit, limit - 0.5 / one, -limit - 0.51 / one, 1e30):
                with self.subTest(name=name, literal=literal):
                    run = poly8("check", self.write(program("fixed", "", f"fixed.{name} value = {literal}")))
                    self.assertEqual(run.status, 1)
                    self.assertRegex(run.errors, rf"program.p8:\d+:\d+: error: .*{name}")
