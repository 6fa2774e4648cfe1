"""Runs ELF files in real QEMU, and holds poly8's 68000 simulator against it."""
import random
import re
from pathlib import Path

from harness import ProgramTest, Run, call, execute, in_parallel, poly8
from harness.cases import output_file, plain_programs

QEMU = ("qemu-system-m68k -M virt -cpu m68000 -m 16M -nodefaults -nic none -display none -serial stdio -no-reboot "
        "-kernel").split()
SIZED = [f"{name} d1,d0" for name in "add addx sub subx cmp and or eor move asl asr lsl lsr rol ror roxl roxr".split()]
SIZED += [f"{name} d0" for name in "neg negx not clr tst".split()] + ["addq #3,d0", "subq #8,d0", "asl #3,d0"]
OTHERS = ["mulu d1,d0", "muls d1,d0", "swap d0", "ext.w d0", "ext.l d0", "exg d0,d1", "tas d0",
          *(f"{name} d1,d0" for name in "bchg bclr bset btst".split()),
          *(f"s{name} d0" for name in "t f hi ls cc cs ne eq vc vs pl mi ge lt gt le".split()),
          *(f"move.l d0,a0\n {name} d1,a0\n move.l a0,d0" for name in "adda.w suba.l movea.w".split()),
          "move.l d0,a0\n cmpa.w d1,a0", "dbcs d0,*+6\n moveq #1,d0",
          "movem.w d0-d1,-(sp)\n movem.w (sp)+,d1/a0\n add.l a0,d0\n add.l d1,d0",
          "movem.l d0-d1,-(sp)\n movep.l 1(sp),d0\n movep.w d1,2(sp)\n add.l (sp)+,d0\n addq.l #4,sp",
          "link a0,#-4\n move.l d1,-4(a0)\n moveq #2,d1\n move.b -4(a0,d1.w),d0\n unlk a0",
          # After these two the manual leaves some flags undefined.
          *(f"or.w #1,d1\n asr.l #8,d0\n {name} d1,d0\n move.w #0,ccr" for name in ("divu", "divs"))]


def in_asm(text: str) -> str:
    return "main {\n sub start() {\n  %asm {{\n " + text + "\n }}\n }\n}\n"


