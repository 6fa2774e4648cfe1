"""Boots ROMs in MAME with no display, presses buttons, and brings back their RAM, their picture and what they print."""
from __future__ import annotations

import os
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness import TIMEOUT_S

MAME = shutil.which("mame", path=os.environ["PATH"] + os.pathsep + "/usr/games") or "mame"
OPEN_ROMS = Path("/usr/share/open-roms/C64")


@dataclass(frozen=True)
class Machine:
    arguments: tuple[str, ...]
    cpu: str
    ram: range
    pad: str                    # the input port of the first pad
    console: str                # Lua that hands each printed byte to `put`


NES = Machine(("nes",), ":maincpu", range(0x800), ":ctrl1:joypad:JOYPAD",
              'tap = memory:install_write_tap(0x4018, 0x4018, "console", function(_, data) put(data) end)')
# The Open ROMs stand in for Commodore's. What is printed is in A when CHROUT jumps through its vector.
C64 = Machine(("c64p", "-rompath", "roms", "-iec8", ""), ":u7", range(0x8000), ":joy2:joy:JOY",
              'tap = memory:install_read_tap(0x326, 0x326, "console", function()\n'
              '  if cpu.state["CURPC"].value == 0xffd2 then put(cpu.state["A"].value) end end)')
MEGA_DRIVE = Machine(("genesis",), ":maincpu", range(0xff0000, 0x1000000), ":ctrl1:mdpad:PAD",
                     'tap = memory:install_write_tap(0xa10000, 0xa10001, "console", function(_, data) put(data) end)')

SCRIPT = """
local machine, frame = manager.machine, 0
cpu = machine.devices["%(cpu)s"]
memory = cpu.spaces["program"]
local printed = {}
function put(byte) printed[#printed + 1] = string.char(byte & 255) end
local function save(name, bytes)
  local file = io.open(name, "wb")
  file:write(bytes)
  file:close()
end
%(console)s
%(extra)s
local presses = {%(presses)s}
emu.register_frame_done(function()
  frame = frame + 1
  for _, press in ipairs(presses) do
    if frame == press[2] or frame == press[3] then
      machine.ioport.ports["%(pad)s"].fields[press[1]]:set_value(frame == press[2] and 1 or 0)
    end
  end
  if not ending and (%(until)s) then ending = frame + 3 end  -- so that the picture catches up
  if frame < math.min(ending or %(frames)d, %(frames)d) then return end
  local ram = {}
  for at = %(first)d, %(last)d do ram[#ram + 1] = string.char(memory:read_u8(at)) end
  local screen = machine.screens:at(1)
  save("picture", string.pack("<I4", screen.width) .. (screen:pixels()))
  save("printed", table.concat(printed))
  save("ram", table.concat(ram))
  machine.video:snapshot()
  os.exit(0)  -- machine:exit() crashes now and then
end)
"""


@dataclass
class Press:
    button: str     # as MAME names it, such as "P1 A" or "P1 Right"
    first: int      # the frame in which it goes down
    last: int       # and the one in which it comes up


@dataclass
class Boot:
    ram_start: int
    ram: bytes
    printed: bytes
    width: int
    pixels: list[int]   # 0xRRGGBB, row by row
    png: bytes

    def read(self, address: int, size: int = 1) -> bytes:
        return self.ram[address - self.ram_start:][:size]

    def pixel(self, x: int, y: int) -> int:
        return self.pixels[y * self.width + x]

    def shape(self, x: int, y: int, background: int) -> list[int]:
        """The eight by eight pixels at x, y as a byte for each row, with a bit where they are not the background."""
        return [sum((self.pixel(x + column, y + row) != background) << 7 - column for column in range(8))
                for row in range(8)]


def from_petscii(printed: bytes) -> str:
    """As the simulator's console shows it."""
    letters = {13: "\n", **{code: chr(code) for code in range(0x20, 0x5e)},
               **{code: chr(code + 0x20) for code in range(0x41, 0x5b)},
               **{code: chr(code - 0x80) for code in range(0xc1, 0xdb)}}
    return "".join(letters.get(code, "") for code in printed)


