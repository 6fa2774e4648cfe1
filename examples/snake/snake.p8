; Snake's screens, sounds and timing, for three machines:
;
;     poly8 build snake.p8 --target nes
;     poly8 build snake.p8 --target megadrive
;     poly8 build snake.p8 --target c64 --format crt
%import rules
%encoding iso
%assert target.name in ["nes", "megadrive", "c64"], "Snake is for nes, megadrive or c64"

main {
    sub start() {
        machine.setup()
        rules.new_game()
        repeat {
            game.show_level()
            game.title()
            rules.new_game()
            do game.play_level()  until rules.lives == 0
            game.text(8, 9, " GAME OVER ")
            repeat 120  game.next_frame()
        }
    }
}

game {
    const ubyte START = 16    ; among the buttons, where a direction is 1 << direction
    const ubyte TOP = 2       ; the board's first row

    ; MIDI notes, three frames each. Each tune ends with 0.
    const ubyte[] TUNES = [0,
        72, 79, 0,
        72, 76, 79, 84, 0,
        60, 64, 67, 72, 67, 72, 76, 79, 84, 84, 0,
        55, 53, 52, 50, 48, 48, 48, 0]
    const ubyte[] TUNE_OF_EVENT = [0, 1, 4, 9, 20]

    uword best
    ubyte held, pressed, note, note_frames

    sub buttons(bool up, bool right, bool down, bool left, bool start) -> ubyte {
        ubyte bits = up as ubyte
        if right  bits |= 1 << rules.Direction::RIGHT
        if down  bits |= 1 << rules.Direction::DOWN
        if left  bits |= 1 << rules.Direction::LEFT
        if start  bits |= START
        return bits
    }

    sub title() {
        text(8, 6, " S N A K E ")
        text(7, 17, " PRESS START ")
        do {
            void math.rnd()
            next_frame()
        } until pressed & START != 0
    }

    sub play_level() {
        show_level()
        repeat 40  next_frame()
        rules.Event event
        do {
            repeat rules.frames_per_step() {
                next_frame()
                ubyte wanted = if rules.turns.count == 0  held  else  pressed
                for ubyte direction in 0 to 3 {
                    if wanted & (1 << direction) != 0  rules.steer(direction as rules.Direction)
                }
            }
            event = rules.advance()
            while rules.changes.count != 0  show_cell(queues.take(rules.changes))
            if event != rules.Event::MOVED {
                note = TUNE_OF_EVENT[event]
                show_status()
            }
        } until event >= rules.Event::CLEARED
        repeat 45  next_frame()
        if rules.lives != 0  rules.start_level()
    }

    sub next_frame() {
        sys.waitvsync()
        ubyte now = machine.buttons()
        pressed = now & ~held
        held = now
        if note_frames != 0 {
            note_frames--
        } else if note != 0 {
            machine.tone(TUNES[note])
            note = if TUNES[note] == 0 0 else note + 1
            note_frames = 2
        }
    }

    sub show_level() {
        text(0, 0, "SCORE       BEST       L   *")
        show_status()
        uword cell
        for cell in 0 to rules.CELLS - 1  show_cell(cell)
    }

    sub show_status() {
        best = max(best, rules.score)
        number(10, rules.score, 5)
        number(21, best, 5)
        number(24, rules.level + 1, 1)
        number(26, rules.lives, 1)
    }

    sub show_cell(uword cell) {
        machine.tile(lsb(cell % rules.WIDTH), lsb(cell / rules.WIDTH) + TOP, rules.board[cell])
    }

    ; The tiles from 32 up are the characters of ASCII.
    sub text(ubyte x, ubyte y, str words) {
        while words[0] != 0 {
            machine.tile(x, y, words[0])
            words++
            x++
        }
    }

    sub number(ubyte right, T value, ubyte digits) generic(T) {
        repeat digits {
            machine.tile(right, 0, '0' + (value % 10 as ubyte))
            value /= 10
            right--
        }
    }
}

; Each `machine` has setup(), buttons(), tile(x, y, number) on a field of 28 by 22, and tone(note), with 0 for silence.
%if target.name == "c64" {
    %import fixed
    %memtop $3800

    machine {
        const uword CHARACTERS = $3800
        const ubyte LOWEST_NOTE = 48
        const uword[] PITCHES = [pitch_of(note) for note in LOWEST_NOTE to 84]

        ; The SID's frequency for a MIDI note, on a PAL machine. Only the compiler runs this.
        sub pitch_of(ubyte note) -> uword {
            fixed.q16 pitch = 2227.5
            repeat note - LOWEST_NOTE  pitch *= 1.0594631
            return fixed.round(pitch) as uword
        }

        sub setup() {
            sys.set_irqd()
            sys.memcopy(&art.tiles, CHARACTERS, 96 * 8)
            sys.memset(cbm.Screen, 1000, 0)
            c64.VMCSB = $1e
            c64.EXTCOL = 0
            c64.BGCOL0 = 0
            c64.MVOL = 15
            c64.SR1 = $a0
            c64.PW1 = $0800
        }

        ; The joystick is in port 2.
        sub buttons() -> ubyte {
            c64.CIA1PRA = $ff
            ubyte stick = c64.CIA1PRA
            return game.buttons(stick & 1 == 0, stick & 8 == 0, stick & 2 == 0, stick & 4 == 0, stick & 16 == 0)
        }

        sub tile(ubyte x, ubyte y, ubyte number) {
            uword cell = (y as uword) * 40 + x + 86
            @(cbm.Screen + cell) = number
            @(cbm.Colors + cell) = colour_of(number)
        }

        sub colour_of(ubyte number) -> ubyte {
            when number {
                rules.WALL -> return 8
                rules.APPLE, '*' -> return 10
                rules.GEM -> return 3
            }
            return if number < 32  13  else  7
        }

        sub tone(ubyte note) {
            if note != 0  c64.FREQ1 = PITCHES[note - LOWEST_NOTE]
            c64.CR1 = if note == 0  $40  else  $41
        }
    }
} else {
    %import pads
    %import tones

    machine {
        %if target.name == "nes" {
            const ubyte VOLUME = 10

            sub setup() {
                ppu.load_tiles(0, &art.tiles, 96)
                ppu.set_palette(0, $2a, $16, $37)
            }

            sub tile(ubyte x, ubyte y, ubyte number) {
                ppu.set_tile(x + 2, y + 4, number)
            }
        } else {
            const ubyte VOLUME = 12

            sub setup() {
                vdp.load_tiles(0, &art.tiles, 96)
                vdp.set_color(1, vdp.rgb(2, 6, 2))
                vdp.set_color(2, vdp.rgb(6, 1, 1))
                vdp.set_color(3, vdp.rgb(7, 7, 5))
            }

            sub tile(ubyte x, ubyte y, ubyte number) {
                vdp.set_tile(x + 6, y + 3, number)
            }
        }

        sub buttons() -> ubyte {
            ubyte pad = pads.read(0)
            return game.buttons(pad & pads.UP != 0, pad & pads.RIGHT != 0, pad & pads.DOWN != 0, pad & pads.LEFT != 0,
                                pad & (pads.START | pads.A) != 0)
        }

        sub tone(ubyte note) {
            if note == 0  tones.stop(tones.PULSE1)  else  tones.play(tones.PULSE1, note, VOLUME)
        }
    }
}

art {
tiles:
    %if target.name == "c64" {
        %tiles "tiles_mono.png"
    } else {
        %tiles "tiles.png"
    }
}
