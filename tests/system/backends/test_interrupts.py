"""Runs each program of tests/interrupts while interrupts fire at varying cycles. The programs check themselves."""
import re

from harness import LEVELS, ROOT, ProgramTest, in_parallel, poly8
from harness.interrupted import BOARD, run_interrupted

PROGRAMS = ROOT / "tests" / "interrupts"

LIBRARY = """%output library
%address $c000
%import conv
main {
    %jmptable (music.play, music.effect)
    sub start() { }
}
music {
    &uword played = $0334
    &uword heard = $0336
    sub mix(uword value @R0, ubyte factor @R1) -> uword {
        repeat 4  value = conv.str2uword(conv.str_uw(value * factor % 1000))
        return value
    }
    sub play() { played = mix(played, 3) }
    sub effect() { heard = mix(heard, 7) }
}
"""
HOST = """%import textio
%zeropage dontuse
main {
    &uword played = $0334
    &uword heard = $0336
    extsub $c000 = initialize()
    extsub $c003 = play() clobbers(A,X,Y)
    extsub $c006 = effect() clobbers(A,X,Y)
    uword wrong
    sub handler() -> bool {
        played = 11
        play()
        if played != 891  wrong++
        return false
    }
    sub start() {
        sys.memcopy(&image, $c000, &image_end - &image)
        initialize()
        sys.set_irq(&handler)
        repeat 10 {
            heard = 13
            effect()
            if heard != 213  wrong++
        }
        sys.restore_irq()
        txt.print_uw(wrong)
    }
image:
    %asmbinary "library.bin", 2
image_end:
}
"""

CLOCK = """%output library
%address $c000
main {
    %jmptable (main.flip, main.now)
    uword beat = $00ff
    sub start() { }
    sub flip() {
        BEFORE
        beat ^= $ffff
    }
    sub now() -> uword { return beat }
}
"""
CLOCK_HOST = """%import textio
%zeropage dontuse
main {
    extsub $c000 = initialize()
    extsub $c003 = flip() clobbers(A,X,Y)
    extsub $c006 = now() clobbers(X) -> uword @AY
    sub handler() -> bool {
        flip()
        return false
    }
    sub start() {
        uword torn
        sys.memcopy(&image, $c000, &image_end - &image)
        initialize()
        sys.set_irq(&handler)
        repeat 1000 {
            uword seen = now()
            if seen != $00ff and seen != $ff00  torn++
        }
        sys.restore_irq()
        txt.print_uw(torn)
    }
image:
    %asmbinary "library.bin", 2
image_end:
}
"""

# The main program does not call `install`, or all that is in it would be shared for that reason.
AT_A_LABEL = """main {
    uword ticks
    ubyte[4] steps
    sub install() {
        sys.set_irq(&entry)
        sys.clear_irqd()
        return
entry:
        ticks = ticks * 3 + 1
        LAST
    }
    sub start() {
        sys.set_irq(&main.install.entry)
        repeat { }
    }
}
"""


