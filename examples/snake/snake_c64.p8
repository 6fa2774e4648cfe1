; poly8 build snake_c64.p8 --target c64 --format crt
; The joystick is in port 2.
%import game
%memtop $3800

machine {
    const uword CHARACTERS = $3800

    ; The SID's frequencies for the octave from MIDI note 84, on a PAL machine.
    uword[] pitches = [17820, 18880, 20003, 21192, 22452, 23787, 25202, 26700, 28288, 29970, 31752, 33640]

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

    sub wait_frame() {
        sys.waitvsync()
    }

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
            rules.APPLE, iso:'*' -> return 10
            rules.GEM -> return 3
        }
        return if number < 32  13  else  7
    }

    sub tone(ubyte note) {
        if note != 0  c64.FREQ1 = pitches[note % 12] >> (7 - note / 12)
        c64.CR1 = if note == 0  $40  else  $41
    }
}

art {
tiles:
    %tiles "tiles_mono.png"
}
