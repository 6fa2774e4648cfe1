"""What lowering decides besides a program's output: warnings, banked calls, the place of variables, and tiles."""
import re
import struct
import zlib

from harness import LEVELS, ROOT, ProgramTest, poly8


def png(rows: list[list[int]], indexed: bool = True) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 3 if indexed else 0, 0, 0, 0)
    # Equal entries, so that a pixel's number can only come from the file.
    palette = chunk(b"PLTE", bytes(3 * 32)) if indexed else b""
    pixels = zlib.compress(b"".join(bytes([0, *row]) for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + palette + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


class Warnings(ProgramTest):
    def warnings(self, text: str) -> list[tuple[int, str]]:
        run = self.succeeds(poly8("check", self.write(text), "--target", "c64"))
        return [(int(line), message) for line, message in re.findall(r":(\d+):\d+: warning: (.*)", run.errors)]

    def test_a_variable_that_recursion_through_a_table_overwrites(self) -> None:
        text = """main {
            pointer[] table = [&TARGET]
            sub start() { walk() }
            sub leaf() { cx16.r1++ }
            sub walk() {
                ubyte mine = cx16.r0L
                void call(table[0])
                cx16.r2L = mine
                cx16.r3 = &walk + &leaf
            }
        }"""
        [(line, message)] = self.warnings(text.replace("TARGET", "walk"))
        self.assertEqual(line, 7)
        self.assertRegex(message, "'mine'.*reentrant")
        self.assertEqual(self.warnings(text.replace("TARGET", "leaf")), [])

    def test_a_variable_that_recursion_overwrites(self) -> None:
        text = """main {
            sub start() { cx16.r0L = sum(3) }
            sub sum(ubyte n) -> ubyte MARK {
                if n == 0  return 0
                return sum(n - 1) + n
            }
        }"""
        [(line, message)] = self.warnings(text.replace("MARK", ""))
        self.assertEqual(line, 5)
        self.assertRegex(message, "'n'.*reentrant")
        self.assertEqual(self.warnings(text.replace("MARK", "reentrant")), [])


class Banks(ProgramTest):
    def test_selected_calls_are_listed_in_order(self) -> None:
        self.succeeds(poly8("build", ROOT / "tests/cases/manual/banked_calls.p8", "--target", "c64", "--out", self.folder))
        rows = [line.split() for line in (self.folder / "banked_calls.bankedcalls").read_text().splitlines()]
        self.assertEqual(rows[-2:], [["0", "$3000", "main.first_selected", "main.select"],
                                     ["1", "$3000", "main.second_selected", "main.select"]])

    def test_a_machine_without_banks_refuses_them(self) -> None:
        source = self.write("main {\n sub start() {\n  void callfar(1, $a000, 0)\n }\n}\n")
        run = poly8("check", source, "--target", "pet32")
        self.assertEqual(run.status, 1)
        self.assertRegex(run.errors, r":3:\d+: error: .*bank")

    def test_variables_and_slabs_move_to_golden_or_high_ram(self) -> None:
        source = self.write("""main {
                ubyte[100] @shared values
                sub start() { cx16.r0 = memory("slab", 100, 0) }
            }""")
        golden, high = range(0x400, 0x800), range(0xa000, 0xc000)
        for flags, areas in ((["-varsgolden", "-slabshigh", "1"], (golden, high)),
                             (["-varshigh", "1", "-slabsgolden"], (high, golden))):
            run = self.succeeds(poly8("-target", "cx16", "-out", self.folder, "-dumpvars", *flags, source))
            for name, area in zip(("values", "slab"), areas):
                with self.subTest(flags=flags, name=name):
                    self.assertIn(int(re.search(rf"\$(\w+) +100 .*{name}", run.output)[1], 16), area)

    def test_verafxmuls_multiplies_with_the_chip_in_its_block_only(self) -> None:
        text = "main {\n OPTION\n sub start() {\n  cx16.r0 = cx16.r1 * cx16.r2\n }\n}\n"
        for option in ("", "%option verafxmuls"):
            run = poly8("build", self.write(text.replace("OPTION", option)), "--target", "cx16", "-O0", "--emit", "ir")
            self.assertEqual("verafx.muls16" in self.succeeds(run).output, bool(option))


class ZeroPage(ProgramTest):
    def test_only_the_roms_float_routines_cost_zero_page(self) -> None:
        text = "%import floats\nmain {\n ubyte[60] @requirezp @shared many\n sub start() {\n  CALL\n }\n}\n"
        for call, status in (("cx16.r0 = floats.sin(cx16.r1) as uword", 0), ("floats.SIN()", 1)):
            run = poly8("check", self.write(text.replace("CALL", call)), "--target", "c64")
            self.assertEqual((run.status, "zero page" in run.errors), (status, bool(status)), run.errors)


class Checks(ProgramTest):
    def test_a_built_image_keeps_checks_only_when_asked(self) -> None:
        source = self.write("main {\n sub start() {\n  assert(cx16.r0 == 1)\n }\n}\n", "named.p8")
        for level in LEVELS:
            for flags in ([], ["--checks"]):
                self.succeeds(poly8("build", source, "--target", "c64", "--out", self.folder, level, *flags))
                self.assertEqual(b"named.p8" in (self.folder / "named.prg").read_bytes(), bool(flags))


class Tiles(ProgramTest):
    PROGRAM = """main {
        pointer @shared where
        sub start() { where = &art }
    art:
        %tiles "art.png"
    }"""

    def build(self, picture: bytes, target: str):
        self.write(picture, "art.png")
        return poly8("build", self.write(self.PROGRAM), "--target", target, "--out", self.folder)

    def test_each_format(self) -> None:
        def picture(colours: int) -> bytes:  # two tiles: a ramp in the top row, and one pixel at the very end
            rows = [[0] * 16 for _ in range(8)]
            rows[0][:8] = [x % colours for x in range(8)]
            rows[7][15] = colours - 1
            return png(rows)

        for target, suffix, colours, expected in (
                ("c64", "prg", 2, b"\x55" + bytes(14) + b"\x01"),
                ("nes", "nes", 4, b"\x55" + bytes(7) + b"\x33" + bytes(14) + b"\x01" + bytes(7) + b"\x01"),
                ("megadrive", "bin", 16, b"\x01\x23\x45\x67" + bytes(59) + b"\x0f")):
            with self.subTest(target):
                self.succeeds(self.build(picture(colours), target))
                self.assertIn(expected, (self.folder / f"program.{suffix}").read_bytes())

    def test_faulty_pictures(self) -> None:
        rows = [[0] * 16 for _ in range(8)]
        good = png(rows)
        rows[2][11] = 2
        for picture, target, message in ((png(rows), "c64", r"tile 1 has colour 2 at pixel \(11, 2\)"),
                                         (png(rows[:7]), "c64", "16 by 7"), (png(rows, False), "c64", "palette"),
                                         (good[:-30], "c64", "no PNG"), (b"text", "c64", "no PNG"),
                                         (good, "qemu68k", "no tile format")):
            with self.subTest(message):
                run = self.build(picture, target)
                self.assertEqual(run.status, 1)
                self.assertRegex(run.errors, r"program.p8:5:\d+: error: .*" + message)
