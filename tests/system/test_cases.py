"""Runs every program under tests/cases and tests/bench. A case is NAME.p8 with some of these comments:

  ; targets: virtual c64 qemu68k    where NAME.out must be its whole output, at every optimization level
  ; error: WORD                     it must be rejected on this line, with a message that holds WORD
  ; error-anywhere: WORD            the same, on any line
  ; listing has: TEXT               must be in the unoptimized c64 assembly
  ; listing lacks: TEXT             must not be

Each becomes a test named after its folder and file, so `-k generics_identity` picks one.
"""
import re
from pathlib import Path

from harness import LEVELS, ROOT, ProgramTest, execute, in_parallel, poly8

DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: (error|note): (.*)$", re.M)


class Cases(ProgramTest):
    def check(self, case: Path) -> None:
        text = case.read_text(errors="replace")
        named = re.search(r"; targets: (.*)", text)
        targets = named[1].split() if named else ["c64"]
        if case.with_suffix(".out").exists():
            self.check_output(case, targets)
            self.check_listing(case, text)
        else:
            self.check_rejected(case, text, targets[0])

    def check_output(self, case: Path, targets: list[str]) -> None:
        expected = case.with_suffix(".out").read_text().rstrip("\n")
        # Only the VM keeps the run-time checks, so that the code tested on the real CPUs is the code of an image.
        ways = [(target, level, *([] if target.startswith("virtual") else ["--no-checks"]))
                for target in targets for level in LEVELS]
        for way, run in zip(ways, in_parallel(lambda way: execute(case, *way), ways)):
            with self.subTest(way):
                self.assertEqual(self.succeeds(run).output.rstrip("\n"), expected)

    def check_listing(self, case: Path, text: str) -> None:
        wanted = re.findall(r"; listing (has|lacks): *(\S+)", text)
        if not wanted:
            return
        self.succeeds(poly8("build", case, "--target", "c64", "--out", self.folder, "-O0"))
        code = re.sub(r";.*", "", (self.folder / f"{case.stem}.asm").read_text())
        for verb, name in wanted:
            self.assertEqual(name in code, verb == "has", f"listing {verb}: {name}")

    def check_rejected(self, case: Path, text: str, target: str) -> None:
        mark = re.search(r"; error(-anywhere)?:[ \t]*(.*)", text)
        self.assertTrue(mark, "a case needs an .out file or an error comment")
        run = poly8("check", case, "--target", target)
        found = DIAGNOSTIC.findall(run.errors)
        lines = [int(line) for file, line, kind, _ in found if kind == "error" and Path(file).name == case.name]
        self.assertEqual(run.status, 1, run.errors)
        self.assertTrue(lines, run.errors)
        if not mark[1]:
            self.assertIn(text.count("\n", 0, mark.start()) + 1, lines, run.errors)
        self.assertIn(mark[2].strip(), "\n".join(message for *_, message in found))


for path in [*(ROOT / "tests/cases").glob("*/*.p8"), *(ROOT / "tests/bench").rglob("*.p8")]:
    setattr(Cases, f"test_{path.parent.name}_{path.stem}", lambda self, case=path: self.check(case))
