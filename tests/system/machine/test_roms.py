"""NES ROMs, C64 cartridges and ROMs for a board: their headers, the ROM model, and booting them in MAME.

With POLY8_ALL_CASES=1, every portable case that fits is booted, not only a sample.
"""
import os
import re
import struct
import zlib
from pathlib import Path

from harness import LEVELS, ROOT, TARGETS, in_parallel, mame, poly8
from harness.cases import plain_programs
from harness.mame import from_petscii
from harness.roms import CARTRIDGE, NES, RomTest, glyph

BOARD = ("--target", ROOT / "examples/breadboard/breadboard.properties")
SAMPLE = ("array_parameters", "reentrant_quicksort", "array_initialisers", "coroutines_are_live_together")
TAKES_A_LARGE_HEAP = "heap_after_the_program"   # which the compiler cannot see, and the NES does not have

COUNTING = """%import textio
main {
    ubyte[] written = [1, 2, 3]
    ubyte[] only_read = [40, 50, 60]
    str name = "rom"
    uword @shared counter = 700
    ubyte[200] room
    sub start() {
        ubyte index
        for index in 0 to 2 {
            written[index] += only_read[index] + room[index * 99]
            room[index] = 1
            txt.print_ub(written[index])
            txt.spc()
        }
        name[1] = 'a'
        counter++
        txt.print(name)
        txt.print_uw(counter)
    }
}
"""


def png(rows: list[list[int]], colors: int = 16) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 3, 0, 0, 0))
            + chunk(b"PLTE", bytes(range(3 * colors)))
            + chunk(b"IDAT", zlib.compress(b"".join(bytes([0, *row]) for row in rows))) + chunk(b"IEND", b""))


def with_data(size: int) -> str:
    return f"main {{ sub start() {{ cx16.r0 = &art.data }} }}\nart {{\ndata:\n %asm {{{{\n .fill {size}, 7\n }}}}\n}}\n"


class Model(RomTest):
    def test_only_data_that_is_written_is_copied_to_ram(self) -> None:
        for level in LEVELS:
            with self.subTest(level):
                image = self.build(COUNTING, *NES, level)
                self.assertLess(self.address(image, "main.written"), 0x800)
                self.assertLess(self.address(image, "main.name"), 0x800)
                if level == "-O0":
                    self.assertGreaterEqual(self.address(image, "main.only_read"), 0x8000)

    def test_it_runs_in_the_simulator_on_every_kind_of_rom(self) -> None:
        for flags in (NES, BOARD, ("--target", "c64-cartridge")):
            with self.subTest(flags):
                self.assertEqual(self.succeeds(poly8("run", self.write(COUNTING), *flags)).output, "41 52 63 ram701")

    def test_romable_selects_the_same_model(self) -> None:
        self.assert_prints("%option romable\n" + COUNTING, "41 52 63 ram701", ["c64"], LEVELS)
        self.build("%option romable\n" + COUNTING, "--target", "c64", "--listing")
        self.assertRegex((self.folder / "program.list").read_text(), r"data: \d+ bytes at .*, copied from")

    def test_data_of_any_extent_is_copied(self) -> None:
        for count in (1, 2, 6, 7, 9):
            with self.subTest(count):
                arrays = "".join(f" ubyte[250] @shared a{n} = 1 to 250\n" for n in range(count))
                sums = "".join(f"  for value in a{n}  sum += value\n" for n in range(count))
                text = (f"%import textio\nmain {{\n{arrays} sub start() {{\n  long sum\n  ubyte value\n{sums}"
                        "  txt.print_l(sum)\n }\n}\n")
                self.assertEqual(self.succeeds(poly8("run", self.write(text), *BOARD)).output, str(count * 125 * 251))

    def test_a_store_into_rom_is_an_error(self) -> None:
        for store in ("@($9000) = 1", "@(&art.data) = 1", "@(&art.data + cx16.r0L) = 1", "%asm {{ inc p8b_art.p8l_data,x }}",
                      "%asm {{ sta *+4\n lda #0 }}"):
            for flags in (NES, CARTRIDGE):
                with self.subTest(store=store, flags=flags):
                    run = self.attempt(with_data(4).replace("cx16.r0 = &art.data", f"\n{store}\n"), *flags)
                    self.assertEqual(run.status, 1)
                    self.assertRegex(run.errors, r"program\.p8:2:\d+: error: this stores to .*, which is in ROM")

    def test_each_build_says_how_full_the_memories_are(self) -> None:
        self.assertRegex(self.succeeds(self.attempt(COUNTING, *NES)).output,
                         r"ROM +\d+ of 32762 bytes \(\d+%\).*\n +RAM +\d+ of 1280 bytes.*\n +zero page +\d+ of 214 bytes")

    def test_overflow_says_by_how_much_and_what_is_largest(self) -> None:
        run = self.attempt(with_data(33000), *NES)
        self.assertRegex(run.errors, r"needs \d+ bytes of ROM, which has 32762 .* \d+ too many(.|\n)* 33000 bytes  art")
        arrays = "".join(f" ubyte[{250 + n}] @shared a{n}\n" for n in range(6))
        run = self.attempt(f"main {{\n{arrays} sub start() {{ }}\n}}\n", *NES)
        self.assertRegex(run.errors, r"bytes of RAM, which has 1280 .* too many(.|\n)* 255 bytes  main.a5")
        self.assertFalse((self.folder / "program.nes").exists())


