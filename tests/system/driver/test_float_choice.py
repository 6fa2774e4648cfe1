"""Whose floats a program gets, the BASIC ROM's or the library's own, and what that does to its size."""
import re

from harness import ROOT, ProgramTest, poly8

PROGRAM = """%import floats
{directives}
main {{
    float @shared level = 1.5
    {members}
    sub start() {{
        {statements}
        level = level * level
    }}
}}
"""

SWIRL = """%import textio
%import floats
%zeropage basicsafe
main {
    sub start() {
        float angle = 0.0
        repeat 60 {
            txt.setchr(20.0 + 12.0 * floats.sin(angle) as ubyte, 15.0 + 12.0 * floats.cos(angle) as ubyte, 81)
            angle += 0.1
        }
    }
}
"""
PROG8_SWIRL_BYTES = 460  # of its build for the X16

HANDLER = "sub tick() -> bool {\n level += 1\n return true\n }"

# The target, the parts of the program, and words of the error.
OBSTACLES = [
    ("c128", {}, "has none"),
    ("nes", {}, "has none"),
    ("cx16", {"directives": "%zeropage kernalsafe"}, "%zeropage"),
    ("pet32", {"directives": "%zeropage full"}, "%zeropage"),
    ("cx16", {"members": "&ubyte mine = $c4", "statements": "mine++"}, "zero page"),
    ("cx16", {"statements": "cx16.rombank(0)"}, "ROM bank"),
    ("cx16", {"statements": "@(1) = 0"}, "ROM bank"),
    ("cx16", {"statements": "%asm {{\n stz $01\n }}"}, "ROM bank"),
    ("cx16", {"members": HANDLER, "statements": "sys.set_irq(&tick)"}, "interrupt"),
    ("c64", {"members": HANDLER, "statements": "sys.set_irq(&tick)"}, "interrupt"),
    ("c64", {"statements": "c64.banks(%110)"}, "switches the ROMs"),
    ("c64", {"statements": "sys.memset($b000, 100, 0)"}, "under BASIC"),
    ("c64", {"statements": "cx16.r0 = sys.progend()"}, "under BASIC"),
    ("c64", {"directives": "%memtop $c000"}, "under BASIC"),
    ("c64", {"statements": 'cx16.r0 = memory("large", 45000, 0)'}, "BASIC"),
]


class FloatChoice(ProgramTest):
    def program(self, directives="", members="", statements=""):
        return self.write(PROGRAM.format(directives=directives, members=members, statements=statements))

    def uses_rom(self, *arguments):
        self.succeeds(poly8(*arguments, "--out", self.folder))
        listing = (self.folder / "program.asm").read_text()
        self.assertNotEqual("prog8_rom_math" in listing, "multiply_operands" in listing)
        return "prog8_rom_math" in listing

    def test_each_command_line_has_its_default_and_the_option_overrides_it(self):
        source = self.program()
        for target in ("c64", "cx16", "pet32"):
            with self.subTest(target=target):
                self.assertTrue(self.uses_rom("-target", target, source))
                self.assertFalse(self.uses_rom("-target", target, "-floats", "own", source))
                self.assertFalse(self.uses_rom("build", "--target", target, source))
                self.assertTrue(self.uses_rom("build", "--target", target, "--floats", "rom", source))

    def test_an_obstacle_means_own_floats_or_an_error_if_the_rom_is_demanded(self):
        for target, parts, words in OBSTACLES:
            with self.subTest(target=target, parts=parts):
                source = self.program(**parts)
                self.assertFalse(self.uses_rom("-target", target, source))
                refused = poly8("-target", target, "-floats", "rom", "-out", self.folder, source)
                self.assertEqual(refused.status, 1)
                self.assertIn(words, refused.errors)

    def test_what_does_not_endanger_the_rom_is_no_obstacle(self):
        counter = "ubyte @shared ticks\n sub tick() -> bool {\n ticks++\n return true\n }"
        source = self.program("%zeropage floatsafe", counter, "sys.set_irq(&tick)\n cx16.rombank(4)\n cx16.rambank(2)\n"
                              "%asm {{\n lda $01\n pha\n stz $01\n jsr $ff99\n pla\n sta $01\n }}")
        self.assertTrue(self.uses_rom("-target", "cx16", source))

    def test_printing_needs_no_textio(self):
        source = self.program(statements="floats.print(level)")
        self.assertTrue(self.uses_rom("-target", "c64", source))
        self.assertFalse(self.uses_rom("build", "--target", "c64", source))

    def test_a_library_takes_the_rom_only_if_it_is_told_to_or_must(self):
        roomy = self.program("%output library\n%address $a000\n%memtop $c000")
        self.assertFalse(self.uses_rom("-target", "cx16", roomy))
        self.assertTrue(self.uses_rom("-target", "cx16", "-floats", "rom", roomy))

        tight = self.program("%output library\n%address $a000\n%memtop $a080")
        self.assertTrue(self.uses_rom("-target", "cx16", tight))
        self.assertIn("which its caller must select", poly8("-target", "cx16", "-out", self.folder, tight).errors)
        self.assertIn("too large", poly8("build", "--target", "cx16", "--out", self.folder, tight).errors)

    def test_a_library_s_entries_save_the_rom_s_variables_from_each_other(self):
        # The X16's linker map has them at $a9-$d3 and from $03ca, and FOUT writes at $0100.
        source = self.program("%output library\n%address $a000\n%memtop $c000",
                              "%jmptable (main.up, main.down)\n sub up() { level += 1.5 }\n sub down() { level -= 1.5 }")
        self.assertTrue(self.uses_rom("-target", "cx16", "-floats", "rom", source))
        listing = (self.folder / "program.asm").read_text()

        def column(name):
            rows = re.search(rf"by_table_{name}:\n((?:\s+\.byte .*\n)+)", listing)[1]
            return [int(byte.replace("$", "0x"), 0) if byte[0] not in "<>" else None for byte in rows.split()[1::2]]

        saved = set(zip(column("high"), column("low"), column("size")))
        self.assertLessEqual({(0, 0xa9, 43), (3, 0xca, 4), (1, 0, 16)}, saved)

    def test_a_cartridge_has_its_own(self):
        self.assertFalse(self.uses_rom("-target", "c64", "-format", "crt", self.program()))

    def test_a_custom_machine_has_the_roms_only_if_it_says_so(self):
        description = (ROOT / "stdlib/machines/c64.properties").read_text()
        saying = self.write(description, "saying.properties")
        silent = self.write(description.replace("rom_floats = commodore", ""), "silent.properties")
        self.assertTrue(self.uses_rom("-target", saying, self.program()))
        self.assertFalse(self.uses_rom("-target", silent, self.program()))

    def test_the_simulator_refuses_the_rom(self):
        refused = poly8("run", "--target", "c64", "--floats", "rom", self.program())
        self.assertEqual(refused.status, 1)
        self.assertIn("simulates no BASIC ROM", refused.errors)

    def test_a_small_program_is_smaller_than_prog8s(self):
        self.succeeds(poly8("-target", "cx16", "-out", self.folder, self.write(SWIRL)))
        self.assertLess((self.folder / "program.prg").stat().st_size, PROG8_SWIRL_BYTES)
