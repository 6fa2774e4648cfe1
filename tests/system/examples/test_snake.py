"""The example game: its rules on the virtual target, and each of its ROMs played in MAME by a script.

With $SCREENSHOTS set to a folder, the pictures are saved there.
"""
import os
from pathlib import Path

from harness import ROOT, ProgramTest, mame, poly8

GAME = ROOT / "examples" / "snake"
WIDTH, CELLS, WALL, GEM, HEAD = 28, 560, 1, 3, 4
FOUR = [0x6c, 0x6c, 0x6c, 0x7e, 0x0c, 0x0c, 0x0c, 0x00]

# Finds the board by its top wall, and steers for the apple until the gem shows that the snake has eaten four.
PLAYER = """
local board, frames = nil, 0
local pad = manager.machine.ioport.ports["%(pad)s"].fields
local buttons, steps = {[0] = "P1 Up", "P1 Right", "P1 Down", "P1 Left"}, {[0] = -28, 1, 28, -1}
local function cell(at) return memory:read_u8(board + at) end
sound = memory:install_write_tap(%(first_sound)d, %(last_sound)d, "sound", function() if board then put(1) end end)
function play()
  frames = frames + 1
  if frames < %(start)d then return false end
  if not board then
    local run = 0
    for at = %(first)d, %(last)d do
      run = memory:read_u8(at) == 1 and run + 1 or 0
      if run == 29 and memory:read_u8(at + 1) == 0 then board = at - 28 break end
    end
    return false
  end
  local head, apple
  for at = 0, 559 do
    local thing = cell(at)
    if thing == 2 then apple = at elseif thing == 3 then return true end
    if thing >= 4 and thing < 8 then head = at end
  end
  if not (head and apple) then return false end
  local best, nearest = nil, 99
  for way = 0, 3 do
    local at = head + steps[way]
    local distance = math.abs(at %% 28 - apple %% 28) + math.abs(at // 28 - apple // 28)
    if cell(at) ~= 1 and cell(at) < 4 and distance < nearest then best, nearest = way, distance end
  end
  for way = 0, 3 do pad[buttons[way]]:set_value(way == best and 1 or 0) end
  return false
end
"""


class Snake(ProgramTest):
    def test_rules(self) -> None:
        for target in ("virtual", "c64", "qemu68k"):
            run = self.succeeds(poly8("test", GAME / "rules_test.p8", "--target", target))
            self.assertIn("10 passed, 0 failed", run.output)

    def play(self, machine: mame.Machine, image: str, flags: list[str], start: mame.Press, sound: range,
             origin: tuple[int, int]) -> None:
        self.succeeds(poly8("build", GAME / "snake.p8", *flags, "--out", self.folder))
        player = PLAYER % {"pad": machine.pad, "start": start.last, "first": machine.ram[0], "last": machine.ram[-1] - 1,
                           "first_sound": sound[0], "last_sound": sound[-1]}
        boot = mame.boot(machine, self.folder / image, 2000, [start], until="play()", extra=player)
        if "SCREENSHOTS" in os.environ:
            Path(os.environ["SCREENSHOTS"], f"snake_{flags[1]}.png").write_bytes(boot.png)
        board = boot.ram[boot.ram.index(bytes([WALL] * (WIDTH + 1) + [0])):][:CELLS]
        self.assertEqual(board.count(GEM), 1)
        self.assertIn(sum(thing >= HEAD for thing in board), range(6, 13))
        self.assertGreater(len(boot.printed), 8, "writes to the sound chip")
        left, top = origin
        black = boot.pixel(left + 5 * 8, top)
        self.assertEqual(boot.shape(left + 9 * 8, top, black), FOUR, "the tens of the score")
        drawn = [any(boot.shape(left + at % WIDTH * 8, top + 16 + at // WIDTH * 8, black)) for at in range(CELLS)]
        self.assertEqual(drawn, [thing != 0 for thing in board])

    def test_nes(self) -> None:
        self.play(mame.NES, "snake.nes", ["--target", "nes"], mame.Press("P1 Start", 100, 105),
                  range(0x4000, 0x4004), (16, 32))

    def test_c64_cartridge(self) -> None:
        self.play(mame.C64, "snake.crt", ["--target", "c64", "--format", "crt"], mame.Press("P1 Button 1", 150, 155),
                  range(0xd400, 0xd405), (80, 51))

    def test_mega_drive(self) -> None:
        self.play(mame.MEGA_DRIVE, "snake.bin", ["--target", "megadrive"], mame.Press("P1 Start", 60, 65),
                  range(0xc00010, 0xc00012), (48, 24))
