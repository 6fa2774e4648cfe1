"""The 6502 code generator: its arithmetic against Python's, the code that it picks, and its use of zero page."""
from __future__ import annotations

import random
import re
from collections.abc import Callable

from harness import LEVELS, ProgramTest, execute, poly8

BITS = {"ubyte": 8, "byte": 8, "uword": 16, "word": 16, "long": 32}
OPERANDS = 24


def wrap(number: int, type: str) -> int:
    number %= 1 << BITS[type]
    signed = type in ("byte", "word", "long")
    return number - (1 << BITS[type]) if signed and number >> BITS[type] - 1 else number


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "*": lambda a, b: a * b,
    "/": quotient,
    "%": lambda a, b: a - quotient(a, b) * b,
    "<<": lambda a, b: a << b,
    ">>": lambda a, b: a >> b,
}


def operands(type: str, seed: int) -> list[int]:
    """The type's extremes, and numbers of every length. None is zero."""
    bits, rng = BITS[type], random.Random(seed)
    edges = [1, 2, -1, -2, 127, 128, 255, 1 << bits - 1, (1 << bits - 1) - 1, (1 << bits - 1) + 1]
    others = [rng.getrandbits(rng.randint(2, bits)) * rng.choice((1, 1, -1)) for _ in range(OPERANDS - len(edges))]
    return [wrap(number, type) or 3 for number in edges + others]


def array(type: str, name: str, numbers: list[int]) -> str:
    spelled = ("$80000000" if number == -1 << 31 else str(number) for number in numbers)
    return f"    {type}[{len(numbers)}] @shared {name} = [{', '.join(spelled)}]\n"


def mixed(results: list[int]) -> int:
    check = 0
    for result in results:
        check = wrap((check << 1) + (check < 0) + result, "long")
    return check


PROGRAM = """%import textio
%option no_sysinit
main {{
    long check
{declarations}
    sub mix(long result) {{
        check = (check << 1) + ((check < 0) as ubyte) + result
    }}
    sub report() {{
        txt.print_l(check)
        txt.nl()
        check = 0
    }}
    sub start() {{
        ubyte i, j
{statements}
    }}
}}
"""


class Arithmetic(ProgramTest):
    """The nested loops make -O2 take its tables and straight-line divisions, where -Os takes the small helpers."""

    def check(self, declarations: str, statements: str, sums: list[int]) -> None:
        self.assert_prints(PROGRAM.format(declarations=declarations, statements=statements),
                           "".join(f"{each}\n" for each in sums), ("c64", "cx16"), LEVELS)

    def test_variable_operands_of_each_width(self) -> None:
        widths = [("ubyte", "ubyte", "ubyte"), ("byte", "byte", "byte"), ("uword", "ubyte", "ubyte"),
                  ("word", "byte", "byte"), ("uword", "uword", "ubyte"), ("uword", "uword", "uword"),
                  ("word", "word", "word"), ("long", "uword", "uword"), ("long", "word", "byte"),
                  ("long", "long", "ubyte"), ("long", "long", "long")]
        declarations = "".join(array(type, f"{side}_{type}", operands(type, seed))
                               for type in BITS for seed, side in enumerate(("left", "right")))
        statements, sums = "", []
        for type, left, right in widths:
            for operator in "*/%":
                statements += f"""for i in 0 to {OPERANDS - 1}
                    for j in 0 to {OPERANDS - 1}
                        mix(((left_{left}[i] as {type}) {operator} (right_{right}[j] as {type})) as long)
                    report()\n"""
                sums.append(mixed([wrap(OPERATIONS[operator](a, b), type)
                                   for a in operands(left, 0) for b in operands(right, 1)]))
        self.check(declarations, statements, sums)

    def test_constant_operands(self) -> None:
        for type, bits in BITS.items():
            numbers = operands(type, 2)
            cases = [(operator, constant) for operator in "*/%" for constant in (3, 8, 10, 100, 127, 129, 1000)
                     if wrap(constant, type) == constant]
            cases += [(operator, count) for operator in ("<<", ">>") for count in (1, 3, 5, 6, 7, 9, 14, 23) if count < bits]
            statements = "".join(f"""repeat 25
                for i in 0 to {OPERANDS - 1}
                    mix((numbers[i] {operator} {constant}) as long)
                report()\n""" for operator, constant in cases)
            sums = [mixed([wrap(OPERATIONS[operator](a, constant), type) for a in numbers] * 25) for operator, constant in cases]
            self.check(array(type, "numbers", numbers), statements, sums)

    def test_shifts_by_a_variable_count(self) -> None:
        declarations, statements, sums = "", "", []
        for type in BITS:
            declarations += array(type, f"numbers_{type}", operands(type, 3))
            for operator in ("<<", ">>"):
                statements += f"""for i in 0 to {OPERANDS - 1}
                    for j in 0 to 33
                        mix((numbers_{type}[i] {operator} j) as long)
                    report()\n"""
                sums.append(mixed([wrap(OPERATIONS[operator](a, count), type) for a in operands(type, 3) for count in range(34)]))
        self.check(declarations, statements, sums)

    def test_squares_of_small_signed_numbers(self) -> None:
        statements = """word x
            repeat 4
                for x in -127 to 127
                    mix(((x * x) as word) as long)
            report()"""
        self.check("", statements, [mixed([x * x for x in range(-127, 128)] * 4)])


