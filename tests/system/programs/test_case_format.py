"""How the harness reads a case, and which cases it refuses."""
from harness import ProgramTest
from harness.cases import TESTS, BadCase, Case, ExpectedError, case_files, output_file

PROGRAM = "main { sub start() { } }\n"
ORIGIN = "; expected from: arithmetic\n"


class CaseFormat(ProgramTest):
    def read(self, comments: str | bytes, out: str | None = None) -> Case:
        (self.folder / "program.out").unlink(missing_ok=True)
        if out is not None:
            self.write(out, "program.out")
        return Case(self.write(comments if isinstance(comments, bytes) else PROGRAM + comments))

    def assert_refused(self, reason: str, comments: str, out: str | None = None) -> None:
        with self.subTest(comments), self.assertRaisesRegex(BadCase, rf"program\.p8: .*{reason}"):
            self.read(comments, out)

    def test_a_case_that_names_no_targets_has_all_three_cpus(self) -> None:
        self.assertEqual(self.read(ORIGIN, "1\n").targets, ["virtual", "c64", "qemu68k"])
        self.assertEqual(self.read("; error: word\n").targets, ["virtual", "c64", "qemu68k"])
        self.assertEqual(self.read("; targets: nes c128\n; error: word\n").targets, ["nes", "c128"])

    def test_an_error_belongs_to_its_line(self) -> None:
        self.assertEqual(self.read("\n; error: two words \n").error, ExpectedError("two words", 3))
        self.assertEqual(self.read("; error-anywhere: word\n").error, ExpectedError("word", None))

    def test_a_byte_order_mark_and_line_ends_change_nothing(self) -> None:
        case = self.read(b"\xef\xbb\xbf; targets: c64\r\nx ; error: word\r\n")
        self.assertEqual((case.targets, case.error), (["c64"], ExpectedError("word", 2)))

    def test_an_empty_comment_is_refused(self) -> None:
        for blank in ("", " \t\n", "\r\n", "\nword\n"):
            for name in ("error", "error-anywhere"):
                self.assert_refused(f"'; {name}:' is empty", f"; {name}:{blank}")
            for name in ("or error", "targets", "flags", "listing has", "listing lacks"):
                self.assert_refused(f"'; {name}:' is empty", f"{ORIGIN}; {name}:{blank}", "1\n")

    def test_a_case_that_expects_nothing_is_refused(self) -> None:
        for out in (None, "", "\n"):
            self.assert_refused("expects nothing", ORIGIN, out)
        self.assert_refused("expects nothing", "; or error: word\n")

    def test_an_expectation_that_would_be_ignored_is_refused(self) -> None:
        self.assert_refused("must be rejected", ORIGIN + "; error: word\n", "1\n")
        self.assert_refused("must be rejected", "; error: word\n; or error: other\n")
        self.assert_refused("must be rejected", "; error: word\n; listing has: lda\n")
        self.assert_refused("more than once", "; error: word\n; error: other\n")
        self.assert_refused("both", "; error: word\n; error-anywhere: other\n")

    def test_an_unknown_target_is_refused(self) -> None:
        self.assert_refused("'c65' is no target", ORIGIN + "; targets: virtual c65\n", "1\n")
        self.assert_refused("'c64,nes' is no target", "; targets: c64,nes\n; error: word\n")

    def test_an_output_of_unknown_origin_is_refused(self) -> None:
        self.assert_refused("where its output comes from", "", "1\n")
        self.assert_refused("'; expected from:' is empty", "; expected from:\n", "1\n")

    def test_every_output_belongs_to_a_program(self) -> None:
        outputs = [path for folder in ("cases", "bench", "unit") for path in (TESTS / folder).rglob("*.out")]
        outputs = sorted(set(outputs) - set(map(output_file, case_files("bench"))))
        # NAME.TARGET.out is for a program whose output differs by target.
        self.assertEqual([path for path in outputs if not path.with_suffix("").with_suffix(".p8").exists()], [])
