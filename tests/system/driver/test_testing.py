"""`poly8 test`, `poly8 profile`, cycle counts and screenshots."""
import re
import struct
import zlib
from xml.etree import ElementTree

from harness import ROOT, TARGETS, ProgramTest, Run, poly8

SUITE = """%import textio
suite {
    ubyte counter = 5
    ubyte[] table = [1, 2]
    sub test_first() {
        assert_eq(counter + table[0], 6)
        counter++
        table[0] = 50
    }
    sub test_fresh_memory() {
        test_first()
    }
    sub test_fails() {
        txt.print("<b>a & b")
        assert_eq(counter, 4)    ; </failure>
    }
    sub test_takes(ubyte value) {
        assert(value == 99)
    }
}
"""
RULES = """rules {
    sub sign(T value) -> byte generic(T) {
        if value < 0
            return -1
        return 1
    }
    sub never() {
        cx16.r0++
    }
}
"""
RULES_TEST = """%import rules
checks {
    sub test_sign() {
        byte @shared value = 3
        repeat 3
            assert_eq(rules.sign(value), 1)
    }
}
"""
BUSY = """main {
    sub start() {
        repeat 50 busy()
        cx16.r1++
    }
    sub busy() {
        repeat 200
            @($d020) ^= 3
    }
}
"""


class FolderTest(ProgramTest):
    def poly8(self, line: str) -> Run:
        return poly8(*line.split(), cwd=self.folder)


