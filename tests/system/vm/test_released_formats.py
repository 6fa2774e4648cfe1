"""Files that released compilers stored still open. tests/released has them as they were written: never rebuild one."""
from harness import ROOT, ProgramTest, poly8

RELEASED = ROOT / "tests/released"


class ReleasedFormats(ProgramTest):
    def test_bytecode_prints_what_it_printed(self) -> None:
        files = sorted(RELEASED.glob("*/*.p8vm"))
        self.assertGreaterEqual(len(files), 6)
        for path in files:
            with self.subTest(path.name):
                run = poly8("run", path, cwd=self.folder)
                self.assertEqual(run.output, path.with_suffix(".out").read_text())
                self.assertEqual(run.status != 0, path.stem == "traced", run.errors)

    def test_bytecode_keeps_its_source_positions(self) -> None:
        self.assertRegex(poly8("run", RELEASED / "539b721/traced.p8vm").errors, r"traced\.p8:\d+")

    def test_a_board_keeps_its_memory_map(self) -> None:
        source = self.write('%import textio\nmain { sub start() { txt.print("ready") } }\n')
        board = ("--target", RELEASED / "539b721/breadboard.properties")
        self.assertEqual(self.succeeds(poly8("run", source, *board)).output, "ready")

        run = self.succeeds(poly8("build", source, *board, "--out", self.folder))
        self.assertEqual(run.errors, "")
        self.assertRegex(run.output, r"RAM +\d+ of 15872 bytes")  # $0200 to $3fff
        image = (self.folder / "program.bin").read_bytes()
        self.assertEqual(len(image), 0x8000)
        self.assertGreaterEqual(int.from_bytes(image[-4:-2], "little"), 0x8000)
