"""Builds ROMs for the NES and the C64, finds their symbols, and runs them in MAME."""
import re
from pathlib import Path

from harness import ROOT, ProgramTest, Run, mame, poly8

NES = ("--target", "nes")
CARTRIDGE = ("--target", "c64", "--format", "crt")


def glyph(character: str) -> list[int]:
    font = (ROOT / "stdlib/common/prog8_font.p8").read_text()
    rows = [int(digits, 16) for digits in re.findall(r"\$(\w\w)", font)]
    return rows[8 * (ord(character) - 32):][:8]


class RomTest(ProgramTest):
    def attempt(self, source: str | Path, *flags: str | Path) -> Run:
        path = self.write(source) if isinstance(source, str) else source
        return poly8("build", path, "--out", self.folder, *flags)

    def build(self, source: str | Path, *flags: str | Path) -> Path:
        return Path(self.succeeds(self.attempt(source, *flags)).output.split(": ")[0])

    def address(self, image: Path, name: str) -> int:
        if image.suffix == ".nes":
            labels = "".join(path.read_text() for path in self.folder.glob(f"{image.name}.*.nl"))
            return int(re.search(rf"\$(\w+)#{re.escape(name)}#", labels)[1], 16)
        spelling = ":".join(rf"(p8\w_)?{part}" for part in name.split("."))
        return int(re.search(rf"al (\w+) \.{spelling}$", image.with_suffix(".vice-mon-list").read_text(), re.M)[1], 16)

    def run_to_end(self, image: Path, frames: int = 400) -> mame.Boot:
        halt = self.address(image, "prog8_halt")
        return mame.boot(mame.NES if image.suffix == ".nes" else mame.C64, image, frames,
                         until=f'cpu.state["PC"].value - {halt} < 3 and cpu.state["PC"].value >= {halt}')
