"""-O1, the level of Prog8's command line: never larger than Prog8's image, and as fast as that allows."""
import csv
import re
from pathlib import Path

from harness import ROOT, ProgramTest, in_parallel, poly8

BENCH = ROOT / "tests" / "bench"

# Nothing here can be shortened, so there is nothing to spend on the multiplication's tables or on unrolling.
NOTHING_SAVED = """main {
    &uword left = $c000
    &uword right = $c002
    sub start() {
        repeat  repeat 200  repeat 200  left *= right
    }
}
"""


class SavedBytes(ProgramTest):
    def image(self, source: Path, *command: str) -> bytes:
        out = self.folder / "".join(command) / source.stem
        self.succeeds(poly8(*command, source, "--out", out))
        return (out / source.with_suffix(".prg").name).read_bytes()

    def cycles(self, source: Path, level: str) -> int:
        run = self.succeeds(poly8("run", source, "--target", "c64", "--no-checks", "--cycles", level))
        self.assertEqual(run.output.strip(), source.with_suffix(".out").read_text().strip())
        return int(re.search(r"([\d,]+) cycles", run.errors)[1].replace(",", ""))

    def test_the_benchmarks_are_smaller_and_faster_than_prog8_makes_them(self) -> None:
        with open(BENCH / "baselines.tsv") as table:
            rows = [row for row in csv.DictReader(table, delimiter="\t")
                    if (row["compiler"], row["cpu"]) == ("prog8", "6502")]
        self.assertGreater(len(rows), 10)

        def measure(row):
            source = BENCH / f"{row['benchmark']}.p8"
            return len(self.image(source, "-target", "c64")), self.cycles(source, "-O1"), self.cycles(source, "-Os")

        results = in_parallel(measure, rows)
        for row, (size, cycles, _) in zip(rows, results):
            with self.subTest(row["benchmark"]):
                self.assertLessEqual(size, int(row["bytes"]))
                self.assertLessEqual(cycles, int(row["cycles"]))
        self.assertGreater(sum(cycles < smallest for _, cycles, smallest in results), len(rows) // 2)

    def test_it_is_the_default_of_prog8_s_command_line_only(self) -> None:
        source = BENCH / "sort.p8"
        thrifty = self.image(source, "build", "--target", "c64", "-O1")
        fast = self.image(source, "build", "--target", "c64")
        self.assertLess(len(thrifty), len(fast))
        self.assertEqual(self.image(source, "-target", "c64"), thrifty)
        self.assertEqual(self.image(source, "-target", "c64", "-O2"), fast)

    def test_no_tables_are_bought_without_savings(self) -> None:
        source = self.write(NOTHING_SAVED)
        self.assertGreater(len(self.image(source, "-target", "c64", "-O2")), 1000)
        self.assertLess(len(self.image(source, "-target", "c64")), 300)

    def test_a_faster_attempt_that_does_not_fit_is_dropped(self) -> None:
        text = (BENCH / "entities.p8").read_text()
        summary = self.succeeds(poly8("build", self.write(text), "--target", "c64", "-Os", "--out", self.folder))
        last = int(re.search(r"\$0801-\$([0-9a-f]+)", summary.errors + summary.output)[1], 16)
        tight = self.write(f"%memtop {last + 1}\n" + text)
        self.assertEqual(self.succeeds(poly8("run", tight, "--target", "c64", "--no-checks", "-O1")).output.strip(),
                         (BENCH / "entities.out").read_text().strip())