class Interrupts(ProgramTest):
    def test_programs(self):
        jobs = []
        for source in sorted(PROGRAMS.glob("*.p8")):
            targets = re.match(r"; targets: (.*)", source.read_text())
            jobs += [(source, target, level) for target in (targets[1].split() if targets else ()) for level in LEVELS]
        self.assertGreater(len(jobs), 50)

        def run(job):
            source, target, level = job
            return run_interrupted(source, BOARD if target == "board" else target, level, irq_gap=900, nmi_gap=3000)

        for (source, target, level), result in zip(jobs, in_parallel(run, jobs)):
            with self.subTest(program=source.stem, target=target, level=level):
                self.assertEqual((result.status, result.output), (0, "right, interrupted"), result.errors)

    def test_a_host_calls_a_library_from_its_interrupt(self):
        # 11 * 3**4 is 891, and 13 * 7**4 is 31213.
        library = self.write(LIBRARY, "library.p8")
        for level in LEVELS:
            self.assertEqual(poly8("build", library, "--target", "c64", level, "--out", self.folder).status, 0)
            result = run_interrupted(self.write(HOST), "c64", irq_gap=2000)
            self.assertEqual((result.status, result.output), (0, "0"), result.errors)
            self.assertGreater(result.interrupts, 20)

    def test_a_library_reads_a_word_whole_while_the_host_s_interrupt_changes_it(self):
        for before in ("", "%asm {{\n nop\n}}"):
            library = self.write(CLOCK.replace("BEFORE", before), "library.p8")
            for level in LEVELS:
                with self.subTest(before=before, level=level):
                    self.assertEqual(poly8("build", library, "--target", "c64", level, "--out", self.folder).status, 0)
                    result = run_interrupted(self.write(CLOCK_HOST), "c64", irq_gap=500)
                    self.assertEqual((result.status, result.output), (0, "0"), result.errors)
                    self.assertGreater(result.interrupts, 100)

    def test_only_a_handler_that_enables_interrupts_reads_its_own_word_whole(self):
        """The code in front of its label enables them, and so does a failed check, but neither counts."""
        for last, is_retried in (("", False), ("steps[lsb(ticks)]++", False), ("sys.clear_irqd()", True),
                                 ("install()", True)):
            source = self.write(AT_A_LABEL.replace("LAST", last))
            with self.subTest(last=last):
                run = poly8("build", source, "--target", "c64", "--checks", "--emit", "ir")
                self.assertEqual(run.status, 0, run.errors)
                self.assertEqual(bool(re.search(r"^variable main.ticks .*volatile", run.output, re.M)), is_retried)
                self.assertEqual("handler_runs" in run.output, is_retried)

    def test_a_handler_that_restarts_the_main_loop_does_not_make_that_a_handler(self):
        """Unless the loop can end, and so return to the interrupted code."""
        for loop, is_handler in (("repeat work()", False), ("while count != 9  work()", True)):
            source = self.write("main {\nubyte count\nsub work() { count++ }\n"
                                "sub restart() { goto main.start.again }\n"
                                f"sub start() {{\n cbm.NMINV = &restart\nagain:\n {loop}\n}}\n}}\n")
            run = self.succeeds(poly8("build", source, "--target", "c64", "--emit", "ir"))
            with self.subTest(loop=loop):
                self.assertEqual(bool(re.search(r"^function main.start\(.*handler", run.output, re.M)), is_handler)

    def test_many_handlers_share_one_guard(self):
        chain = "".join(f"sub h{n}() -> bool {{\n work({n})\n sys.set_irq(&h{(n + 1) % 200})\n return false\n}}\n"
                        for n in range(200))
        source = self.write("%import conv\nmain {\nuword @shared total\n"
                            "sub work(uword n) { total = conv.str2uword(conv.str_uw(n * total)) }\n"
                            + chain + "sub start() {\n sys.set_irq(&h0)\n work(3)\n}\n}\n")
        run = poly8("build", source, "--target", "c64", "--emit", "ir")
        self.assertEqual(len(re.findall(r"^asmsub \S+\.save\(", run.output, re.M)), 1, run.errors)

    def test_a_guard_begins_where_it_is_needed(self):
        run = poly8("build", PROGRAMS / "on_a_rare_path.p8", "--target", "nes", "--emit", "ir")
        handler = re.search(r"^function main.handler\(.*?^}", run.output, re.M | re.S)[0]
        first_block = handler.split("\nb1:")[0]
        self.assertNotIn("main.handler.save", first_block)
        self.assertEqual(handler.count("call main.handler.save"), 1)

    def test_a_program_without_handlers_has_no_guard(self):
        source = self.write("""%import sorting
%import conv
%import textio
main {
    uword[3] @nosplit values = [3, 1, 2]
    uword[] steps = [&show, &in_order]
    sub in_order() -> bool { return conv.str2uword(conv.str_uw(cx16.r0)) <= cx16.r1 }
    sub show() { txt.print(conv.str_uw(values[0])) }
    sub start() {
        sorting.shellsort_pointers(values, 3, &in_order)
        void call(steps[lsb(values[0]) & 1])
        %asm {{
            lda  #<p8s_show
            sta  _call+1
            lda  #>p8s_show
            sta  _call+2
_call       jsr  $ffff
            jmp  (p8b_main.cases)
        }}
    }
    sub last() {
        txt.print(conv.str_uw(7))
        %asm {{
            jmp  cbm.CHROUT
        }}
    }
    %asm {{
cases       .word p8s_last, p8s_show
    }}
}
""")
        run = poly8("build", source, "--target", "c64", "--emit", "ir", "--out", self.folder)
        self.assertEqual(run.status, 0, run.errors)
        self.assertNotRegex(run.output, r"\b(handler|overlaps)\b|\.save\b")
        self.assertIn("main.in_order", run.output)
