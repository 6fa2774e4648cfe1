"""The simulators fire interrupts when run_batch asks, the same ones for the same seed."""
from harness import ProgramTest
from harness.interrupted import BOARD, run_interrupted

# `high` notes whether it has interrupted `low`.
PROGRAM = """%import textio
main {{
    uword lows
    uword highs
    bool in_low
    bool nested
    sub low() -> bool {{
        in_low = true
        repeat 20  cx16.r5++
        lows++
        in_low = false
        return lows & 1 == 0
    }}
    sub high() {{
        highs++
        if in_low  nested = true
    }}
    {entries}
    sub start() {{
        {install}
        uword @shared total = 0
        for uword n in 1 to 2000  total += n
        {remove}
        txt.print_uw(total)
        txt.spc()
        txt.print_bool(lows > 20)
        txt.spc()
        txt.print_bool(highs > 20)
        txt.spc()
        txt.print_bool(nested)
    }}
}}
"""
ENTRY_68000 = """asmsub {0}_entry() {{
        %asm {{{{
            movem.l d0-d7/a0-a6,-(sp)
            jsr  p8b_main.p8s_{0}
            movem.l (sp)+,d0-d7/a0-a6
            rte
        }}}}
    }}
"""
TOTAL = sum(range(2001)) % 65536


class InterruptSource(ProgramTest):
    def interrupts(self, target, install, expected, entries="", remove="sys.restore_irq()"):
        source = self.write(PROGRAM.format(install=install, entries=entries, remove=remove))
        runs = [run_interrupted(source, target, irq_gap=500, nmi_gap=700, seed=seed) for seed in (1, 1, 2)]
        for run in runs:
            self.assertEqual((run.status, run.output), (0, f"{TOTAL} {expected}"), run.errors)
        self.assertEqual(runs[0], runs[1])
        self.assertNotEqual(runs[0].cycles, runs[2].cycles)
        self.assertGreater(runs[0].interrupts, 20)

    def test_board(self):
        self.interrupts(BOARD, "sys.set_irq(&low)\nsys.set_nmi(&high)", "true true true")

    def test_through_the_kernal(self):
        for target in ("c64", "c64-cartridge"):
            self.interrupts(target, "sys.set_irq(&low)", "true false false")

    def test_nes(self):
        self.interrupts("nes", "sys.set_irq(&high)", "false true false")

    def test_68000(self):
        self.interrupts("qemu68k", "pokel($70, &low_entry)\npokel($78, &high_entry)\nsys.clear_irqd()", "true true true",
                        ENTRY_68000.format("low") + ENTRY_68000.format("high"), "sys.set_irqd()")

    def test_mega_drive(self):
        self.interrupts("megadrive", "sys.set_rasterirq(&low, 8)\nsys.set_irq(&high)", "true true true")

    def test_none_without_a_gap(self):
        source = self.write(PROGRAM.format(install="sys.set_irq(&low)\nsys.set_nmi(&high)", entries="", remove=""))
        run = run_interrupted(source, BOARD)
        self.assertEqual((run.output, run.interrupts), (f"{TOTAL} false false false", 0))
