"""Reads a case, NAME.p8 with its comments and NAME.out, and refuses one that would pass without testing anything.

tests/README.md says what the comments mean.
"""
from __future__ import annotations

import csv
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, TARGETS, Run

TESTS = ROOT / "tests"
MESSAGE = re.compile(r"^(?:\S.*?: )?(?:error|note): (.*)$", re.M)

# The targets that `poly8 run` simulates, and those that run in MAME, with what poly8 calls them.
SIMULATED = (*TARGETS, "virtual32", "c128", "cx16", "pet32")
IN_MAME = {"nes": "nes", "megadrive": "megadrive", "c64-crt": "c64-cartridge", "c64-mame": "c64"}

# Where the expected outputs come from in the folders whose files are copies, and so cannot say it themselves.
with (TESTS / "origins.tsv").open() as table:
    FOLDER_ORIGINS = {TESTS / row["folder"]: row["expected from"] for row in csv.DictReader(table, delimiter="\t")}

# The copies that name no targets, yet do not hold for every CPU.
TARGETS_OF_COPIES = {
    TESTS / "cases/errors/word_as_array_index.p8": ("virtual", "c64"),  # a 68000's array takes a word as its index
    TESTS / "cases/faults/asmsub_runs_into_next_sub.p8": ("c64",),  # it has 6502 assembly
}


class BadCase(Exception):
    """A case whose comments or files are at fault, whatever the compiler does with it."""


@dataclass
class ExpectedError:
    word: str
    line: int | None    # None where any line will do


def output_file(path: Path) -> Path:
    """NAME.out. The two programs of a pair, NAME_plain.p8 and NAME_OTHER.p8, share it."""
    name = path.stem.rpartition("_")[0]
    is_of_a_pair = path.parent.parent == TESTS / "bench" and path.with_name(f"{name}_plain.p8").exists()
    return path.with_name(f"{name if is_of_a_pair else path.stem}.out")


class Case:
    """Either `expected` is the output that it must print, or `error` is the error that it must get."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text(errors="replace")
        self.targets = self.comment("targets").split() or list(TARGETS_OF_COPIES.get(path, TARGETS))
        self.flags = [word.replace("{dir}", str(path.parent)) for word in shlex.split(self.comment("flags"))]
        self.origin = self.comment("expected from") or FOLDER_ORIGINS.get(path.parent, "")
        self.listing_has = self.comments("listing has")
        self.listing_lacks = self.comments("listing lacks")

        out = output_file(path)
        self.expected = out.read_text().rstrip("\n") if out.exists() else None
        self.error = self.find_error()
        self.validate()

    def comments(self, name: str) -> list[str]:
        """The text of each `; NAME:` comment. An empty one is refused, since every message or listing holds ""."""
        texts = [text.strip() for text in re.findall(rf"; {name}:(.*)", self.text)]
        if "" in texts:
            self.refuse(f"'; {name}:' is empty")
        return texts

    def comment(self, name: str) -> str:
        """The text of a comment that may stand once, or "" if there is none."""
        texts = self.comments(name)
        if len(texts) > 1:
            self.refuse(f"'; {name}:' stands more than once")
        return texts[0] if texts else ""

    def find_error(self) -> ExpectedError | None:
        here, anywhere = self.comment("error"), self.comment("error-anywhere")
        if here and anywhere:
            self.refuse("it has both '; error:' and '; error-anywhere:'")
        if here:
            return ExpectedError(here, self.text.count("\n", 0, self.text.index("; error:")) + 1)
        return ExpectedError(anywhere, None) if anywhere else None

    def validate(self) -> None:
        for target in self.targets:
            if target not in SIMULATED and target not in IN_MAME:
                self.refuse(f"'{target}' is no target; there are {', '.join([*SIMULATED, *IN_MAME])}")

        may_be_refused = self.comment("or error") != ""
        if self.error:
            if self.expected is not None or may_be_refused or self.listing_has or self.listing_lacks:
                self.refuse("it must be rejected, so it can have no .out file, '; or error:' or '; listing'")
        elif not self.expected:
            self.refuse("it expects nothing; give it an .out file that is not empty, or an '; error:' comment")
        elif not self.origin:
            self.refuse("it does not say where its output comes from; add an '; expected from:' comment")

    def refuse(self, reason: str) -> None:
        raise BadCase(f"{self.path}: {reason}")

    def arguments(self, target: str) -> list[str]:
        return self.flags if "--target" in self.flags else ["--target", IN_MAME.get(target, target), *self.flags]

    def allows_refusal(self, run: Run) -> bool:
        word = self.comment("or error")
        return run.status == 1 and word != "" and any(word in message for message in MESSAGE.findall(run.errors))


def case_files(*folders: str) -> list[Path]:
    paths = [path for folder in folders for path in sorted((TESTS / folder).rglob("*.p8"))]
    return [path for path in paths if path.parent.name != "imports"]


def all_cases(*folders: str) -> list[Case]:
    return [Case(path) for path in case_files(*folders)]


def plain_programs(*folders: str, targets: tuple[str, ...]) -> list[Path]:
    """The cases that build on all of `targets` and need no flags, which tests of other machines and tools can borrow."""
    return [case.path for case in all_cases(*folders)
            if case.expected and not case.flags and not case.comment("or error") and set(targets) <= set(case.targets)]
