"""Boots Mega Drive ROMs in MAME, whose CPU refuses all that a real 68000 does.

A sample of the portable cases runs by default; with POLY8_ALL_CASES=1 all of them do.
"""
import os
import struct
import zlib
from dataclasses import replace
from pathlib import Path

from harness import LEVELS, ROOT, ProgramTest, in_parallel, mame, poly8
from harness.cases import output_file, plain_programs

# Every way out of a program ends in the instruction `stop`.
HAS_ENDED = 'memory:read_u16((cpu.state["PC"].value - 4) & 0xffffff) == 0x4e72'
SAMPLE_STRIDE = 20
NEEDS_LOW_RAM = ROOT / "tests/cases/library_details/buffers_address.p8"  # keeps addresses in a uword; RAM here is at $ff0000
NEEDS_QEMU_DEVICE = ROOT / "tests" / "cases" / "hardware" / "device_read_after_decrement.p8"
BLACK = 0


def channels(pixel: int) -> str:
    """The primary colors that are bright in it."""
    return "".join(name for name, shift in zip("rgb", (16, 8, 0)) if pixel >> shift & 255 > 160)


def indexed_png(rows: list[list[int]]) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 3, 0, 0, 0))
            + chunk(b"PLTE", bytes(range(48))) + chunk(b"IDAT", zlib.compress(b"".join(bytes([0, *row]) for row in rows)))
            + chunk(b"IEND", b""))


