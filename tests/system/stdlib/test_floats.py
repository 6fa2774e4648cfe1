"""The library's floats against exact arithmetic and the host's functions, on seeded random operands.

Operands go in and results come out as the bytes of each machine's format, so nothing is lost on the way.
"""
import math
import random
import struct
from fractions import Fraction

from harness import ProgramTest, execute, in_parallel

COUNT = 120


class Ieee:
    def __init__(self, code, precision, digits):
        self.code, self.precision, self.digits, self.size = code, precision, digits, struct.calcsize(code)

    def pack(self, value):
        return struct.pack(self.code, value)

    def unpack(self, data):
        return struct.unpack(self.code, data)[0]


class Commodore:
    precision, digits, size = 32, 9, 5

    def pack(self, value):
        if value == 0:
            return bytes(5)
        fraction, exponent = math.frexp(abs(value))
        return bytes([exponent + 128]) + (int(fraction * 2**32) - (value > 0) * 2**31).to_bytes(4, "big")

    def unpack(self, data):
        bits = int.from_bytes(data[1:], "big")
        return math.ldexp(bits | 2**31, data[0] - 160) * (-1 if bits >> 31 else 1) if data[0] else 0.0


FORMATS = {"c64": Commodore(), "qemu68k": Ieee(">f", 24, 7), "virtual": Ieee("<d", 53, 15)}


def last_place(value, precision):
    return Fraction(2) ** (math.frexp(value)[1] - precision)


def rounded(value, precision):
    """To nearest, with ties to even."""
    unit = last_place(value, precision)
    return float(round(Fraction(value) / unit) * unit)


def spread(source, lowest, highest, signed=True):
    """A number with an exponent of two in the range. Some have few bits, so that ties and exact results occur."""
    fraction = rounded(source.uniform(0.5, 1), source.choice((3, 12, 17, 53, 53, 53)))
    return math.ldexp(fraction, source.randint(lowest, highest)) * (source.choice((1, -1)) if signed else 1)


def near_pair(source):
    first = spread(source, -20, 20)
    if source.random() < 0.25:
        return first, first * source.choice((1, -1)) * (1 + source.choice((0, 2**-22, 2**-30, 2**-9)))
    return first, spread(source, -20, 20)


def angle(source):
    return spread(source, -8, 8), 0


def positive(source):
    return spread(source, -40, 40, False) if source.random() < 0.7 else source.uniform(0.9, 1.1), 0