DISPATCH = """main {
    ubyte @shared choice
    ubyte @shared result
    sub start() {
        repeat 200 {
            when choice {
""" + "".join(f"                {number} -> result += choice ^ {number * 7 + 1}\n" for number in range(10)) + """            }
        }
    }
}
"""


class Code(ProgramTest):
    def instructions(self, text: str, target: str = "c64", level: str = "-O2") -> str:
        """The program's instructions, one to a line, with single spaces."""
        self.succeeds(poly8("build", self.write(text), "--target", target, level, "--out", self.folder))
        lines = (line.split(";")[0].split() for line in (self.folder / "program.asm").read_text().splitlines())
        return "".join(" ".join(words) + "\n" for words in lines if words and len(words[0]) == 3)

    def cycles_per_trip(self, declarations: str, body: str, before: str = "") -> float:
        def cycles(trips: int) -> int:
            source = self.write(f"""%option no_sysinit
                main {{
                    ubyte @shared trips = {trips}
                    {declarations}
                    sub start() {{
                        {before}
                        ubyte i
                        for i in 1 to trips {{
                            {body}
                        }}
                    }}
                }}""")
            run = self.succeeds(execute(source, "c64", "-O2", "--cycles", "--no-checks"))
            return int(re.findall(r"(\d+) cycles", run.errors)[0])
        return (cycles(201) - cycles(101)) / 100

    def test_a_copying_loop_keeps_its_counter_in_a_register(self) -> None:
        # lda abs,x / sta abs,x / inx / cpx / bne, and two page crossings
        self.assertLessEqual(self.cycles_per_trip("ubyte[256] @shared a, b", "a[i] = b[i]"), 20)

    def test_a_word_is_added_through_a_pointer_without_temporaries(self) -> None:
        # ldy, clc, iny, twice lda (p),y / adc / sta (p),y, and the loop
        trip = self.cycles_per_trip("uword @shared address = $4000", "p^^ += step", "^^uword p = address\nuword step = address")
        self.assertLessEqual(trip, 42)

    def test_both_loads_of_a_masking_are_operands(self) -> None:
        code = self.instructions("""main {
                ubyte[64] @shared bits, masks
                ubyte @shared i, j
                sub start() {
                    bits[i] |= masks[j & 7]
                }
            }""")
        self.assertRegex(code, r"lda main_\w+,[xy]\nora main_\w+,[xy]\nsta main_bits,[xy]\n")

    def test_a_word_is_counted_in_place(self) -> None:
        code = self.instructions("main {\nuword @shared count\nsub start() {\ncount++\n}\n}")
        self.assertRegex(code, r"inc main_count\nbne \S+\ninc main_count\+1\n")

    def test_a_device_is_read_and_written_once(self) -> None:
        code = self.instructions("main {\n&uword timer = $dc04\nsub start() {\n@($d020) += 2\ntimer++\n}\n}")
        self.assertRegex(code, r"ld. \$d020\n(.*\n){1,2}st. \$d020\n")
        self.assertRegex(code, r"st. main_timer\+1\n")
        self.assertNotRegex(code, r"inc (\$d020|main_timer)")

    def test_a_pointer_from_a_split_array_makes_no_stray_read(self) -> None:
        # With Y above 15, `lda (p),y` on $dcf0 first reads $dc00 and up, where a CIA lies. So the index is added first.
        source = ("main {\nuword[2] table\nubyte @shared i, j\n"
                  "sub start() {\ntable[i] = $dcf0\nuword p = table[j]\ni = p[j]\n}\n}")
        for level in LEVELS:
            with self.subTest(level):
                self.assertRegex(self.instructions(source, level=level), r"ldy #0\nlda \(\w+\),y\nsta main_i\n")

    def test_code_that_repeats_is_shared(self) -> None:
        body = "a = b + c\nrefresh()\n" * 3
        code = self.instructions(f"main {{\nlong @shared a, b, c\nextsub $c000 = refresh()\nsub start() {{\n{body}}}\n}}", level="-Os")
        self.assertEqual(code.count("adc"), 4)

    def test_a_dense_when_jumps_through_a_table(self) -> None:
        self.assertRegex(self.instructions(DISPATCH), r"sta (\S+)\+1\njmp \(")

    def test_a_rom_does_not_write_to_its_code(self) -> None:
        code = self.instructions(DISPATCH, "c64-cartridge")
        self.assertRegex(code, r"pha\nlda \S+,[xy]\npha\nrts\n")
        self.assertNotRegex(code, r"sta (\S+)\+1\njmp \(")

    def test_the_65c02_uses_its_own_instructions(self) -> None:
        self.assertRegex(self.instructions(DISPATCH, "cx16"), r"jmp \(\S+,x\)")
        code = self.instructions("main {\n^^ubyte @shared p\nubyte @shared a, b\nsub start() {\na = p^^\nb = 0\n}\n}", "cx16")
        self.assertRegex(code, r"lda \(\S+\)\n")
        self.assertIn("stz main_b\n", code)

    def test_an_interrupt_handler_has_its_own_multiplication(self) -> None:
        code = self.instructions("""main {
                uword @shared a, b, c, d, vector
                sub start() {
                    vector = &handler
                    a *= b
                }
                sub handler() {
                    c *= d
                }
            }""", level="-Os")
        self.assertEqual(len(set(re.findall(r"j\w\w (multiply_16\w*)", code))), 2)