class Board(ProgramTest):
    def in_qemu(self, source: Path, level: str = "-O2", stdin: str = "") -> Run:
        out = self.folder / source.parent.name
        self.succeeds(poly8("build", source, "--target", "qemu68k", "--out", out, level))
        return self.succeeds(call(*QEMU, out / f"{source.stem}.elf", stdin=stdin))

    def test_the_cases_run_in_qemu(self) -> None:
        cases = plain_programs("cases", "bench", targets=("qemu68k",))
        self.assertGreater(len(cases), 100)
        for case, run in zip(cases, in_parallel(self.in_qemu, cases)):
            with self.subTest(case.stem):
                self.assertEqual(run.output.rstrip("\n"), output_file(case).read_text().rstrip("\n"))

    def test_the_simulator_gives_qemus_results_and_flags(self) -> None:
        chance = random.Random(68000)
        edges = [0, 1, 7, 8, 16, 31, 32, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 0x7fffffff, -0x80000000, -1]
        values = ", ".join(map(str, edges + [chance.randrange(-2**31, 2**31) for _ in range(8)]))
        tried = [text.replace(" ", f".{size} ", 1) for text in SIZED for size in "bwl"] + OTHERS
        subs = "".join(f"""
            asmsub try{at}(long left @D0, long right @D1, ubyte flags @D2) -> long @D0, uword @D2 {{
                %asm {{{{
                    move.w d2,ccr
                    {text}
                    move.w sr,d2
                    rts
                }}}}
            }}""" for at, text in enumerate(tried))
        calls = "".join(f"""
            for left in values
                for right in values
                    for flags in [0, $15, $0a, $1f] {{
                        result, status = try{at}(left, right, flags)
                        sum = sum * 31 + result + (sum >> 20) + (status & 31) * $0101
                    }}
            report()""" for at in range(len(tried)))
        source = self.write(f"""%import textio
            main {{
                long[] values = [{values}]
                long sum
                sub start() {{
                    long left, right, result
                    ubyte flags
                    uword status
                    {calls}
                }}
                sub report() {{
                    txt.print_l(sum)
                    txt.nl()
                    sum = 0
                }}
                {subs}
            }}""")
        simulated = self.succeeds(execute(source, "qemu68k", "-Os", "--no-checks")).output.split()
        self.assertEqual(dict(zip(tried, simulated, strict=True)), dict(zip(tried, self.in_qemu(source, "-Os").output.split())))

    def test_the_simulator_counts_the_manuals_cycles(self) -> None:
        def cycles(text: str) -> int:
            run = self.succeeds(execute(self.write(in_asm(text)), "qemu68k", "-O2", "--cycles"))
            return int(re.search(r"(\d+) cycles", run.errors)[1])

        base = cycles("nop") - 4
        for text, expected in {"moveq #3,d1\n lsl.l d1,d0": 4 + 8 + 2 * 3, "moveq #7,d1\n mulu d1,d0": 4 + 38 + 2 * 3,
                               "moveq #2,d0\n dbra d0,*": 4 + 10 + 10 + 14, "moveq #0,d0\n bne.s *\n bne.w *": 4 + 8 + 12,
                               "move.l $2000.w,-(sp)\n move.l (sp)+,$20000": 24 + 28, "divu #3,d0": 144,
                               "movem.l d0-d2,-(sp)\n movem.l (sp)+,d0-d2": 32 + 36}.items():
            with self.subTest(text):
                self.assertEqual(cycles(text) - base, expected)

    def test_the_simulator_stops_at_what_a_68000_refuses(self) -> None:
        for text, message in {"lea 1,a0\n tst.w (a0)": "address error", "dc.w $49c0": "illegal instruction",
                              "moveq #0,d0\n divu d0,d0": "division by zero", "tst.b $2000000": "bus error",
                              "jmp $300000": "no code", "bsr *": "stack overflow"}.items():
            with self.subTest(text):
                run = execute(self.write(in_asm(text)), "qemu68k")
                self.assertEqual(run.status, 70)
                self.assertIn(message, run.errors)

    def test_an_instruction_of_all_zeros_is_not_taken_for_cleared_memory(self) -> None:
        zeros = " ori.b #0,d0\n" * 4
        source = self.write(in_asm(f"bsr.s helper\n{zeros} bra.s done\nhelper:\n{zeros} rts\ndone:"))
        self.succeeds(execute(source, "qemu68k"))
        run = execute(self.write(in_asm("jmp blank\nblank:\n dc.l 0,0,0,0")), "qemu68k")
        self.assertIn("no code", run.errors)

    def test_input_time_and_the_exit_status(self) -> None:
        source = self.write("""%import textio
            main {
                str line = "?" * 81
                sub start() {
                    txt.print_ub(txt.input_chars(line))
                    txt.print(line)
                    long before = peekl(qemu.GF_RTC_BASE)
                    sys.wait(3)
                    txt.print_bool(peekl(qemu.GF_RTC_BASE) - before >= 50000000)
                    sys.exit(9)
                }
            }""")
        self.assertEqual(self.in_qemu(source, stdin="hello\n").output, "5hellotrue")
        run = execute(source, "qemu68k", stdin="hello\n")
        self.assertEqual((run.status, run.output), (9, "5hellotrue"))

    def test_assembly_finds_keypressed_in_the_zero_flag(self) -> None:
        source = self.write("""%import textio
            main {
                asmsub waiting() -> bool @D0 {
                    %asm {{
                        jsr qemu.keypressed
                        seq d0
                        and.b #1,d0
                        rts
                    }}
                }
                sub start() {
                    while not qemu.keypressed() {
                    }
                    txt.print_bool(waiting())
                    txt.chrout(qemu.chrin())
                    txt.print_bool(waiting())
                }
            }""")
        self.assertEqual(self.in_qemu(source, stdin="x").output, "truexfalse")

    def test_boot_information_follows_the_program(self) -> None:
        output = self.in_qemu(self.write("main {\n sub start() {\n  qemu.bootinfo_dump()\n }\n}\n")).output
        self.assertIn("0001: 0000 000e\n", output)
        self.assertIn("8003: ff00 8000", output)