class Floats(ProgramTest):
    def run_everywhere(self, text_of):
        def run(target):
            return execute(self.write(text_of(target), f"{target}.p8"), target, "-O2", "--no-checks")
        return [(target, self.succeeds(done).output.split()) for target, done in zip(FORMATS, in_parallel(run, FORMATS))]

    def operands(self, target, draw):
        source = random.Random(68)
        return [[rounded(value, FORMATS[target].precision) for value in draw(source)] for _ in range(COUNT)]

    def evaluate(self, draw, statements):
        """Runs the statements on each pair `a`, `b`. Gives each target, its operands and the words printed."""
        def text_of(target):
            data = b"".join(FORMATS[target].pack(value) for pair in self.operands(target, draw) for value in pair)
            self.write(data, f"{target}.bin")
            return f"""%import textio
%import floats
main {{
    sub show(float value) {{
        for index in 0 to sizeof(float) - 1  txt.print_ubhex(@(&value + index), false)
        txt.nl()
    }}
    sub start() {{
        float a, b
        pointer next = &data.operands
        repeat {COUNT} {{
            sys.memcopy(next, &a, sizeof(float))
            sys.memcopy(next + sizeof(float), &b, sizeof(float))
            next += 2 * sizeof(float)
            {statements}
        }}
    }}
}}
data {{
operands:
    %asmbinary "{target}.bin"
}}
"""
        return [(target, self.operands(target, draw), words) for target, words in self.run_everywhere(text_of)]

    def assert_within(self, draw, cases):
        """Each case is an expression, its true value, and the error allowed in last places; 0 is correct rounding."""
        for target, pairs, words in self.evaluate(draw, "\n".join(f"show({case[0]})" for case in cases)):
            form = FORMATS[target]
            self.assertEqual(len(words), COUNT * len(cases))
            for number, (expression, function, allowed) in enumerate(cases):
                with self.subTest(target=target, expression=expression):
                    for pair, word in zip(pairs, words[number::len(cases)]):
                        actual, exact = form.unpack(bytes.fromhex(word)), function(*map(Fraction, pair))
                        if allowed == 0 or exact == 0:
                            self.assertEqual(actual, rounded(exact, form.precision), pair)
                        else:
                            error = abs(Fraction(actual) - Fraction(exact)) / last_place(exact, form.precision)
                            self.assertLessEqual(float(error), allowed, pair)

    def test_arithmetic_is_correctly_rounded(self):
        self.assert_within(near_pair, [
            ("a + b", lambda a, b: a + b, 0), ("a - b", lambda a, b: a - b, 0), ("a * b", lambda a, b: a * b, 0),
            ("a / b", lambda a, b: a / b, 0), ("-a", lambda a, b: -a, 0), ("abs(a)", lambda a, b: abs(a), 0)])

    def test_comparisons(self):
        self.assert_within(near_pair, [
            ("a < b as ubyte", lambda a, b: int(a < b), 0), ("a == b as ubyte", lambda a, b: int(a == b), 0),
            ("a >= b as ubyte", lambda a, b: int(a >= b), 0), ("sgn(a)", lambda a, b: 1 if a > 0 else -1, 0)])

    def test_integer_parts(self):
        self.assert_within(lambda source: (spread(source, -3, 30), 0), [
            ("a as long", lambda a, b: int(a), 0), ("floats.floor(a)", lambda a, b: math.floor(a), 0),
            ("floats.ceil(a)", lambda a, b: math.ceil(a), 0)])

    def test_the_6502s_square_root_is_correctly_rounded(self):
        for target, pairs, words in self.evaluate(positive, "show(sqrt(a))"):
            if target == "c64":
                form = FORMATS[target]
                self.assertEqual([form.unpack(bytes.fromhex(word)) for word in words],
                                 [rounded(math.sqrt(value), form.precision) for value, _ in pairs])

    def test_roots_and_logarithms(self):
        self.assert_within(positive, [
            ("sqrt(a)", lambda a, b: math.sqrt(a), 1), ("floats.ln(a)", lambda a, b: math.log(a), 2),
            ("floats.log2(a)", lambda a, b: math.log2(a), 2)])

    def test_trigonometry(self):
        self.assert_within(angle, [
            ("floats.sin(a)", lambda a, b: math.sin(a), 2), ("floats.cos(a)", lambda a, b: math.cos(a), 2),
            ("floats.tan(a)", lambda a, b: math.tan(a), 3), ("floats.atan(a)", lambda a, b: math.atan(a), 2)])

    def test_powers(self):
        self.assert_within(lambda source: (spread(source, -6, 6, False), spread(source, -3, 3)),
                           [("floats.pow(a, b)", lambda a, b: math.pow(a, b), 2)])

    def test_printing_and_parsing(self):
        statements = "floats.print(a)\ntxt.nl()\nshow(floats.parse(floats.tostr(a)))"
        for target, pairs, words in self.evaluate(lambda source: (spread(source, -100, 100), 0), statements):
            form = FORMATS[target]
            self.assertEqual(len(words), COUNT * 2)
            with self.subTest(target):
                for (value, _), text, parsed in zip(pairs, words[::2], words[1::2]):
                    last_digit = 10.0 ** (math.floor(math.log10(abs(value))) + 1 - form.digits)
                    self.assertLessEqual(abs(Fraction(text) - Fraction(value)), last_digit * 0.5001, text)
                    self.assertEqual(form.unpack(bytes.fromhex(parsed)), rounded(Fraction(text), form.precision), text)