class Headers(RomTest):
    def test_nes(self) -> None:
        for option, size, banks, mirroring in (("", 10, 1, 1), ("%option horizontal_mirroring\n", 17000, 2, 0)):
            path = self.build(option + with_data(size), *NES)
            image = path.read_bytes()
            self.assertEqual(image[:16], b"NES\x1a" + bytes([banks, 0, mirroring, 8, 0, 0, 0, 7, 2, 0, 0, 1]))
            self.assertEqual(len(image), 16 + banks * 0x4000)
            self.assertEqual(struct.unpack("<H", image[-6:-4])[0], self.address(path, "p8_sys_startup.nmi"))
            self.assertIn(f"P:{self.address(path, 'art.data') - 0x8000:04X}:art_data\n", path.with_suffix(".mlb").read_text())

    def test_cartridge(self) -> None:
        for size, rom, game in ((10, 0x2000, 1), (9000, 0x4000, 0)):
            image = self.build(with_data(size), *CARTRIDGE).read_bytes()
            self.assertEqual(struct.unpack_from(">16sIHHBB", image), (b"C64 CARTRIDGE   ", 64, 0x100, 0, 0, game))
            self.assertEqual(struct.unpack_from(">4sIHHHH", image, 64), (b"CHIP", 16 + rom, 0, 0, 0x8000, rom))
            bare = self.build(with_data(size), *CARTRIDGE[:3], "bin").read_bytes()
            self.assertEqual((len(bare), bare[4:9]), (rom, b"\xc3\xc2\xcd80"))
            self.assertEqual(bare, image[80:])

    def test_an_output_directive_cannot_make_it_something_else(self) -> None:
        for flags in (NES, CARTRIDGE, BOARD):
            with self.subTest(flags):
                plain = self.build(with_data(1), *flags).read_bytes()
                self.assertEqual(self.build("%output prg\n" + with_data(1), *flags).read_bytes(), plain)
                self.assertRegex(self.attempt("%output library\n" + with_data(1), *flags).errors,
                                 "program.p8:1:1: error: the target .* has no such output type")

    def test_a_board_needs_only_its_memory_map(self) -> None:
        board = self.write("cpu = 6502\nrom = $e000-$ffff\nram = $0000-$07ff\n", "tiny.properties")
        path = self.build(with_data(3), "--target", board)
        image = path.read_bytes()
        self.assertEqual(len(image), 0x2000)
        self.assertEqual(image[0x1000:-6], b"\xff" * (0x1000 - 6))
        self.assertEqual(struct.unpack("<3H", image[-6:]), tuple(
            self.address(path, name) for name in ("p8_sys_startup.nmi", "prog8_entrypoint", "p8_sys_startup.irq")))

    def test_a_faulty_board_is_refused(self) -> None:
        for keys, words in (("rom = $8000-$bfff\nram = 0-$7ff", "'vectors'"), ("rom = $8000-$ffff\nram = 0-$8fff", "overlap"),
                            ("rom = $8000-$ffff\nram = 0-$ff", "beyond the stack"), ("rom = $8000-$ffff", "'ram'")):
            run = self.attempt(with_data(3), "--target", self.write(f"cpu = 6502\n{keys}\n", "bad.properties"))
            self.assertEqual(run.status, 1)
            self.assertIn(words, run.errors)

    def test_the_breadboard_example_runs(self) -> None:
        run = poly8("run", ROOT / "examples/breadboard/lights.p8", *BOARD)
        self.assertEqual(self.succeeds(run).output, "Hello from a breadboard\nround 1\nround 2\nround 3\n")

    def test_a_board_runs_its_handlers_and_keeps_the_registers(self) -> None:
        text = """%import textio
main {
    sub handler() {
        txt.print("nmi ")
        %asm {{
            stz P8ZP_SCRATCH_W1
        }}
    }
    asmsub interrupt() -> ubyte @A, ubyte @X, ubyte @Y {
        %asm {{
            lda #>_back
            pha
            lda #<_back
            pha
            php
            lda #1
            sta P8ZP_SCRATCH_W1
            ldx #2
            ldy #3
            jmp ($fffa)
_back       clc
            adc P8ZP_SCRATCH_W1
            rts
        }}
    }
    sub start() {
        repeat 2 {
            ubyte a, x, y = interrupt()
            txt.print_ub(a * 100 + x * 10 + y)
            txt.spc()
            sys.set_nmi(&handler)
        }
    }
}
"""
        self.assertEqual(self.succeeds(poly8("run", self.write(text), *BOARD)).output, "223 nmi 223 ")


