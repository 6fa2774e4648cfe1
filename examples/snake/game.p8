; Snake's screens, sounds and timing. Each snake_*.p8 supplies the block `machine`:
;   setup(), wait_frame(), buttons() -> ubyte, tile(x, y, number) on a field of 28 by 22, and tone(note), 0 for silence.
%import rules
%encoding iso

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
    ubyte[] tunes = [0,
        72, 79, 0,
        72, 76, 79, 84, 0,
        60, 64, 67, 72, 67, 72, 76, 79, 84, 84, 0,
        55, 53, 52, 50, 48, 48, 48, 0]
    ubyte[] tune_of_event = [0, 1, 4, 9, 20]

    uword best
    ubyte held, pressed, note, note_frames

    sub buttons(bool up, bool right, bool down, bool left, bool start) -> ubyte {
        ubyte bits = up as ubyte
        if right  bits |= 1 << rules.RIGHT
        if down  bits |= 1 << rules.DOWN
        if left  bits |= 1 << rules.LEFT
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
        ubyte event
        do {
            repeat rules.frames_per_step() {
                next_frame()
                ubyte wanted = if rules.turns.count == 0  held  else  pressed
                ubyte direction
                for direction in rules.UP to rules.LEFT {
                    if wanted & (1 << direction) != 0  rules.steer(direction)
                }
            }
            event = rules.advance()
            while rules.changes.count != 0  show_cell(queues.take(rules.changes))
            if event != rules.Event::MOVED {
                note = tune_of_event[event]
                show_status()
            }
        } until event >= rules.Event::CLEARED
        repeat 45  next_frame()
        if rules.lives != 0  rules.start_level()
    }

    sub next_frame() {
        machine.wait_frame()
        ubyte now = machine.buttons()
        pressed = now & ~held
        held = now
        if note_frames != 0 {
            note_frames--
        } else if note != 0 {
            machine.tone(tunes[note])
            note = if tunes[note] == 0 0 else note + 1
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
