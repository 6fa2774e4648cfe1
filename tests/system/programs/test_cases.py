"""Runs every program under tests/cases and tests/bench; tests/README.md says what their comments mean.

Each becomes a test named after its folder and file, so `-k generics_identity` picks one.
"""
import re
from pathlib import Path

from harness import LEVELS, ProgramTest, Run, in_parallel, mame, poly8
from harness.cases import IN_MAME, Case, case_files
from harness.mame import from_petscii

DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: (error|note): (.*)$", re.M)
MOST_FRAMES = 3000

# Once BASIC is up, puts the program in memory and types RUN. `ended` is set by BASIC's next prompt, or by a reset.
LOAD_AND_RUN = """
local prg = io.open([[%s]], "rb"):read("a")
emu.register_frame_done(function()
  if frame ~= 150 then return end
  local at = string.unpack("<I2", prg)
  for i = 3, #prg do memory:write_u8(at + i - 3, prg:byte(i)) end
  memory:write_u16(0x2d, at + #prg - 2)
  for i = 1, 4 do memory:write_u8(0x276 + i, ("RUN\\r"):byte(i)) end
  memory:write_u8(0xc6, 4)
  printed = {}
  reset = memory:install_read_tap(0xfffc, 0xfffc, "reset", function()
    if not ended then for letter in ("\\rREADY.\\r"):gmatch(".") do put(letter:byte()) end end
    ended = true
  end)
end)
"""


def printed_in_mame(target: str, image: Path, length: int) -> str:
    """What the image prints, waiting for `length` characters of a ROM, and for the end of a .prg."""
    if target == "c64-mame":
        has_ended = 'frame > 150 and table.concat(printed):find("\\rREADY.\\r")'
        booted = mame.boot(mame.C64, None, MOST_FRAMES, until=has_ended, extra=LOAD_AND_RUN % image)
        # The first line end is that of RUN, whose letters the editor shows without CHROUT.
        found = re.match(r"\n(.*?)\nready\.\n", from_petscii(booted.printed), re.S)
        return found[1] if found else "no end: " + from_petscii(booted.printed)
    machine = {"nes": mame.NES, "megadrive": mame.MEGA_DRIVE, "c64-crt": mame.C64}[target]
    printed = mame.boot(machine, image, MOST_FRAMES, until=f"#printed >= {length}").printed
    return from_petscii(printed) if machine is mame.C64 else printed.decode("latin-1")


class Cases(ProgramTest):
    def check(self, case: Case) -> None:
        if case.error:
            for target in case.targets:
                with self.subTest(target):
                    self.check_rejected(case, target)
            return

        ways = [(target, level) for target in case.targets for level in LEVELS]
        for way, run in zip(ways, in_parallel(lambda way: self.execute(case, *way), ways)):
            with self.subTest(way):
                if not case.allows_refusal(run):
                    self.assertEqual(self.succeeds(run).output.rstrip("\n"), case.expected)
        self.check_listing(case)

    def execute(self, case: Case, target: str, level: str) -> Run:
        arguments = [case.path, level, "--verify", *case.arguments(target)]
        if target not in IN_MAME:
            # Only the VM keeps the run-time checks, so that the code tested on the real CPUs is the code of an image.
            return poly8("run", *arguments, *([] if target.startswith("virtual") else ["--no-checks"]))
        built = poly8("build", *arguments, "--out", self.folder / (target + level))
        if built.status != 0:
            return built
        image = Path(built.output.split(": ")[0])
        return Run(0, printed_in_mame(target, image, len(case.expected)), "")

    def check_listing(self, case: Case) -> None:
        if not case.listing_has and not case.listing_lacks:
            return
        self.succeeds(poly8("build", case.path, *case.arguments("c64"), "--out", self.folder, "-O0"))
        code = re.sub(r";.*", "", (self.folder / f"{case.path.stem}.asm").read_text())
        self.assertEqual([text for text in case.listing_has if text not in code], [], "missing from the listing")
        self.assertEqual([text for text in case.listing_lacks if text in code], [], "found in the listing")

    def check_rejected(self, case: Case, target: str) -> None:
        run = poly8("check", case.path, *case.arguments(target))
        found = DIAGNOSTIC.findall(run.errors)
        lines = [int(line) for file, line, kind, _ in found if kind == "error" and Path(file).name == case.path.name]
        self.assertEqual(run.status, 1, run.errors)
        self.assertTrue(lines, run.errors)
        if case.error.line is not None:
            self.assertIn(case.error.line, lines, run.errors)
        self.assertIn(case.error.word, "\n".join(message for *_, message in found))


# A case is read when its test runs, so one that the harness refuses fails alone.
for each in case_files("cases", "bench"):
    setattr(Cases, f"test_{each.parent.name}_{each.stem}", lambda self, path=each: self.check(Case(path)))