class Tiles(RomTest):
    TEXT = 'main { sub start() { cx16.r0L = @(&art.data + cx16.r0L) } }\nart {\ndata:\n %tiles "art.png"\n}\n'

    def test_each_format(self) -> None:
        def picture(color: int) -> bytes:
            return png([[1] + [0] * 14 + [color]] + [[0] * 16] * 6 + [[0] * 7 + [1, color] + [0] * 7])

        gap = bytes(6)
        for flags, color, expected in (
                (CARTRIDGE, 1, b"\x80" + gap + b"\x01" + b"\x01" + gap + b"\x80"),
                (NES, 2, b"\x80" + gap + b"\x01" + bytes(16) + b"\x01" + gap + b"\x80"),
                (("--target", "megadrive"), 15, b"\x10" + bytes(30) + b"\x01" + bytes(3) + b"\x0f" + bytes(24) + b"\xf0" + bytes(3))):
            with self.subTest(flags):
                self.write(picture(color), "art.png")
                self.assertIn(expected, self.build(self.TEXT, *flags).read_bytes())

    def test_a_picture_that_does_not_fit(self) -> None:
        wrong = [[0] * 16 for _ in range(8)]
        wrong[3][9] = 4
        for picture, words in ((png(wrong), "tile 1 has colour 4 at pixel (9, 3)"), (png([[0] * 9] * 8), "9 by 8"),
                               (png([[0] * 4096] * 4104), "more than 16777216 pixels"), (png(wrong)[:60], "no PNG"), (b"", "no PNG")):
            self.write(picture, "art.png")
            run = self.attempt(self.TEXT, *NES)
            self.assertEqual(run.status, 1)
            self.assertRegex(run.errors, r"program\.p8:4:\d+: error: .*" + re.escape(words))