class Tests(FolderTest):
    def test_a_failure_shows_its_line_values_and_output(self) -> None:
        self.write(SUITE)
        for target in TARGETS:
            with self.subTest(target):
                run = self.poly8(f"test program.p8 --quiet --target {target}")
                self.assertEqual(run.status, 1, run.errors)
                self.assertEqual(run.output, """\
FAILED suite.test_fails (program.p8:13)
    program.p8:15:9: error: assert_eq failed: got 5, expected 4
        assert_eq(counter, 4)    ; </failure>
      in suite.test_fails (program.p8:15:9)
  output:
    <b>a & b
2 passed, 1 failed
""")

    def test_filter(self) -> None:
        self.write(SUITE)
        self.assertEqual(self.succeeds(self.poly8("test . --filter fresh")).output, "1 passed, 0 failed\n")
        run = self.poly8("test . --filter stale --quiet")
        self.assertEqual((run.status, run.errors), (1, "poly8: error: no test has 'stale' in its name\n"))

    def test_finding_no_test_is_a_failure(self) -> None:
        self.write(RULES)
        for path in (".", "program.p8"):
            run = self.poly8(f"test {path}")
            self.assertEqual(run.status, 1)
            self.assertIn("found no test", run.errors)

    def test_a_folder_runs_each_test_once_and_skips_other_programs(self) -> None:
        self.write(RULES, "deep/rules.p8")
        self.write(RULES_TEST, "deep/checks.p8")
        self.write("%import checks\nmore {\nsub test_more() {\n}\n}\n", "deep/more.p8")
        self.write("%import nes_only\nmain {\nsub start() {\n}\n; sub test_later\nsub latest_score() {\n}\n}\n", "game.p8")
        self.assertEqual(self.succeeds(self.poly8("test .")).output, "2 passed, 0 failed\n")

    def test_a_file_that_does_not_compile_fails_and_the_rest_still_run(self) -> None:
        self.write("bad {\nsub test_bad() {\nnothing++\n}\n}\n", "bad.p8")
        self.write("good {\nsub test_good() {\n}\n}\n", "good.p8")
        run = self.poly8("test . --junit report.xml")
        self.assertEqual((run.status, run.output), (1, "1 passed, 1 failed\n"))
        self.assertEqual(ElementTree.parse(self.folder / "report.xml").find("testsuite").get("errors"), "1")

    def test_an_exit_status_fails_a_test(self) -> None:
        self.write("t {\nsub test_exit() {\nsys.exit(3)\n}\n}\n")
        for target in TARGETS:
            self.assertIn("it exited with status 3\n0 passed, 1 failed", self.poly8(f"test . --target {target}").output)

    def test_an_endless_test_stops_by_itself(self) -> None:
        self.write('%import textio\nt {\nsub test_endless() {\nrepeat\ntxt.chrout(65)\n}\nsub test_next() {\n}\n}\n')
        output = self.poly8("test .").output
        self.assertRegex(output, r"(?s)still running after 100000000 steps.*t.test_endless \(program.p8:[45]:.*1 passed, 1 failed")
        self.assertLess(len(output), 10_000)

    def test_junit_keeps_markup_as_text(self) -> None:
        self.write(SUITE)
        self.poly8("test . --junit reports/junit.xml")
        suite = ElementTree.parse(self.folder / "reports/junit.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], ["3", "1", "0"])
        case = suite.find("testcase[failure]")
        self.assertEqual([case.get(key) for key in ("name", "file", "line")], ["suite.test_fails", "program.p8", "13"])
        self.assertEqual(case.find("failure").get("message"), "assert_eq failed: got 5, expected 4")
        self.assertIn("; </failure>", case.findtext("failure"))
        self.assertEqual(case.findtext("system-out"), "<b>a & b")

    def test_coverage(self) -> None:
        rules = self.write(RULES, "rules.p8")
        self.write(RULES_TEST, "checks.p8")
        for target in TARGETS:
            with self.subTest(target):
                self.assertIn("lines covered", self.succeeds(self.poly8(f"test . --coverage lcov.info --target {target}")).output)
                self.assertIn(f"SF:{rules.resolve()}\nDA:3,3\nDA:4,0\nDA:5,3\nDA:8,0\nLF:4\nLH:2\nend_of_record\n",
                              (self.folder / "lcov.info").read_text())

    def test_assembly_is_tested_with_its_cycles(self) -> None:
        self.write("t {\nasmsub twice(ubyte value @A) -> ubyte @A {\n%asm {{\n asl a\n rts\n}}\n}\n" + "".join(
            f"sub test_{count}() {{\n%asm {{{{\n" + " nop\n" * count + "}}\nassert_eq(twice(21), 42)\n}\n" for count in (1, 11)) + "}\n")
        cycles = [int(count) for count in re.findall(r"^ok .*, (\d+) cycles", self.succeeds(self.poly8("test . --target c64")).output, re.M)]
        self.assertEqual(cycles[1] - cycles[0], 20)
        self.assertLess(cycles[0], 60)  # start-up does not count


class Measuring(FolderTest):
    def test_the_console_shows_both_ranges_of_petscii_capitals(self) -> None:
        self.write("main {\nsub start() {\nfor code in [$41, $61, $7a, $c1, $da]\ncbm.CHROUT(code)\n}\n}\n")
        self.assertEqual(self.poly8("run program.p8 --target c64").output, "aAZAZ")

    def test_cycles_are_exact(self) -> None:
        def cycles(count: int) -> int:
            self.write("main {\nsub start() {\n%asm {{\n" + " inc $c000\n" * count + "}}\n}\n}\n")
            return int(re.fullmatch(r"(\d+) cycles\n", self.poly8("run program.p8 --target c64 --cycles").errors)[1])

        self.assertEqual(cycles(8) - cycles(1), 7 * 6)

    def test_without_checks_the_cycles_are_those_of_the_image(self) -> None:
        for target in ("c64", "qemu68k"):
            program = f"{ROOT}/tests/bench/score.p8 --target {target}"
            self.assertEqual(self.poly8(f"run {program} --no-checks --cycles").errors.strip(),
                             self.poly8(f"profile {program}").output.splitlines()[0])

    def test_a_profile_finds_the_hot_sub_and_line_through_inlining(self) -> None:
        self.write(BUSY)
        for target in TARGETS:
            with self.subTest(target):
                total, subs, lines = self.succeeds(self.poly8(f"profile program.p8 --target {target}")).output.split("\n\n")
                self.assertEqual(total + "\n", self.poly8(f"run program.p8 --target {target} --cycles --no-checks").errors)
                self.assertRegex(subs.splitlines()[1], r" 9\d\.\d%  main.busy$")
                self.assertRegex(lines.splitlines()[1], r"program.p8:8  @\(\$d020\) \^= 3$")

    def test_a_screenshot_after_some_frames(self) -> None:
        self.write("main {\nsub start() {\nsys.gfx_enable(0)\nrepeat {\nsys.gfx_plot(cx16.r0, 0, 200)\ncx16.r0++\nsys.waitvsync()\n}\n}\n}\n")
        self.succeeds(self.poly8("run program.p8 --screenshot shot.png --frames 3"))
        png = (self.folder / "shot.png").read_bytes()
        self.assertEqual(struct.unpack(">II", png[16:24]), (320, 240))
        row = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4:], 6)
        # The first row has none above it, so PNG's filters leave it alone or store differences from the left.
        self.assertEqual(list(row[1:]), [200, 200, 200, 0, 0] if row[0] in (0, 2) else [200, 0, 0, 56, 0])

    def test_a_screenshot_needs_graphics(self) -> None:
        self.write(BUSY)
        for target, words in (("virtual", "did not switch graphics on"), ("c64", "need a virtual target")):
            run = self.poly8(f"run program.p8 --screenshot shot.png --target {target}")
            self.assertEqual(run.status, 1)
            self.assertIn(words, run.errors)
