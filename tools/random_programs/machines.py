"""The machines that random programs run on, and what a program's text must say differently for each."""
from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path


class Cpu(Enum):
    VM = "vm"
    MOS6502 = "6502"
    M68000 = "68000"


@dataclass(frozen=True)
class Line:
    """One of the two in simulator/interrupt_source.hpp."""

    installer: str  # a call, in which `{}` is the handler's address
    vector: int | None = None  # if it lies in RAM


@dataclass(frozen=True)
class InterruptLines:
    irq: Line | None = None
    nmi: Line | None = None
    prepare: tuple[str, ...] = ()
    enable: tuple[str, ...] = ()
    remove: tuple[str, ...] = ("sys.restore_irq()",)

    @property
    def lines(self) -> list[Line]:
        return [each for each in (self.irq, self.nmi) if each]


@dataclass(frozen=True)
class Machine:
    name: str
    cpu: Cpu
    interrupts: InterruptLines = InterruptLines()
    free_addresses: tuple[int, ...] = ()  # for blocks: one with room for arrays, and one with room for subs too
    is_rom: bool = False
    is_board: bool = False

    @property
    def target(self) -> str:
        return str(Path(__file__).with_name(f"{self.name}.properties")) if self.is_board else self.name

    @property
    def cpu_name(self) -> str:
        """What `target.cpu` is."""
        return "65C02" if self.name in ("cx16", "board_65c02") else self.cpu.value

    @property
    def has_long_addresses(self) -> bool:
        return self.cpu is Cpu.M68000 or self.name == "virtual32"


SET_IRQ = Line("sys.set_irq({})")
KERNAL_LINES = InterruptLines(Line(SET_IRQ.installer, vector=0x0314))
# These two libraries go on to the handler that they found in the vector. The simulator takes any address in the ROM for
# the system's handler.
SYSTEM_HANDLER = ("sys.set_irqd()", "cbm.CINV = $e455", "sys.clear_irqd()")
X16_LINES = InterruptLines(KERNAL_LINES.irq, prepare=SYSTEM_HANDLER, remove=("sys.restore_irq()", *SYSTEM_HANDLER))
PET_LINES = replace(X16_LINES, irq=Line(SET_IRQ.installer, vector=0x90))
BOARD_LINES = InterruptLines(SET_IRQ, Line("sys.set_nmi({})"), remove=("sys.restore_irq()", "sys.set_nmi(0)"))
# The library has no handlers for this board, so installations.py writes these two subs.
VIRT_LINES = InterruptLines(Line("set_level4({})", vector=0x70), Line("set_level6({})", vector=0x78),
                            enable=("sys.clear_irqd()",), remove=("sys.set_irqd()", "pokel($70, 0)", "pokel($78, 0)"))
MEGA_DRIVE_LINES = InterruptLines(Line("sys.set_rasterirq({}, 8)"), SET_IRQ)

MACHINES = {each.name: each for each in [
    Machine("virtual", Cpu.VM),
    Machine("virtual32", Cpu.VM),
    Machine("c64", Cpu.MOS6502, KERNAL_LINES, (0xc000, 0x8000)),
    Machine("c128", Cpu.MOS6502, KERNAL_LINES, (0xb000, 0x9000)),
    Machine("cx16", Cpu.MOS6502, X16_LINES, (0x8000, 0x7000)),
    Machine("pet32", Cpu.MOS6502, PET_LINES, (0x7c00, 0x6400)),
    Machine("c64-cartridge", Cpu.MOS6502, KERNAL_LINES, (0xbe00, 0xb000), is_rom=True),
    Machine("nes", Cpu.MOS6502, InterruptLines(nmi=SET_IRQ), (0xf000, 0xd000), is_rom=True),
    Machine("board", Cpu.MOS6502, BOARD_LINES, (0xf000, 0xd000), is_rom=True, is_board=True),
    Machine("board_65c02", Cpu.MOS6502, BOARD_LINES, (0xf000, 0xd000), is_rom=True, is_board=True),
    Machine("qemu68k", Cpu.M68000, VIRT_LINES, (0x90000, 0x80000)),
    Machine("megadrive", Cpu.M68000, MEGA_DRIVE_LINES, (0x18000, 0x10000), is_rom=True),
]}
