"""Trips each run-time check, and asserts its message, its trace and its status."""
import re

from harness import LEVELS, ROOT, TARGETS, ProgramTest, execute, poly8

# The fault is on line 6, in a specialization that is inlined twice into a sub. The second call trips it.
PROGRAM = """%import textio
main {{
    ubyte[4] table
    ^^ubyte nowhere
    sub probe(T value) generic(T) {{
        {statement}
    }}
    sub middle(ubyte value) {{
        probe(value - 8)
        probe(value)
    }}
    sub start() {{
        txt.print("before")
        nowhere = &table
        @($c000) = 9
        middle(@($c000))
        txt.print("after")
    }}
}}
%import floats
"""
TRACE = [("main.probe__ubyte", "6"), ("main.middle", "10"), ("main.start", "16")]
FRAME = re.compile(r"^  (?:in|called from) (\S+) \(.*program\.p8:(\d+):\d+\)$", re.M)


class Checks(ProgramTest):
    def check(self, statement: str, message: str, targets=TARGETS) -> None:
        source = self.write(PROGRAM.format(statement=statement))
        for target in targets:
            for level in LEVELS:
                with self.subTest(target=target, level=level):
                    run = execute(source, target, level, "--quiet")
                    self.assertEqual((run.status, run.output), (70, "before"), run.errors)
                    first, line = run.errors.splitlines()[:2]
                    self.assertRegex(first, rf"program\.p8:6:\d+: error: {re.escape(message)}$")
                    self.assertEqual(line.strip(), statement)
                    self.assertEqual(FRAME.findall(run.errors), TRACE, run.errors)

    def stopped(self, body: str, target: str, *flags: str, members: str = "") -> str:
        run = execute(self.write(f"main {{\nsub start() {{\n{body}\n}}\n{members}\n}}\n"), target, "-O2", "--quiet", *flags)
        self.assertEqual(run.status, 70, run.errors)
        return run.errors

    def test_index(self) -> None:
        self.check("table[value] = 1", "index 9 is out of bounds for length 4")

    def test_null_pointer(self) -> None:
        self.check("nowhere^^ = 1  nowhere = 0", "null pointer")

    def test_division(self) -> None:
        self.check("cx16.r0L = 100 / (9 - value)", "division by zero")

    def test_remainder(self) -> None:
        self.check("cx16.r0 %= 9 - value", "division by zero")

    def test_assert(self) -> None:
        self.check("assert(value < 5)", "assert failed")

    def test_assert_eq(self) -> None:
        self.check("assert_eq(0 - (value as word) * 1000, -1000)", "assert_eq failed: got -9000, expected -1000")
        self.check("assert_eq(value < 5, true)", "assert_eq failed: got false, expected true")

    def test_assert_eq_of_floats(self) -> None:
        self.check("assert_eq(value * 0.5, 0.5)", "assert_eq failed: got 4.5, expected 0.5", ["virtual"])

    def test_stack_overflow(self) -> None:
        for target in TARGETS:
            with self.subTest(target):
                errors = self.stopped("dive()", target, members="sub dive() {\ncx16.r0++\nif cx16.r1 != 1 dive()\ncx16.r1++\n}")
                self.assertIn("error: stack overflow: calls are nested too deeply", errors)
                self.assertRegex(errors, r"\.\.\. \d+ more calls")
                self.assertEqual(FRAME.findall(errors)[-2:], [("main.dive", "7"), ("main.start", "3")])
                errors = self.stopped("repeat\npush(1)", target)
                self.assertRegex(errors, "error: stack overflow: .*too much was pushed")
                self.assertEqual(FRAME.findall(errors), [("main.start", "4")])

    def test_stack_underflow(self) -> None:
        for target in TARGETS:
            with self.subTest(target):
                errors = self.stopped("repeat 100\ncx16.r0L += pop()", target)
                self.assertIn("error: stack underflow", errors)
                self.assertEqual(FRAME.findall(errors), [("main.start", "4")])

    def test_jump_to_what_is_no_code(self) -> None:
        for target in TARGETS:
            for statement in ("void call(cx16.r0)", "goto cx16.r0"):
                with self.subTest(target=target, statement=statement):
                    errors = self.stopped(f"cx16.r0 = $9000\n{statement}", target)
                    self.assertIn("error: jump to $9000, which is no code", errors)
                    self.assertEqual(FRAME.findall(errors), [("main.start", "4")])

    def test_step_limit(self) -> None:
        for target, unit in (("virtual", "steps"), ("c64", "cycles"), ("qemu68k", "cycles")):
            errors = self.stopped("spin()", target, "--max-steps", "50000", members="sub spin() {\nrepeat cx16.r0++\n}")
            self.assertIn(f"error: still running after 50000 {unit}", errors)
            self.assertEqual(FRAME.findall(errors), [("main.spin", "6"), ("main.start", "3")])

    def test_no_checks_keeps_the_assertions(self) -> None:
        for statement, status in (("cx16.r0L = 100 / (9 - value)", 0), ("assert(value < 5)", 70)):
            self.assertEqual(execute(self.write(PROGRAM.format(statement=statement)), "virtual", "-O2", "--no-checks").status, status)

    def test_in_dead_code_around_assembly(self) -> None:
        source = ROOT / "tests/cases/assumptions/dead_code_around_assembly.p8"
        for target in ("c64", "qemu68k"):
            for level in LEVELS:
                self.assertEqual(self.succeeds(execute(source, target, level)).output, "7\n")

    def test_build_drops_them_unless_asked(self) -> None:
        source = self.write(PROGRAM.format(statement="assert(value < 5)"))
        self.succeeds(poly8("build", source, "--target", "virtual", "--out", self.folder))
        self.assertEqual(poly8("run", self.folder / "program.p8vm").output, "beforeafter")
        self.succeeds(poly8("build", source, "--target", "virtual", "--out", self.folder, "--checks"))
        self.assertEqual(FRAME.findall(poly8("run", self.folder / "program.p8vm").errors), TRACE)
