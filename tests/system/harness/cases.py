"""The programs under tests/cases and tests/bench. A case is NAME.p8 with some of these comments:

  ; targets: virtual c64 qemu68k    where NAME.out must be its whole output, at every optimization level
  ; targets: nes megadrive c64-crt  the same in MAME, with real interrupts
  ; targets: c64-mame               the .prg in MAME, which must also end
  ; flags: ARGUMENTS                more for poly8; {dir} is the case's folder, and a --target replaces the usual one
  ; or error: WORD                  instead of printing NAME.out it may be refused, with a message that holds WORD
  ; error: WORD                     it must be rejected on this line, with a message that holds WORD
  ; error-anywhere: WORD            the same, on any line
  ; listing has: TEXT               must be in the unoptimized c64 assembly
  ; listing lacks: TEXT             must not be

The files in a folder named `imports` are modules, not cases.
"""
import re
import shlex
from pathlib import Path

from harness import ROOT, Run

MESSAGE = re.compile(r"^(?:\S.*?: )?(?:error|note): (.*)$", re.M)
# What poly8 calls the machines that run in MAME.
IN_MAME = {"nes": "nes", "megadrive": "megadrive", "c64-crt": "c64-cartridge", "c64-mame": "c64"}


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text(errors="replace")
        self.targets = self.comment("targets").split() or ["c64"]
        self.flags = [word.replace("{dir}", str(path.parent)) for word in shlex.split(self.comment("flags"))]
        out = path.with_suffix(".out")
        self.expected = out.read_text().rstrip("\n") if out.exists() else None

    def comment(self, name: str) -> str:
        found = re.search(rf"; {name}:(.*)", self.text)
        return found[1].strip() if found else ""

    def arguments(self, target: str) -> list[str]:
        return self.flags if "--target" in self.flags else ["--target", IN_MAME.get(target, target), *self.flags]

    def allows_refusal(self, run: Run) -> bool:
        word = self.comment("or error")
        return run.status == 1 and word != "" and any(word in message for message in MESSAGE.findall(run.errors))


def all_cases(*folders: str) -> list[Case]:
    paths = [path for folder in folders for path in sorted((ROOT / "tests" / folder).rglob("*.p8"))]
    return [Case(path) for path in paths if path.parent.name != "imports"]


def plain_programs(*folders: str) -> list[Path]:
    """The cases that always build and need no flags, which tests of other machines and tools can borrow."""
    return [case.path for case in all_cases(*folders)
            if case.expected is not None and not case.flags and not case.comment("or error")]
