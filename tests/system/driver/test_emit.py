"""`--emit`: the program after a stage or a pass."""
import re

from harness import ROOT, ProgramTest, Run, in_parallel, poly8

PROGRAM = """%import textio
main {
    sub start() {
        ubyte total = 0
        ubyte i
        for i in 0 to 9
            total += twice(i)
        txt.print_ub(total)
    }

    sub twice(ubyte n) -> ubyte {
        return n * 2
    }
}
"""

# Unrolled or inlined for speed, this is too large for the board below, so -O2 has to try again.
SPRAWLING = "main {\nubyte[64] @shared table\nsub start() {\nubyte i\n" + "".join(
    f"for i in 0 to 7\ntable[i + {n % 50}] += @($40{n:02x})\n" for n in range(24)) + "}\n}\n"
BOARD = "cpu = 6502\nrom = ${:x}-$ffff\nram = $0000-$3fff\nio_regions = $4000-$40ff\n"


def passes_of(target: str) -> list[str]:
    run = poly8("build", "--target", target, "--emit", "passes")
    assert run.status == 0, run.errors
    return re.findall(r"^  (\S+)  +\S", run.output, re.M)


class Emit(ProgramTest):
    def emit(self, what: str, *flags: str, target: str = "c64") -> Run:
        return poly8("build", "program.p8", "--target", target, "--emit", what, *flags, cwd=self.folder)

    def test_lower_is_before_the_optimizer_and_ir_after_it(self) -> None:
        self.write(PROGRAM)
        self.assertRegex(self.succeeds(self.emit("lower")).output, r"call.*main\.twice")
        self.assertNotRegex(self.succeeds(self.emit("ir")).output, r"call.*main\.twice")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["program.p8"])

    def test_each_target_lists_its_own_passes_once(self) -> None:
        virtual, mos6502, m68k = (passes_of(target) for target in ("virtual", "c64", "qemu68k"))
        self.assertIn("simplify", virtual)
        for names in (mos6502, m68k):
            self.assertEqual(len(set(names)), len(names))
            self.assertLess(set(virtual), set(names))
            self.assertFalse({"ast", "lower", "ir", "passes"} & set(names))

    def test_every_listed_pass_prints_for_some_program(self) -> None:
        programs = [self.write(PROGRAM), *sorted((ROOT / "tests/interrupts").glob("*.p8"))]

        def prints(choice: tuple[str, str]) -> bool:
            targets, name = choice
            floats = "rom" if name == "6502-rom-floats" else "own"
            return any(poly8("check", program, "--target", target, level, "--floats", floats, "--emit", name).output
                       for program in programs for target in targets.split() for level in ("-O2", "-Os"))

        common = passes_of("virtual")
        choices = [("qemu68k c64", name) for name in common]
        choices += [(target, name) for target in ("c64", "qemu68k") for name in passes_of(target) if name not in common]
        self.assertEqual([choice for choice, seen in zip(choices, in_parallel(prints, choices)) if not seen], [])

    def test_an_unknown_name_suggests_the_nearest(self) -> None:
        self.write(PROGRAM)
        for given, meant in {"simplfy": "simplify", "Lower": "lower", "pases": "passes"}.items():
            run = self.emit(given)
            self.assertEqual((run.status, run.output), (2, ""))
            self.assertIn(f"has no pass '{given}'; did you mean '{meant}'?", run.errors)
        self.assertEqual(self.emit("").status, 2)

    def test_a_pass_of_another_cpu_is_unknown(self) -> None:
        self.write(PROGRAM)
        run = self.emit(passes_of("c64")[-1], target="virtual")
        self.assertEqual(run.status, 2)
        self.assertIn("the target virtual has no pass", run.errors)

    def test_a_pass_that_did_not_run_says_so(self) -> None:
        self.write(PROGRAM)
        run = self.succeeds(self.emit("hoist-invariants", "-O0"))
        self.assertEqual(run.output, "")
        self.assertIn("the pass 'hoist-invariants' did not run for this program at -O0", run.errors)

    def test_what_came_before_an_error_is_shown(self) -> None:
        self.write("main {\nsub start() {\n%asm {{\n  lda nowhere\n}}\n}\n}\n")
        run = self.emit("renumber")
        self.assertEqual(run.status, 1)
        self.assertIn("; after renumber", run.output)
        self.assertIn("nowhere", run.errors)

    def test_only_the_last_attempt_is_printed(self) -> None:
        self.write(SPRAWLING)
        self.write(BOARD.format(0x8000), "board.properties")

        def size(level: str) -> int:
            summary = self.succeeds(poly8("build", "program.p8", "--target", "board.properties", level, cwd=self.folder))
            return int(re.findall(r"ROM +(\d+) of", summary.output)[0])

        def printed(level: str) -> str:
            return self.succeeds(self.emit("renumber", level, target="board.properties")).output

        fast, small = size("-O2"), size("-Os")
        self.assertLess(small + 16, fast)
        roomy = printed("-O2")
        self.write(BOARD.format(0x10000 - small - 16), "board.properties")
        self.assertNotEqual(printed("-O2"), roomy)
        self.assertEqual(printed("-O2").count("; after renumber"), roomy.count("; after renumber"))
