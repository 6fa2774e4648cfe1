; poly8 build snake_megadrive.p8 --target megadrive
%import game
%import pads
%import tones

machine {
    sub setup() {
        vdp.load_tiles(0, &art.tiles, 96)
        vdp.set_color(1, vdp.rgb(2, 6, 2))
        vdp.set_color(2, vdp.rgb(6, 1, 1))
        vdp.set_color(3, vdp.rgb(7, 7, 5))
    }

    sub wait_frame() {
        sys.waitvsync()
    }

    sub buttons() -> ubyte {
        ubyte pad = pads.read(0)
        return game.buttons(pad & pads.UP != 0, pad & pads.RIGHT != 0, pad & pads.DOWN != 0, pad & pads.LEFT != 0,
                            pad & (pads.START | pads.A) != 0)
    }

    sub tile(ubyte x, ubyte y, ubyte number) {
        vdp.set_tile(x + 6, y + 3, number)
    }

    sub tone(ubyte note) {
        if note == 0  tones.stop(tones.PULSE1)  else  tones.play(tones.PULSE1, note, 12)
    }
}

art {
tiles:
    %tiles "tiles.png"
}
