"""The simulators stop what the machine would not do with its memory, and carry out what it would."""
from pathlib import Path

from harness import ProgramTest, Run, poly8

CARTRIDGE = "c64-cartridge"
BOARD = "cpu = 6502\nrom = $8000-$ffff\nram = $0000-$0fff\nio_regions = $9000-$90ff\nconsole_port = $9000\n"
BOARD_68000 = ("cpu = 68000\noutput_type = elf\nlauncher = none\nload_address = $10000\nmemtop = $40000\n"
               "virtual_registers = $400\nram_regions = $0-$3ffff\nram_mirrors = $40000-$7ffff\n"
               "system_rom = $100000-$10ffff\nio_regions = $ff000000-$ffffffff\nlibrary_folders = qemu68k, m68k, common\n")


class SimulatedMemory(ProgramTest):
    def run_at(self, target: str | Path, address: str, statements: str, more: str = "") -> Run:
        """The statements stand on line 6, and `at` is an address that the compiler does not know."""
        source = self.write(f"%import textio\n%zeropage basicsafe\nmain {{\n pointer @shared at = {address}\n sub start() {{\n"
                            f"{statements}\n }}\n}}\n{more}")
        return poly8("run", source, "--target", target)

    def assert_stops(self, run: Run, message: str, line: int = 6) -> None:
        self.assertEqual(run.status, 70, run.errors)
        self.assertRegex(run.errors, rf"program\.p8:{line}:\d+: error: {message}")

    def assert_gives(self, run: Run, output: str) -> None:
        self.assertEqual(self.succeeds(run).output, output)

    def test_a_store_to_rom_stops(self):
        table = "data {\ntable:\n %asm {{\n .byte 1,2,3\n }}\n}\n"
        for target in ("nes", CARTRIDGE, self.write(BOARD, "board.properties")):
            with self.subTest(target):
                self.assert_stops(self.run_at(target, "&data.table", "@(at)++", table), r"store to \$\w+, which is ROM")
        for target, address in (("pet32", "$f000"), ("cx16", "$c000"), (self.write(BOARD_68000, "big.properties"), "$100000")):
            with self.subTest(target):
                self.assert_stops(self.run_at(target, address, "@(at) = 1"), rf"store to \{address}, which is ROM")

    def test_missing_memory_stops(self):
        for target, address in (("nes", "$6000"), ("pet32", "$9000"), (self.write(BOARD, "board.properties"), "$1000"),
                                (self.write(BOARD_68000, "big.properties"), "$80000")):
            with self.subTest(target):
                self.assert_stops(self.run_at(target, address, "@(at) = 1"), rf"store to \{address}, where .* no memory")
                self.assert_stops(self.run_at(target, address, "at += @(at)"), rf"read of \{address}, where .* no memory")

    def test_mirrors_are_the_same_memory(self):
        self.assert_gives(self.run_at("nes", "$07f0", "@(at + $800) = 9\n txt.print_ub(@(at) + @(at + $1800))"), "18")
        self.assert_gives(self.run_at("nes", "$07f0", "pokew(at, $07a9)\n @(at + 2) = $60\n txt.print_ub(lsb(call(at + $800)))"), "7")
        self.assert_gives(self.run_at("nes", "$8000", "txt.print_bool(peekw(at) == peekw(at + $4000))"), "true")
        board = self.write(BOARD_68000, "big.properties")
        self.assert_gives(self.run_at(board, "$30000", "@(at + $40000) = 9\n txt.print_ub(@(at))"), "9")

    def test_a_device_inside_a_rom_takes_stores(self):
        self.assert_gives(self.run_at(self.write(BOARD, "board.properties"), "$9000", "@(at + 5) = 1\n @(at) = 'k'"), "k")

    def test_a_store_under_a_c64_rom_reaches_the_ram(self):
        read_back = "@(1) = $37\n @(at) = 42\n sys.set_irqd()\n @(1) = %s\n ubyte found = @(at)\n @(1) = $37\n txt.print_ub(found)"
        self.assert_gives(self.run_at("c64", "$b000", read_back % "$36"), "42")
        self.assert_gives(self.run_at("c64", "$f000", read_back % "$35"), "42")
        self.assert_gives(self.run_at(CARTRIDGE, "$b000", "@(at) = 42\n txt.print_ub(@(at - $1001))"), "255")

    def test_the_devices_and_the_ram_under_them_are_apart(self):
        self.assert_gives(self.run_at("c64", "$d020", "sys.set_irqd()\n @(at) = 1\n @(1) = $34\n @(at) = 20\n @(1) = $36\n"
                                      "ubyte sum = @(at) & 15\n @(1) = $34\n sum += @(at)\n @(1) = $36\n txt.print_ub(sum)"), "21")

    def test_reading_or_running_what_a_rom_hides_stops(self):
        self.assert_stops(self.run_at("c64", "$b000", "@(at) = 1\n @(1) = $37\n at += @(at)"),
                          r"read of \$b000: .* under BASIC's ROM, which \$01 = \$37", 8)
        self.assert_stops(self.run_at("c64", "$f000", "@(at) = 1\n at += @(at)"), r"read of \$f000: .* the KERNAL's ROM", 7)
        far = "far $a800 {\n sub work() { main.at++ }\n}\n%option no_sysinit\n"
        self.assert_gives(self.run_at("c64", "&far.work", "@(1) = $36\n void call(at)\n txt.chrout('k')", far), "k")
        self.assert_stops(self.run_at("c64", "&far.work", "@(1) = $37\n void call(at)", far), r"the code at \$a8\w\w cannot run", 11)
        run = self.run_at("c64", "0", "sys.set_irqd()\n @(1) = $35\n cbm.CHROUT('k')")
        self.assert_stops(run, r"jump to \$ffd2, which is no code while \$01 has the KERNAL banked out", 8)

    def test_a_rom_may_be_copied_to_the_ram_under_it(self):
        self.assert_gives(self.run_at("c64", "$f000", "repeat 2 { sys.memcopy(at, at, 300) }\n txt.chrout('k')"), "k")

    def test_jiffies_come_sixty_times_a_second(self):
        def cycles(jiffies: int) -> int:
            source = self.write(f"main {{\n sub start() {{ sys.wait({jiffies}) }}\n}}\n")
            return int(self.succeeds(poly8("run", source, "--target", "c64", "--cycles")).errors.split()[-2])

        self.assertAlmostEqual(cycles(70) - cycles(10), 985248, delta=200)  # a PAL machine's clock

    def test_reading_the_ppu_status_clears_the_blank(self):
        self.assert_gives(self.run_at("nes", "$3ffa", "ppu.CTRL = 0\n while ppu.STATUS < 128 { }\n ubyte second = ppu.STATUS\n"
                                      "while @(at) < 128 { }\n ubyte mirrored = ppu.STATUS\n ppu.CTRL = $80\n txt.print_ub(second | mirrored)"), "0")

    def test_a_sprite_dma_takes_its_cycles(self):
        def cycles(register: str) -> int:
            source = self.write(f"main {{\n sub start() {{\n ppu.CTRL = 0\n repeat 10 {{ @({register}) = 2 }}\n }}\n}}\n")
            return int(self.succeeds(poly8("run", source, "--target", "nes", "--cycles")).errors.split()[-2])

        self.assertIn(cycles("$4014") - cycles("$4011"), range(5130, 5141))
