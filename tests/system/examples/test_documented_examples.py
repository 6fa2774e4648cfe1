"""Compiles every `prog8` block of the README and the docs, and runs the examples of generics.

A block is a whole program, or else a block's declarations, or else a sub's statements; the library modules that such a
fragment names are imported for it. `; target: NAME` in it picks a machine other than the VM. An `output` block that
follows is what it must print, and an `errors` block holds the messages with which it must be refused."""
from __future__ import annotations

import re

from harness import ROOT, TARGETS, ProgramTest, execute, poly8

EXAMPLE = re.compile(r"^```prog8\n(.*?)^```\n(?:\n```(output|errors)\n(.*?)^```)?", re.M | re.S)
DECLARATION = re.compile(r"^(private |inline )*(sub|asmsub|extsub|case|overload) ", re.M)
MODULES = {"txt": "textio", "fmt": "fmt", "algo": "algo", "fixed": "fixed", "math": "math", "strings": "strings"}


def as_program(text: str) -> str:
    if re.search(r"^main\b", text, re.M):
        return text
    imports = "".join(f"%import {module}\n" for block, module in MODULES.items() if re.search(rf"\b{block}\.", text))
    if DECLARATION.search(text):
        return f"{imports}main {{\n{text}\nsub start() {{}}\n}}\n"
    if re.search(r"^(?!repeat|do|defer)\w+ \{", text, re.M):
        return f"{imports}{text}\nmain {{\nsub start() {{}}\n}}\n"
    return f"{imports}main {{\nsub start() {{\n{text}\n}}\n}}\n"


class Documents(ProgramTest):
    def check(self, text: str, kind: str | None, expected: str | None) -> None:
        named = re.search(r"; target: (\S+)", text)
        target = named[1] if named else "virtual"
        source = self.write(as_program(text), "example.p8")
        if kind == "output":
            self.assertEqual(self.succeeds(execute(source, target)).output, expected)
            return
        run = poly8("check", source.name, "--target", target, cwd=self.folder)
        if kind == "errors":
            self.assertEqual("".join(re.findall(r"^\S+ (?:error|note): .*\n", run.errors, re.M)), expected)
        self.assertEqual(run.status, 1 if kind == "errors" else 0, run.errors)

    def test_every_example(self) -> None:
        pages = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").rglob("*.md"))]
        examples = [(page, found) for page in pages for found in EXAMPLE.finditer(page.read_text())]
        self.assertTrue(examples)
        for page, found in examples:
            with self.subTest(page=page.name, line=found.string.count("\n", 0, found.start()) + 1):
                self.check(*found.groups())


class Examples(ProgramTest):
    ENDINGS = {
        "generics": "5! in a byte: 120\n12! in a long: 479001600\n",
        "high_scores": "would be place: 3\nshared with another player: false\n"
                       "by name: [ada 125000, kim 48200, lee 77350, max 9100]\nlevels: [castle, forest, swamp]\n",
        "bouncing_ball": "o 0.35\n  o 2.434\n",
        "maze": "steps to the exit: 16\ncells reached: 29\n",
    }

    def test_each_prints_the_same_on_every_cpu_without_a_warning(self) -> None:
        for name, ending in self.ENDINGS.items():
            with self.subTest(name):
                source = ROOT / "examples" / f"{name}.p8"
                runs = [self.succeeds(execute(source, target)) for target in TARGETS]
                self.assertEqual({(run.output, run.errors) for run in runs}, {(runs[0].output, "")})
                self.assertEqual(runs[0].output[-len(ending):], ending)
