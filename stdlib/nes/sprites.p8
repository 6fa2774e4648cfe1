; The NES's 64 sprites. They are kept in RAM, and copied to the PPU in each frame.
%option no_symbol_prefixing, ignore_unused

sprites {
    const ubyte COUNT = 64

    ; Added to a palette, 0 to 3, these make a sprite's attributes.
    const ubyte BEHIND = $20
    const ubyte FLIP_X = $40
    const ubyte FLIP_Y = $80

    ; Four bytes for each sprite: the line above it, its tile, its attributes and its left edge.
    &ubyte[256] table = $0200

    private const ubyte HIDDEN = $ff

    ; Shows a sprite, with its top left pixel at x, y. The PPU cannot draw one on line 0.
    sub set(ubyte number, ubyte x, ubyte y, ubyte tile, ubyte attributes) {
        ubyte at = number << 2
        table[at + 1] = tile
        table[at + 2] = attributes
        table[at + 3] = x
        table[at] = y - 1
    }

    ; Moves a sprite, and shows it if it was hidden.
    sub move(ubyte number, ubyte x, ubyte y) {
        ubyte at = number << 2
        table[at + 3] = x
        table[at] = y - 1
    }

    ; Changes a sprite's tile: 0 is the one that ppu.load_tiles calls 256.
    sub set_tile(ubyte number, ubyte tile) {
        table[(number << 2) + 1] = tile
    }

    ; Hides a sprite.
    sub hide(ubyte number) {
        table[number << 2] = HIDDEN
    }

    ; Hides every sprite.
    sub hide_all() {
        ubyte number
        for number in 0 to COUNT - 1
            hide(number)
    }
}
