"""The machines that random programs run on, and what a program's text must say differently for each."""
from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from pathlib import Path


class Cpu(Enum):
    VM = "vm"
    MOS6502 = "6502"
    M68000 = "68000"


@dataclass(frozen=True)
class InterruptLines:
    """Source text for each line of vm/interrupt_source.hpp that the machine has; `{}` is a handler's address."""

    irq: str = ""
    nmi: str = ""
    enable: tuple[str, ...] = ()
    remove: tuple[str, ...] = ("sys.restore_irq()",)

    def installers(self) -> list[str]:
        return [each for each in (self.irq, self.nmi) if each]


@dataclass(frozen=True)
class Machine:
    name: str
    cpu: Cpu
    interrupts: InterruptLines = InterruptLines()
    free_addresses: tuple[int, ...] = ()  # for blocks: one with room for arrays, and one with room for subs too
    is_rom: bool = False
    is_small: bool = False  # a valid program may be refused as too large
    is_board: bool = False

    @property
    def target(self) -> str:
        return str(Path(__file__).with_name(f"{self.name}.properties")) if self.is_board else self.name


ONE_IRQ = InterruptLines(irq="sys.set_irq({})")
BOARD_LINES = InterruptLines("sys.set_irq({})", "sys.set_nmi({})", remove=("sys.restore_irq()", "sys.set_nmi(0)"))
# The library has no handlers for this board, so interrupts.py writes the entries.
VIRT_LINES = InterruptLines("set_level4({})", "set_level6({})", enable=("sys.clear_irqd()",),
                            remove=("sys.set_irqd()", "pokel($70, 0)", "pokel($78, 0)"))
MEGA_DRIVE_LINES = InterruptLines("sys.set_rasterirq({}, 8)", "sys.set_irq({})")

MACHINES = {each.name: each for each in [
    Machine("virtual", Cpu.VM),
    Machine("virtual32", Cpu.VM),
    Machine("c64", Cpu.MOS6502, ONE_IRQ, (0xc000, 0x8000)),
    Machine("c64-cartridge", Cpu.MOS6502, ONE_IRQ, (0xbe00, 0xb000), is_rom=True, is_small=True),
    Machine("nes", Cpu.MOS6502, InterruptLines(nmi="sys.set_irq({})"), (0xf000, 0xd000), is_rom=True, is_small=True),
    Machine("board", Cpu.MOS6502, BOARD_LINES, (0xf000, 0xd000), is_rom=True, is_board=True),
    Machine("board_65c02", Cpu.MOS6502, BOARD_LINES, (0xf000, 0xd000), is_rom=True, is_board=True),
    Machine("qemu68k", Cpu.M68000, VIRT_LINES, (0x90000, 0x80000)),
    Machine("megadrive", Cpu.M68000, MEGA_DRIVE_LINES, (0x18000, 0x10000), is_rom=True),
]}
