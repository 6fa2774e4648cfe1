"""What the consoles' libraries ask of the chips, and what then shows, judged in MAME."""
from pathlib import Path

from harness import mame
from harness.roms import CARTRIDGE, NES, RomTest, glyph

MEGA_DRIVE = ("--target", "megadrive")
NES_BLANK_CYCLES = 2273     # on NTSC, from the NMI to the line before the picture

# Puts the cycles from each NMI to each write of MASK, in two bytes, and then the value.
TIME_MASK_WRITES = """
local function cycles() return math.floor(machine.time:as_double() * 1789773) end
local began
nmi = memory:install_read_tap(0xfffa, 0xfffa, "nmi", function() began = cycles() end)
mask = memory:install_write_tap(0x2001, 0x2001, "mask", function(_, data)
  if began then put(cycles() - began) put(cycles() - began >> 8) put(data) end
end)
"""


def program(body: str, modules: str = "", members: str = "") -> str:
    imports = "".join(f"%import {name}\n" for name in modules.split())
    return f"{imports}main {{\nsub start() {{\n{body}\n}}\n{members}\n}}\n"


def text_on(boot: mame.Boot, left: int, top: int, columns: int, rows: int) -> str:
    """The rows of poly8's font, joined. A cell's last pixel is always the background."""
    letters = {tuple(glyph(chr(code))): chr(code) for code in range(32, 127)}
    cells = [(left + 8 * column, top + 8 * row) for row in range(rows) for column in range(columns)]
    return "".join(letters.get(tuple(boot.shape(x, y, boot.pixel(x + 7, y + 7))), "?") for x, y in cells)


class Nes(RomTest):
    def test_mask_is_written_within_the_vertical_blank(self) -> None:
        image = self.build(program("""
            sys.set_irq(&music)
            repeat 2 {
                for index in 0 to 59  ppu.set_color(index * 2 & 31, $0f)
                for index in 0 to 59  ppu.set_cell_palette(index, 0, 1)
                ppu.fill($2100, 1, 200)
                ppu.display_off()
                ppu.display_on()
            }""", members="sub music() {\nrepeat 600  nes.JOY1 = 0\n}"), *NES)
        printed = mame.boot(mame.NES, image, 90, extra=TIME_MASK_WRITES).printed
        writes = [(int.from_bytes(printed[at:at + 2], "little"), printed[at + 2]) for at in range(0, len(printed), 3)]
        self.assertEqual([value for _, value in writes].count(0), 2)
        self.assertIn(max(cycles for cycles, _ in writes), range(1500, NES_BLANK_CYCLES))

    def test_a_screen_that_is_off_has_the_backdrop_color(self) -> None:
        for ending in ("ppu.set_color(1, $30)", "ppu.write($3f01, [$16], 1)", "ppu.fill($3f01, $16, 1)"):
            with self.subTest(ending):
                image = self.build(program(f"ppu.display_off()\nppu.set_color(2, $16)\n{ending}"), *NES)
                self.assertEqual(set(self.run_to_end(image).pixels), {0})

    def test_stop_reloads_the_triangle_s_counter_with_zero(self) -> None:
        """The counter takes the value of $4008 only after a write to $400b."""
        image = self.build(program("tones.beep(tones.TRIANGLE, 40, 8)\nsys.wait(3)\ntones.stop(tones.TRIANGLE)", "tones"), *NES)
        writes = mame.boot(mame.NES, image, 30, extra="""
            sound = memory:install_write_tap(0x4008, 0x400b, "sound", function(at, data) put(at) put(data) end)""").printed
        period = round(1789773 / 32 / (440 * 2 ** ((40 - 69) / 12))) - 1
        self.assertEqual(list(writes[-4:]), [0x08, 0, 0x0b, period >> 8])

    def test_text_scrolls_with_either_mirroring(self) -> None:
        body = 'for line in 1 to 100 {\ntxt.nl()\ntxt.print("line ")\ntxt.print_ub(line)\n}'
        for option in ("", "%option horizontal_mirroring\n"):
            with self.subTest(option):
                boot = self.run_to_end(self.build(option + program(body, "textio"), *NES))
                rows = ["", *(f"line {line}" for line in range(73, 101)), ""]
                self.assertEqual(text_on(boot, 0, 0, 9, 30), "".join(row.ljust(9) for row in rows))

    def test_scrolling_wraps_around(self) -> None:
        boot = self.run_to_end(self.build(program('txt.print("here")\nppu.scroll(1024, 48000 - 16)', "textio"), *NES))
        self.assertEqual(text_on(boot, 0, 24, 4, 1), "here")


class FailedChecks(RomTest):
    """The message can be read, whatever the program did to the picture."""

    def build_failing(self, body: str, *flags: str) -> Path:
        members = "ubyte[4] table\nubyte @shared beyond = 9\nsub fail() {\ntable[beyond] = 1\n}"
        return self.build(program(body, members=members), *flags, "--checks")

    def test_nes(self) -> None:
        for body in ("ppu.scroll(256, 100)\nppu.set_color(1, $0f)\nfail()", "ppu.display_off()\nfail()",
                     "ppu.control |= ppu.BACKGROUND_FROM_SECOND_TABLE\nppu.fill($23c0, $ff, 64)\nppu.set_color(13, $0f)\nfail()",
                     "sys.set_irq(&fail)\nrepeat  ppu.set_tile(3, 3, 1)"):
            with self.subTest(body):
                boot = mame.boot(mame.NES, self.build_failing(body, *NES), 60)
                self.assertIn("index 9 is out of bounds", text_on(boot, 0, 8, 32, 8))

    def test_mega_drive(self) -> None:
        for body in ("vdp.scroll(vdp.PLANE_A, 200, 50)\nvdp.set_color(1, 0)\nfail()", "vdp.display_off()\nfail()",
                     "sys.set_irq(&fail)\nrepeat  vdp.set_tile(3, 3, 1)"):
            with self.subTest(body):
                boot = mame.boot(mame.MEGA_DRIVE, self.build_failing(body, *MEGA_DRIVE), 60)
                self.assertIn("index 9 is out of bounds", text_on(boot, 0, 0, 40, 8))

    def test_c64(self) -> None:
        hiding = "c64.SCROLY = $2b\nc64.VMCSB = $88\nc64.CIA2PRA &= $fc\ncbm.COLOR = 0\n"
        hidden, plain = (mame.boot(mame.C64, self.build_failing(body + "fail()", *CARTRIDGE), 90)
                         for body in (hiding, "\n" * hiding.count("\n")))
        self.assertIn("index 9 is out of bounds", mame.from_petscii(plain.printed))
        self.assertEqual(len(set(plain.pixels)), 3)     # the border, the background and the text
        self.assertTrue(hidden.pixels == plain.pixels)