class Boots(RomTest):
    def assert_shows(self, boot: mame.Boot, column: int, row: int, text: str) -> None:
        for at, character in enumerate(text):
            self.assertEqual(boot.shape(8 * (column + at), 8 * (row + 1), boot.pixel(255, 100)), glyph(character), character)

    def test_the_tutorial_shows_the_examples(self) -> None:
        tutorial = (ROOT / "docs/first-rom.md").read_text()
        for name in ("hello", "face"):
            self.assertIn((ROOT / f"examples/first_rom/{name}.p8").read_text(), tutorial)

    def test_nes_pad_moves_a_sprite_and_beeps(self) -> None:
        image = self.build(ROOT / "examples/first_rom/face.p8", *NES)
        presses = [mame.Press("P1 Right", 30, 40), mame.Press("P1 Up", 35, 40), mame.Press("P1 A", 45, 50), mame.Press("P1 A", 55, 99)]
        boot = mame.boot(mame.NES, image, 70, presses,
                         extra='tap = memory:install_write_tap(0x4002, 0x4002, "sound", function(_, data) put(data) end)')
        self.assertEqual(boot.read(0x200, 5), bytes([116 - 5 - 1, 1, 0, 124 + 10, 0xff]))
        self.assertEqual(boot.printed.count(253), 2)    # the period of 440 Hz
        self.assert_shows(boot, 2, 1, "Beeps: 2")
        self.assertEqual(boot.shape(134, 111, boot.pixel(0, 0)), [0x3c, 0x7e, 0xff, 0xff, 0xff, 0xff, 0x7e, 0x3c])
        self.assertEqual(len({boot.pixel(134 + x, 111 + y) for x, y in ((0, 0), (3, 0), (2, 2), (3, 5))}), 4)

    def test_nes_text_scrolls_while_a_handler_runs(self) -> None:
        image = self.build("""%import textio
main {
    uword ticks
    sub tick() { ticks++ }
    sub start() {
        sys.set_irq(&tick)
        for line in 1 to 70 {
            txt.print("line ")
            txt.print_ub(line)
            txt.nl()
        }
        sys.waitvsync()
        uword before = ticks
        sys.wait(9)
        txt.print_uw(ticks - before)
        ppu.set_color(5, $16)
        ppu.set_cell_palette(0, 20, 1)
    }
}
""", *NES)
        boot = self.run_to_end(image)
        self.assert_shows(boot, 0, 0, "line 44 ")
        self.assert_shows(boot, 0, 26, "line 70 ")
        self.assert_shows(boot, 0, 27, "9 ")
        self.assertEqual(len(set(boot.pixels)), 3)
        self.assertEqual(set(boot.pixels[:8 * boot.width]), {boot.pixel(255, 100)})

    def test_a_large_nes_rom_boots(self) -> None:
        text = with_data(20000).replace("cx16.r0 = &art.data", "txt.print_ub(@(&art.data + 19999))")
        self.assertEqual(self.run_to_end(self.build("%import textio\n" + text, *NES)).printed, b"7")

    def test_cartridges_boot_and_read_the_joystick(self) -> None:
        for size in (10, 9000):
            with self.subTest(size):
                image = self.build(COUNTING.replace("counter++", f"""counter++
        while c64.CIA1PRA & $10 != 0 {{ }}
        c64.EXTCOL = @(&art.data + {size - 1})""") + with_data(size).split("\n", 1)[1], *CARTRIDGE)
                boot = mame.boot(mame.C64, image, 90, [mame.Press("P1 Button 1", 80, 85)])
                self.assertEqual(boot.read(0x400, 15), b"41 52 63 \x12\x01\x0d701")
                self.assertEqual(boot.read(self.address(image, "main.written"), 3), bytes([41, 52, 63]))
                red, green, blue = boot.pixel(20, 20).to_bytes(3, "big")
                self.assertTrue(min(red, green) > blue + 40, "the border is yellow")


class PortableCases(RomTest):
    def check(self, flags: tuple[str, ...]) -> None:
        def attempt(case: Path) -> str | None:
            built = self.attempt(case, *flags)
            if "too large" in built.errors:
                return None
            if built.status != 0:
                return built.errors
            printed = self.run_to_end(Path(built.output.split(": ")[0]), 3000).printed
            return printed.decode("iso8859-15") if flags == NES else from_petscii(printed)

        cases = plain_programs("cases", targets=TARGETS)
        cases = [case for case in cases if (os.environ.get("POLY8_ALL_CASES") or case.stem in SAMPLE)
                 and (flags, case.stem) != (NES, TAKES_A_LARGE_HEAP)]
        results = [(case, printed) for case, printed in zip(cases, in_parallel(attempt, cases)) if printed is not None]
        self.assertGreater(len(results), len(cases) // 2)
        for case, printed in results:
            with self.subTest(case.stem):
                self.assertEqual(printed.rstrip("\n"), case.with_suffix(".out").read_text().rstrip("\n"))

    def test_on_the_nes(self) -> None:
        self.check(NES)

    def test_as_c64_cartridges(self) -> None:
        self.check(CARTRIDGE)
