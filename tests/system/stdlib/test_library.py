"""The whole standard library compiles for every machine, and its reference is current."""
import re

from harness import ROOT, ProgramTest, in_parallel, poly8
import library_docs
from library_index import ROUTINES, machines, members, modules, parse

# The NES has 2 KB of RAM, and its screen cannot be read.
UNSUITED = {("nes", "buffers"), ("nes", "petgfx")}


def program(imported, addresses=()):
    imports = "".join(f"%import {module}\n" for module in imported)
    uses = "".join(f"        kept = &{name}\n" for name in addresses)
    return f"{imports}main {{\n    pointer @shared kept\n    sub start() {{\n{uses}    }}\n}}\n"


def routines(machine, module):
    """Those that have an address. One that takes @FAC1 has none where no ROM has that accumulator."""
    found = members(machine, module)
    if (machine, module) == ("c64-cartridge", "floats"):  # the cartridge hides the BASIC ROM
        found = [member for member in found if not re.search("[A-Z]", member.name)]
    if not any(member.name == "MOVFM" for member in found):
        found = [member for member in found if "@FAC" not in member.declaration]
    return [f"{member.block}.{member.name}" for member in found
            if member.kind in ("sub", "asmsub") and not member.is_inline and not member.is_generic]


class Library(ProgramTest):
    def test_all_modules_check_together_without_warnings(self):
        for machine in machines():
            with self.subTest(machine):
                suited = [module for module in modules(machine) if (machine, module) not in UNSUITED]
                run = poly8("check", self.write(program(suited)), "--target", machine, "--whole-library")
                self.assertNotIn("warning", self.succeeds(run).errors)

    def test_every_routine_becomes_code(self):
        def build(job):
            machine, module, half = job
            needed = {module, "textio", "floats"} & set(modules(machine))
            source = self.write(program(sorted(needed), routines(machine, module)[half::2]),
                                f"{machine}/use_{module}_{half}.p8")
            return poly8("build", source, "--target", machine, "--out", source.parent, "-Os", "--verify")

        # In halves, since all of `floats` at once is more than a cartridge holds.
        jobs = [(machine, module, half) for machine in machines() for module in modules(machine) for half in (0, 1)
                if (machine, module) not in UNSUITED]
        for job, run in zip(jobs, in_parallel(build, jobs)):
            with self.subTest(job):
                self.succeeds(run)

    def test_every_routine_has_a_comment(self):
        silent = {f"{member.block}.{member.name}" for machine in machines() for module in modules(machine)
                  for member in members(machine, module) if member.kind in ROUTINES and not member.comment}
        self.assertEqual(silent, set())

    def test_reference_is_current(self):
        pages = library_docs.pages()
        stale = [path.name for path, text in pages.items() if not path.exists() or path.read_text() != text]
        stale += [path.name for path in (ROOT / "docs/library").iterdir() if path not in pages]
        self.assertEqual(stale, [], "run tools/library_docs.py")

    def test_the_reference_does_not_depend_on_layout(self):
        path = self.write("""; A module.
%import conv
placed $2000 {
  ; Two lines
  ; of comment.
  public asmsub wide(ubyte first @A,
     uword second @XY
  ) clobbers(A) -> bool @Pc { %asm {{ rts }} }
\tconst ubyte SEMICOLON = ';'\t; beside it
    private ubyte hidden
    ubyte[] @shared table = [
    1, 2]
    sub outer() {
    ubyte local
    }
}
""")
        source = parse([path])[path]
        self.assertEqual((source.summary, source.imports), ("A module.", ("conv",)))
        self.assertEqual([(member.declaration, member.comment) for member in source.members],
                         [("wide(ubyte first @A, uword second @XY) -> bool @Pc", "Two lines of comment."),
                          ("const ubyte SEMICOLON = ';'", "beside it"), ("ubyte[] table", ""), ("outer()", "")])
