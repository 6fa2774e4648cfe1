"""The depth of the CPU's stack: the build's figure, the refusal of an overflow, and the guards of recursions.

The expected figures are counted from the instructions: 2 bytes for a 6502's call, and 4 for a 68000's.
"""
import re
from pathlib import Path

from harness import LEVELS, ProgramTest, Run, mame, poly8
from harness.interrupted import BOARD, run_interrupted

SUM = """%%import textio
main {
    long @shared count = %d
    sub sum(long n) -> long reentrant {
        if n == 0 return 0
        return (sum(n - 1) ^ n) + n
    }
    sub start() { txt.print_l(sum(count)) }
}
"""


def sum_of(count: int) -> int:
    total = 0
    for n in range(1, count + 1):
        total = (total ^ n) + n
    return total


def chain(length: int, name: str = "f") -> str:
    """Subs in assembly that call each other, so that no optimizer changes their depth."""
    subs = [f"    asmsub {name}{n}() {{\n %asm {{{{\n jsr p8s_{name}{n + 1}\n rts\n }}}}\n }}\n" for n in range(length - 1)]
    return "".join(subs) + f"    asmsub {name}{length - 1}() {{\n %asm {{{{\n rts\n }}}}\n }}\n"


def with_assembly(text: str) -> str:
    return f"main {{\n sub start() {{\n %asm {{{{\n{text}\n }}}}\n }}\n}}\n"