def banking_logic() -> bytes:
    """The fuse map of the C64's PLA, which MAME needs as a ROM, from the machine's documented memory map."""
    inputs = "cas loram hiram charen va14 a15 a14 a13 a12 ba aec rd exrom game va13 va12".split()
    not_ram, basic, kernal, characters, colors, io, rom_low, rom_high = (1 << bit for bit in range(8))
    d000, ultimax, large = "a15 a14 !a13 a12 !aec ", " exrom !game", " !exrom !game"
    terms = [("loram hiram a15 !a14 a13 !aec rd game", basic), ("loram hiram a15 !a14 !a13 !aec rd !exrom", rom_low),
             ("hiram a15 !a14 a13 !aec rd" + large, rom_high), ("cas", 0)]
    terms += [(when + ultimax, out) for when, out in (
        ("a15 !a14 !a13 !aec", rom_low), ("a15 a14 a13 !aec", rom_high), ("va13 va12 aec", rom_high),
        (d000 + "ba rd", io), (d000 + "!rd", io), ("!a15 !a14 a12", 0), ("!a15 !a14 a13", 0), ("!a15 a14", 0),
        ("a15 !a14 a13", 0), ("a15 a14 !a13 !a12", 0))]
    for mode in (" game", large):
        terms += [("hiram a15 a14 a13 !aec rd" + mode, kernal), ("va14 !va13 va12 aec" + mode, characters)]
        for line in ("hiram", "loram"):
            terms += [(d000 + line + " charen ba rd" + mode, io), (d000 + line + " charen !rd" + mode, io)]
            if (line, mode) != ("loram", large):
                terms += [(d000 + line + " !charen rd" + mode, characters)]
    terms = [(when, out | not_ram) for when, out in terms] + [("!cas " + d000 + "!rd", colors)]
    bits: list[int] = []
    for when, out in terms + [("", 0)] * (48 - len(terms)):
        for name in inputs:
            bits += ["!" + name not in when.split(), name not in when.split()]
        bits += [not out >> bit & 1 for bit in range(8)]
    bits += [0] + [1] * 7
    return struct.pack(">I", len(bits)) + sum(bit << at for at, bit in enumerate(bits)).to_bytes(241, "little")


def install_c64_roms(folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, chip in (("basic", "901226-01.u3"), ("kernal", "901227-03.u4"), ("chargen", "901225-01.u5")):
        shutil.copy(OPEN_ROMS / name, folder / chip)
    (folder / "906114-01.u17").write_bytes(banking_logic())


def in_small_chips(crt: bytes) -> bytes:
    """MAME reads 8 KB from each CHIP packet of a C64 cartridge, though the format has one packet for 16 KB."""
    header, address, rom = crt[:0x40], struct.unpack_from(">H", crt, 0x4c)[0], crt[0x50:]
    return header + b"".join(struct.pack(">4sI4H", b"CHIP", 0x2010, 0, 0, address + at, 0x2000) + rom[at:at + 0x2000]
                             for at in range(0, len(rom), 0x2000))


def boot(machine: Machine, image: Path | None, frames: int, presses: Iterable[Press] = (), until: str = "false",
         extra: str = "") -> Boot:
    """Runs for `frames`, or until the Lua condition `until` holds. `extra` is Lua that runs first; both may use `cpu`,
    `memory` and `put`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if machine is C64:
            install_c64_roms(folder / "roms" / "c64")
        if image and image.suffix == ".crt":
            (folder / image.name).write_bytes(in_small_chips(image.read_bytes()))
            image = folder / image.name
        (folder / "run.lua").write_text(SCRIPT % {
            "cpu": machine.cpu, "console": machine.console, "pad": machine.pad, "frames": frames, "until": until,
            "extra": extra, "first": machine.ram[0], "last": machine.ram[-1],
            "presses": ", ".join(f'{{"{press.button}", {press.first}, {press.last}}}' for press in presses)})
        options = (f"-noreadconfig -noplugins -video none -sound none -nothrottle -skip_gameinfo -seconds_to_run "
                   f"{frames // 50 + 2} -snapshot_directory . -snapname shot -autoboot_script run.lua")
        cartridge = ["-cart", image.resolve()] if image else []
        done = subprocess.run([MAME, *machine.arguments, *cartridge, *options.split()], cwd=folder,
                              env={**os.environ, "SDL_VIDEODRIVER": "dummy"}, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, timeout=TIMEOUT_S)
        if not (folder / "ram").exists():
            raise AssertionError(f"MAME did not finish its script:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        picture = (folder / "picture").read_bytes()
        width, *pixels = struct.unpack(f"<{len(picture) // 4}I", picture)
        return Boot(machine.ram[0], (folder / "ram").read_bytes(), (folder / "printed").read_bytes(), width,
                    [pixel & 0xffffff for pixel in pixels], (folder / "shot.png").read_bytes())