class ZeroPage(ProgramTest):
    def test_pointers_work_without_any(self) -> None:
        self.assert_prints("""%import textio
            %zeropage dontuse
            main {
                ubyte[4] first = [1, 2, 3, 250]
                ubyte[4] second = [10, 20, 30, 40]
                ^^ubyte @shared source = &first
                ^^ubyte @shared target = &second
                sub start() {
                    ubyte i
                    for i in 0 to 3 {
                        target[i] += source[i]
                        if target[i] > source[i]
                            txt.print_ub(target[i])
                    }
                }
            }""", "112233", ("c64", "cx16"), LEVELS)

    def test_a_pointer_that_finds_no_room_may_change_itself(self) -> None:
        # The fillers take all 233 free bytes. The store moves `p` from its own low byte to its high byte.
        fillers = "".join(f"ubyte @requirezp @shared filler{number}\n" for number in range(233))
        self.assert_prints("""%import textio
            %zeropage full
            %option no_sysinit
            main {
                """ + fillers + """
                uword @shared @alignword p
                ubyte @shared low, seen
                sub start() {
                    p = &p
                    low = lsb(p) + 1
                    %asm {{
                        nop
                    }}
                    @(p) = low
                    seen = @(p)
                    txt.print_bool(seen == msb(&p))
                    sys.exit(0)
                }
            }""", "true", ("c64",), LEVELS)

    def test_too_many_required_variables_are_an_error_with_the_sizes(self) -> None:
        source = self.write("""%zeropage basicsafe
            main {
                ubyte[40] @requirezp @shared large
                sub start() {
                }
            }""")
        run = poly8("build", source, "--target", "c64", "--out", self.folder)
        self.assertEqual(run.status, 1)
        self.assertRegex(run.errors, r"program.p8:3:\d+: error: zero page has no room for 'main.large'.* 40 bytes")
        self.assertFalse((self.folder / "program.prg").exists())
