; poly8 build snake_nes.p8 --target nes
%import game
%import pads
%import tones

machine {
    sub setup() {
        ppu.load_tiles(0, &art.tiles, 96)
        ppu.set_palette(0, $2a, $16, $37)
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
        ppu.set_tile(x + 2, y + 4, number)
    }

    sub tone(ubyte note) {
        if note == 0  tones.stop(tones.PULSE1)  else  tones.play(tones.PULSE1, note, 10)
    }
}

art {
tiles:
    %tiles "tiles.png"
}
