%import textio
%import sprites
%import pads
%import tones

main {
    ubyte x = 124
    ubyte y = 116
    uword beeps

    sub start() {
        ppu.load_tiles(256, &art.face, 2)
        ppu.set_palette(4, $28, $06, $02)
        txt.plot(2, 1)
        txt.print("Beeps: 0")
        repeat {
            sys.waitvsync()
            ubyte held = pads.read(0)
            if held & pads.LEFT != 0   x--
            if held & pads.RIGHT != 0  x++
            if held & pads.UP != 0     y--
            if held & pads.DOWN != 0   y++
            sprites.set(0, x, y, (held & pads.A != 0) as ubyte, 0)
            if pads.pressed(0) & pads.A != 0
                beep()
        }
    }

    sub beep() {
        tones.beep(tones.PULSE1, 69, 4)
        beeps++
        txt.column(9)
        txt.print_uw(beeps)
    }
}

art {
face:
    %tiles "face.png"
}