class MegaDrive(ProgramTest):
    def build(self, source: Path, level: str = "-O2") -> Path:
        self.succeeds(poly8("build", source, "--target", "megadrive", "--out", self.folder, level))
        return self.folder / f"{source.stem}.bin"

    def boot(self, text: str, frames: int = 120, presses: tuple[mame.Press, ...] = (), extra: str = "",
             level: str = "-O2") -> mame.Boot:
        return mame.boot(mame.MEGA_DRIVE, self.build(self.write(text), level), frames, presses, HAS_ENDED, extra)

    def test_vectors_header_and_checksum(self) -> None:
        image = self.build(self.write("main {\n sub start() {\n }\n}\n")).read_bytes()
        stack, entry, *vectors = struct.unpack_from(">64I", image)
        self.assertTrue(0xffff8000 < stack and stack % 2 == 0)
        self.assertTrue(all(0x200 <= address < len(image) and address % 2 == 0 for address in [entry, *vectors]))
        self.assertEqual(image[0x100:0x110], b"SEGA MEGA DRIVE ")
        self.assertEqual(struct.unpack_from(">4I", image, 0x1a0), (0, len(image) - 1, 0xff0000, 0xffffff))
        self.assertEqual(image[0x1f0:0x1f3], b"JUE")
        words = struct.unpack(f">{len(image) // 2}H", image)
        self.assertEqual(words[0x18e // 2], sum(words[0x100:]) & 0xffff)

    def test_the_vdp_is_unlocked_first_on_a_console_with_tmss(self) -> None:
        boot = self.boot("main {\n sub start() {\n  sys.reset_system()\n }\n}\n", 40, extra="""
            version = memory:install_read_tap(0xa10000, 0xa10001, "version", function(_, data) return data | 1 end)
            lock = memory:install_write_tap(0xa14000, 0xa14003, "lock", function(_, data) put(data >> 8) put(data) end)
            touched = memory:install_write_tap(0xc00004, 0xc00005, "vdp", function(_, data)
              if data == 0x8004 then put(46) end
            end)""")
        self.assertIn(b"SEGA.", boot.printed)

    def test_variables_are_cleared_or_copied_to_ram(self) -> None:
        for level in LEVELS:
            with self.subTest(level):
                boot = self.boot("""main {
                    str name = "mega drive"
                    uword[3] sums = [1000, 2000, 3000]
                    ubyte[200] counts
                    &uword total = $ffff8000
                    sub start() {
                        ubyte @shared one = 1
                        name[0] = 'M'
                        sums[one] += name[one] + counts[199 * one] + cx16.r15
                        total = sums[0] + sums[1] + sums[2]
                        cx16.r0r1sl = &name as long
                    }
                }""", extra="for at = 0xff0000, 0xffffff do memory:write_u8(at, 0x55) end", level=level)
                self.assertEqual(boot.read(0xff8000, 2), (6000 + ord("e")).to_bytes(2, "big"))
                self.assertEqual(boot.read(int.from_bytes(boot.read(0xffffe1, 3), "big"), 11), b"Mega drive\0")

    def test_text_is_drawn_in_color_and_scrolls(self) -> None:
        boot = self.boot("""%import textio
            main {
                sub start() {
                    txt.print("gone\\n")
                    txt.color(1)
                    txt.print(" !")
                    repeat 27
                        txt.nl()
                    txt.color(2)
                    txt.chrout(txt.getchr(1, 0))
                }
            }""")
        self.assertEqual(boot.printed, b"gone\n !" + b"\n" * 27 + b"!")
        self.assertEqual(boot.width, 320)
        mark = [0x10, 0x10, 0x10, 0x10, 0x10, 0, 0x10, 0]
        self.assertEqual([boot.shape(0, 0, BLACK), boot.shape(8, 0, BLACK), boot.shape(0, 216, BLACK)], [[0] * 8, mark, mark])
        self.assertEqual([channels(boot.pixel(11, 0)), channels(boot.pixel(3, 216))], ["r", "g"])

    def test_tiles_palettes_planes_and_sprites(self) -> None:
        self.write(indexed_png([[1 if x <= y else 0 for x in range(8)] + [2] * 8 for y in range(8)]), "art.png")
        boot = self.boot("""%import sprites
            main {
                uword[3] colors = [0, $00e, $e00]
                sub start() {
                    vdp.load_tiles(200, &art.tiles, 2)
                    vdp.set_palette(1, &colors, len(colors))
                    vdp.set_color(34, vdp.rgb(0, 7, 0))
                    vdp.set_tile(2, 1, 200 | vdp.PALETTE_1)
                    vdp.set_cell(vdp.PLANE_B, 10, 10, 201 | vdp.PALETTE_1)
                    vdp.scroll(vdp.PLANE_B, 3, 5)
                    sprites.set(0, 200, 100, 200 | vdp.PALETTE_1 | vdp.FLIP_X)
                    sprites.set(3, 240, 100, 200)
                    sprites.set(79, 280, 150, 200 | vdp.PALETTE_2)
                    sprites.set_size(79, 2, 1)
                    sys.waitvsync()
                    sprites.hide(3)
                    sys.waitvsync()
                }
            }
            art {
            tiles:
                %tiles "art.png"
            }""")
        self.assertEqual(boot.shape(16, 8, BLACK), [0xff00 >> row + 1 & 255 for row in range(8)])
        self.assertEqual(boot.shape(200, 100, BLACK), [(2 << row) - 1 for row in range(8)])
        self.assertEqual([boot.shape(77, 75, BLACK), boot.shape(288, 150, BLACK)], [[255] * 8] * 2)
        self.assertEqual(boot.shape(240, 100, BLACK), [0] * 8)
        self.assertEqual([channels(boot.pixel(x, y)) for x, y in ((16, 8), (77, 75), (288, 150))], ["r", "b", "g"])

    def test_every_button_is_read(self) -> None:
        names = ["Up", "Down", "Left", "Right", "B", "C", "A", "Start"]
        presses = tuple(mame.Press(f"P1 {name}", 40 + 6 * at, 43 + 6 * at) for at, name in enumerate(names))
        boot = self.boot("""%import pads
            main {
                &ubyte[8] seen = $ffff8000
                sub start() {
                    ubyte count
                    while count < 8 {
                        sys.waitvsync()
                        seen[count] = pads.pressed(0) | pads.read(1)
                        if seen[count] != 0
                            count++
                    }
                }
            }""", presses=presses)
        self.assertEqual(list(boot.read(0xff8000, 8)), [1 << bit for bit in range(8)])

    def test_a_pad_with_six_buttons_can_be_read_any_number_of_times(self) -> None:
        image = self.build(self.write("""%import pads
            main {
                &ubyte[10] seen = $ffff8000
                sub start() {
                    sys.wait(30)
                    for index in 0 to 9
                        seen[index] = pads.read(0)
                }
            }"""))
        machine = replace(mame.MEGA_DRIVE, arguments=("genesis", "-ctrl1", "md6button"), pad=":ctrl1:md6button:PAD")
        boot = mame.boot(machine, image, 120, [mame.Press(f"P1 {name}", 2, 119) for name in ("Left", "A")], HAS_ENDED)
        self.assertEqual(list(boot.read(0xff8000, 10)), [0x44] * 10)

    def test_printing_sets_no_register_that_the_vdp_lacks(self) -> None:
        """BlastEm takes register 30 for a debugging message, and waits for a terminal to show it in."""
        boot = self.boot('%import textio\nmain {\n sub start() {\n  txt.print("hello\\n")\n }\n}\n', extra="""
            registers = memory:install_write_tap(0xc00004, 0xc00007, "registers", function(_, data)
              if data >= 0x9800 and data < 0xa000 then put(33) end
            end)""")
        self.assertEqual(boot.printed, b"hello\n")

    def test_tones_reach_the_psg_and_a_beep_ends(self) -> None:
        boot = self.boot("""%import tones
            main {
                sub start() {
                    tones.play(tones.PULSE2, 69, 15)
                    tones.stop(tones.PULSE2)
                    tones.beep(tones.NOISE, 90, 1)
                    sys.wait(10)
                }
            }""", extra='psg = memory:install_write_tap(0xc00010, 0xc00011, "psg", function(_, data) put(data) end)')
        period = round(3579545 / 32 / 440)
        self.assertEqual(list(boot.printed[-7:]), [0xa0 | period & 15, period >> 4, 0xb0, 0xbf, 0xe4, 0xf2, 0xff])

    def test_handlers_share_variables_with_the_program(self) -> None:
        for level in LEVELS:
            with self.subTest(level):
                boot = self.boot("""%import textio
                    main {
                        uword frames, lines
                        long product = 1
                        sub start() {
                            sys.waitvsync()
                            sys.set_irq(&on_frame)
                            sys.set_rasterirq(&on_line, 100)
                            long spins
                            while frames < 10
                                spins = triple(spins) / 3 + 1
                            sys.restore_irq()
                            txt.print_l(product)
                            txt.spc()
                            txt.print_bool(lines >= 18 and lines <= 30 and spins > 100 and spins < 100000)
                        }
                        sub triple(long value) -> long {
                            return value * 3
                        }
                        sub on_frame() {
                            frames++
                            product = triple(product)
                        }
                        sub on_line() {
                            lines++
                        }
                    }""", level=level)
                self.assertEqual(boot.printed, b"59049 true")

    def test_an_address_error_turns_the_screen_red(self) -> None:
        boot = self.boot("main {\n sub start() {\n  %asm {{\n lea 1,a0\n move.w (a0),d0\n }}\n }\n}\n", 40)
        self.assertEqual(channels(boot.pixel(160, 100)), "r")

    def test_variables_may_not_take_the_stack(self) -> None:
        source = self.write('main {\n sub start() {\n  @(memory("all", 65000, 0)) = 1\n }\n}\n')
        run = poly8("build", source, "--target", "megadrive", "--out", self.folder, "-O0")
        self.assertEqual(run.status, 1, run.errors)
        self.assertIn("stack", run.errors)

    def test_a_buffer_address_is_not_cut_to_a_uword(self) -> None:
        run = poly8("build", NEEDS_LOW_RAM, "--target", "megadrive", "--out", self.folder)
        self.assertEqual(run.status, 1, run.errors)
        self.assertIn("'stack.buffer_ptr' has type pointer, but uword is needed", run.errors)

    def test_portable_cases(self) -> None:
        def printed(case: Path) -> str:
            boot = mame.boot(mame.MEGA_DRIVE, self.build(case), 3000, until=HAS_ENDED)
            return boot.printed.decode("iso8859-15").rstrip("\n")

        cases = [case for case in plain_programs("cases", "bench", targets=("qemu68k",))
                 if case not in (NEEDS_LOW_RAM, NEEDS_QEMU_DEVICE)]
        cases = cases[::1 if os.environ.get("POLY8_ALL_CASES") else SAMPLE_STRIDE]
        for case, output in zip(cases, in_parallel(printed, cases)):
            with self.subTest(case.stem):
                self.assertEqual(output, output_file(case).read_text().rstrip("\n"))
