; The Mega Drive's 80 sprites. They are kept in RAM, and sys.waitvsync copies them to the VDP.
%option no_symbol_prefixing, ignore_unused

sprites {
    const ubyte COUNT = 80

    ; The VDP counts positions from this far above and to the left of the screen.
    private const word MARGIN = 128

    ; Four words for each sprite: its top edge, its size and the number of the next one, its tile, and its left edge.
    private uword[COUNT * 4 as uword] table
    private ubyte linked

    ; The place of a sprite's first word, after linking it to the lower ones.
    private sub prepare(ubyte number) -> uword {
        while linked < number {
            table[linked * $0004 + 1] |= linked + 1
            linked++
        }
        sega.sprite_table = &table
        sega.sprite_words = (linked + 1) * $0004
        return number * $0004
    }

    ; Shows a sprite with its top left pixel at x, y. Add vdp.FLIP_X, vdp.PALETTE_1 and their kin to the tile's number.
    sub set(ubyte number, word x, word y, uword tile) {
        move(number, x, y)
        set_tile(number, tile)
    }

    ; Moves a sprite, and shows it if it was hidden.
    sub move(ubyte number, word x, word y) {
        if x <= -32 or x >= 320 or y <= -32 or y >= 240 {
            hide(number)
            return
        }
        uword at = prepare(number)
        table[at] = y + MARGIN as uword
        table[at + 3] = x + MARGIN as uword
    }

    ; Changes a sprite's tile.
    sub set_tile(ubyte number, uword tile) {
        table[prepare(number) + 2] = tile
    }

    ; Makes a sprite 1 to 4 tiles wide and high; it starts as 1 by 1. Its tiles run down each column in turn.
    sub set_size(ubyte number, ubyte columns, ubyte rows) {
        uword at = prepare(number) + 1
        table[at] = mkword(((columns - 1) & 3) << 2 | (rows - 1) & 3, lsb(table[at]))
    }

    ; Hides a sprite.
    sub hide(ubyte number) {
        table[prepare(number)] = 0
    }

    ; Hides every sprite.
    sub hide_all() {
        ubyte number
        for number in 0 to linked
            hide(number)
    }
}