class Stack(ProgramTest):
    def build(self, text: str, target: str | Path, *flags: str) -> Run:
        return poly8("build", self.write(text), "--target", target, "--out", self.folder, *flags)

    def figure(self, pattern: str, text: str, target: str | Path, *flags: str) -> int:
        summary = self.succeeds(self.build(text, target, *flags)).output
        found = re.search(pattern, summary)
        self.assertIsNotNone(found, summary)
        return int(found[1])

    def depth(self, text: str, target: str | Path, *flags: str) -> int:
        return self.figure(r"stack +(\d+) of", text, target, *flags)

    def assert_overflows(self, run: Run) -> None:
        self.assertEqual(run.status, 1, run.output)
        self.assertRegex(run.errors, r"program\.p8:\d+:\d+: error: the stack overflows here.*; (nest fewer|recurse less)")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["program.p8"])

    def test_each_call_and_push_counts(self):
        for target, push, pop, call, bytes_of_push in (("nes", " pha", " pla", 2, 1), ("c64", " php", " plp", 2, 1),
                                                       ("qemu68k", " movem.l d0-d2,-(sp)", " lea 12(sp),sp", 4, 12)):
            with self.subTest(target):
                calling = "main {\n sub start() { f0() }\n%s}\n"
                self.assertEqual(self.depth(calling % chain(60), target) - self.depth(calling % chain(40), target), 20 * call)
                shallow, deep = (with_assembly("\n".join([push] * count + [pop] * count)) for count in (50, 80))
                self.assertEqual(self.depth(deep, target) - self.depth(shallow, target), 30 * bytes_of_push)

    def test_the_idioms_of_assembly_count(self):
        base = self.depth(with_assembly(" pha\n" * 50 + " pla\n" * 50), "nes")
        idioms = {" ldx #69\n- lda $300,x\n pha\n dex\n bpl -\n ldx #70\n- pla\n dex\n bne -": 70,
                  " ldy #0\n- pha\n pha\n iny\n cpy #40\n bcc -\n ldy #80\n- pla\n dey\n bne -": 80,
                  " tsx\n txa\n sec\n sbc #90\n tax\n txs\n tsx\n txa\n clc\n adc #90\n tax\n txs": 90}
        for text, pushed in idioms.items():
            self.assertEqual(self.depth(with_assembly(text), "nes") - base, pushed - 50, text)
        shallow, deep = (with_assembly(f" link a6,#-{size}\n unlk a6") for size in (100, 300))
        self.assertEqual(self.depth(deep, "qemu68k") - self.depth(shallow, "qemu68k"), 200)

    def test_calls_through_tables_and_pointers_count(self):
        ways = ("on which call (other, f0)", "void call(table[which])", "when which {\n%s}" %
                "".join(f"{n} -> which = {n * 7 % 23}\n" for n in range(1, 20)).replace("which = 7\n", "f0()\n"))
        for way in ways:
            text = ("main {\n ubyte @shared which\n pointer[] table = [&other, &f0]\n sub other() { which++ }\n"
                    " sub start() {\n%s\n which++\n}\n%%s}\n" % way)
            for target, call in (("cx16", 2), ("qemu68k", 4)):
                for level in LEVELS:
                    with self.subTest(way=way[:12], target=target, level=level):
                        added = self.depth(text % chain(40), target, level) - self.depth(text % chain(30), target, level)
                        self.assertIn(added, (10 * call, 20 * call))  # twice if it may also be a handler

    def test_the_deepest_program_that_is_accepted_runs(self):
        text = "%%import textio\nmain {\n sub start() {\n f0()\n txt.chrout('k')\n }\n%s}\n"
        for target in ("nes", "c64"):
            with self.subTest(target):
                longest = 100 + (256 - self.depth(text % chain(100), target)) // 2
                run = poly8("run", self.write(text % chain(longest)), "--target", target, "--no-checks")
                self.assertEqual(self.succeeds(run).output, "k")
                self.assertGreater(longest, 112)
                self.assertEqual(self.build(text % chain(longest + 1), target).status, 1)

    def test_a_handler_adds_to_the_program(self):
        text = ("main {\n sub start() {\n sys.set_irq(&handler)\n f0()\n }\n"
                " sub handler() -> bool {\n g0()\n return false\n }\n%s%s}\n")
        for target in ("c64", "cx16", "nes", BOARD):
            with self.subTest(target):
                self.assert_overflows(self.build(text % (chain(70), chain(70, "g")), target))
        for target in ("c64", "cx16", "nes"):
            self.succeeds(self.build(text % (chain(45), chain(45, "g")), target))

    def test_the_deepest_program_with_a_handler_runs(self):
        # Both sides use `shared`, so the handler also calls the routines that save its variables.
        text = ("%%import textio\nmain {\n long @shared total\n sub start() {\n sys.set_irq(&handler)\n"
                " repeat 50 { f0()\n shared() }\n txt.chrout('k')\n }\n sub shared() { total = total * total / 7 + 1 }\n"
                " sub handler() -> bool {\n shared()\n g0()\n return false\n }\n%s%s}\n")
        for target in ("c64", BOARD):
            with self.subTest(target):
                longest = 50 + (256 - self.depth(text % (chain(50), chain(20, "g")), target)) // 2
                run = run_interrupted(self.write(text % (chain(longest), chain(20, "g"))), target, "-O2", irq_gap=3000)
                self.assertEqual((run.errors, run.output), ("", "k"))
                self.assertGreater(run.interrupts, 20)
                self.assertGreater(longest, 85)

    def test_pushes_that_cannot_fit_are_refused(self):
        self.assert_overflows(self.build(with_assembly(" ldx #0\n- pha\n dex\n bne -\n- pla\n dex\n bne -"), "nes"))
        self.assert_overflows(self.build("main {\n sub start() {\n" + " pushw(1)\n" * 130 + "}\n}\n", "c64"))

    def test_a_mega_drive_has_the_stack_that_its_variables_leave(self):
        text = ('main {\n sub start() {\n sys.memset(memory("all", 60000, 2), 1, 0)\n'
                " %%asm {{\n link a6,#-%d\n unlk a6\n }}\n }\n}\n")
        self.assert_overflows(self.build(text % 6000, "megadrive"))
        self.succeeds(self.build(text % 4000, "megadrive"))

    def test_the_summary_gives_a_level_of_each_recursion(self):
        # A return address, and the long that is needed after the call.
        for target, level in (("nes", 6), ("megadrive", 8)):
            self.assertEqual(self.figure(r"main\.sum may recurse, with (\d+) bytes a level", SUM % 5, target), level)

    def test_a_recursion_is_right_until_its_guard_stops_it(self):
        for target in ("nes", "c64", "cx16", BOARD):
            for level in LEVELS:
                with self.subTest(target=target, level=level):
                    room = self.figure(r"room for about (\d+) levels", SUM % 5, target, level)
                    fitting, excessive = (poly8("run", self.write(SUM % count), "--target", target, level, "--no-checks")
                                          for count in (room - 2, room + 5))
                    self.assertEqual(self.succeeds(fitting).output, str(sum_of(room - 2)))
                    self.assertRegex(excessive.errors, r"^\S+program\.p8:\d+:\d+: error: stack overflow: .*, or too much")

    def test_a_constant_count_of_levels_is_counted_or_refused(self):
        text = SUM.replace("sum(count)", "sum(%d)")
        for level in LEVELS:
            with self.subTest(level):
                shallow, deep = (self.depth(text % (0, count), "nes", level) for count in (20, 30))
                self.assertEqual(deep - shallow, 10 * 6)
                most = 30 + (256 - deep) // 6
                run = poly8("run", self.write(text % (0, most)), "--target", "nes", level, "--no-checks")
                self.assertEqual(self.succeeds(run).output, str(sum_of(most)))
                run = self.build(text % (0, most + 1), "nes", level)
                self.assertEqual(run.status, 1)
                self.assertRegex(run.errors, r"program\.p8:8:31: error: the stack overflows here: 'main.sum' takes 6 bytes a level")

    def test_what_constants_make_certain_is_refused(self):
        ways = {"static": ("sub down(ubyte n) { if n == 0 return\n down(n - 1)\n c++ }", "down(%d)"),
                "mutual": ("sub a(ubyte n) reentrant { if n == 0 return\n b(n - 1)\n c++ }\n"
                           "sub b(ubyte n) reentrant { if n == 0 return\n a(n - 1)\n c ^= 5 }", "a(%d)"),
                "global": ("ubyte left\n sub down() { left--\n if left != 0 down()\n c++ }", "left = %d\n down()"),
                "two": ("sub up(ubyte i, ubyte n) reentrant { if i == n return\n up(i + 1, n)\n c += i }", "up(1, 5)\n up(0, %d)"),
                "pushes": ("", "repeat %d pushw(c)\n while c != 0 c = lsb(popw())")}
        for name, (subs, statements) in ways.items():
            for level in LEVELS:
                with self.subTest(name=name, level=level):
                    text = f"main {{\n ubyte @shared c\n {subs}\n sub start() {{\n {statements}\n }}\n}}\n"
                    self.assertRegex(self.build(text % 200, "nes", level).errors, r"p8:\d+:\d+: error: the stack overflows here")
                    self.succeeds(self.build(text % 40, "nes", level))

    def test_a_recursion_without_end_is_refused(self):
        text = "main {\n ubyte @shared c\n sub down() { c++\n down()\n c-- }\n sub start() { down() }\n}\n"
        for target in ("c64", "megadrive"):
            self.assert_overflows(self.build(text, target))

    def test_a_recursion_that_may_end_early_is_not_refused(self):
        source = self.write("%import textio\nmain {\n ubyte @shared found = 190\n sub seek(ubyte n) -> ubyte reentrant {\n"
                            " if n == 0 or n == found return 0\n return (seek(n - 1) ^ n) + 1\n }\n"
                            " sub start() { txt.print_ub(seek(200) + seek(found + 2)) }\n}\n")

        def seek(n: int) -> int:
            return 0 if n == 190 else ((seek(n - 1) ^ n) + 1) % 256

        for level in LEVELS:
            run = poly8("run", source, "--target", "c64", level, "--no-checks")
            self.assertEqual(self.succeeds(run).output, str((seek(200) + seek(192)) % 256))

    def test_a_byte_that_counts_the_levels_is_tested_before_the_first_call(self):
        text = ("%%import textio\nmain {\n ubyte @shared count = %d\n sub sum(ubyte n) -> ubyte reentrant {\n"
                " if n == 0 return 0\n return (sum(n - 1) ^ n) + n\n }\n sub start() { txt.print_ub(sum(count)) }\n}\n")
        for target in ("nes", "c64"):
            for level in LEVELS:
                with self.subTest(target=target, level=level):
                    room = self.figure(r"room for about (\d+) levels", text % 5, target, level)
                    fitting, excessive = (poly8("run", self.write(text % count), "--target", target, level, "--no-checks")
                                          for count in (room - 2, room + 10))
                    self.assertEqual(self.succeeds(fitting).output, str(sum_of(room - 2) % 256))
                    self.assertRegex(excessive.errors, r"^\S+program\.p8:8:\d+: error: stack overflow")

    def test_a_game_may_start_over_from_a_called_sub(self):
        # The stack wraps four times, which harms nothing.
        text = ("%import textio\nmain {\n uword @shared games\n sub start() {\n repeat {\n play()\n play()\n }\n }\n"
                " sub play() {\n games++\n if games == 1001 txt.print(\"done\")\n if games & 1 == 0 and games < 1001 goto start\n }\n}\n")
        self.assertEqual(self.figure(r"leaves (\d+) bytes behind", text, "nes"), 2)
        self.assertEqual(mame.boot(mame.NES, self.folder / "program.nes", 60).printed, b"done")
        self.assertEqual(self.figure(r"leaves (\d+) bytes behind", text.replace("goto start", "start()"), "nes", "-O0"), 4)
        unconditional = text.replace("if games & 1 == 0 and games < 1001 goto start", "start()").replace("if games == 1001 ", "")
        for level in LEVELS:
            self.succeeds(self.build(unconditional, "c64", level))

    def test_a_guard_leaves_room_for_the_handlers(self):
        text = ("main {\n ubyte @shared depth\n sub start() {\n sys.set_irq(&handler)\n down()\n }\n"
                " sub down() {\n depth++\n repeat 40 { depth ^= 1 }\n if depth != 0 down()\n depth--\n }\n"
                " sub handler() { g0() }\n%s}\n" % chain(20, "g"))
        run = run_interrupted(self.write(text), BOARD, "-O2", irq_gap=50)
        self.assertIn("nested too deeply, or too much was pushed", run.errors)
        self.assertGreater(run.interrupts, 100)

    def test_other_ways_to_grow_are_guarded(self):
        ways = {"mutual": "sub down() { n++\n if n != 0 other()\n n-- }\n sub other() { if n != 1000 down()\n n ^= 1 }",
                "pointer": "pointer[] table = [&down, &down]\n sub down() { n++\n void call(table[lsb(n) & 1])\n n-- }",
                "loop": "sub down() { while n < 300 {\n push(1)\n n++\n }\n while n != 0 {\n void pop()\n n--\n }\n }"}
        for name, subs in ways.items():
            source = self.write(f"main {{\n uword @shared n\n sub start() {{ down() }}\n {subs}\n}}\n")
            for level in LEVELS:
                with self.subTest(name=name, level=level):
                    run = poly8("run", source, "--target", "nes", level, "--no-checks")
                    self.assertIn("nested too deeply, or too much was pushed", run.errors)

    def test_a_68000_may_recurse_on_a_stack_of_its_own(self):
        switched = ("sub start() {\n %asm {{\n move.l sp,p8b_main.p8v_old\n lea $8000,sp\n }}\n txt.print_l(sum(count))\n"
                    " %asm {{\n move.l p8b_main.p8v_old,sp\n }}\n }\n long @shared old")
        source = self.write((SUM % 100).replace("sub start() { txt.print_l(sum(count)) }", switched))
        self.assertEqual(self.succeeds(poly8("run", source, "--target", "qemu68k")).output, str(sum_of(100)))

    def test_a_task_that_outgrows_its_store_stops(self):
        source = self.write("%import coroutines\nmain {\n uword @shared n\n sub start() {\n void coroutines.add(&down, 0)\n"
                            " coroutines.run(0)\n }\n sub down() {\n void coroutines.yield()\n n++\n if n != 5000 down()\n n--\n }\n}\n")
        for target in ("nes", "qemu68k"):
            self.assertRegex(poly8("run", source, "--target", target).errors, r"stack overflow(.|\n)*main\.down")

    def test_a_rom_shows_that_it_has_stopped(self):
        for target, machine, suffix, count in (("nes", mame.NES, "nes", 50), ("megadrive", mame.MEGA_DRIVE, "bin", 9000)):
            with self.subTest(target):
                self.succeeds(self.build(SUM % count, target))
                booted = mame.boot(machine, self.folder / f"program.{suffix}", 60)
                red, green, blue = booted.pixel(100, 100).to_bytes(3, "big")
                self.assertEqual(booted.printed, b"")
                self.assertGreater(red, 1.5 * max(green, blue))
        self.succeeds(self.build(SUM % 50, "c64", "--format", "crt"))
        booted = mame.boot(mame.C64, self.folder / "program.crt", 400, until="#printed >= 15")
        self.assertEqual(mame.from_petscii(booted.printed)[-14:].lower(), "stack overflow")
