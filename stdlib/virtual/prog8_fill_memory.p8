; Where a flood fill keeps the points that are still to do.
%option no_symbol_prefixing, ignore_unused

prog8_fill_memory {
    const uword SIZE = $2000
    private const pointer POINTS = memory("prog8_fill_points", SIZE, 0)

    ; Keeps a point in four bytes.
    sub store(uword at, uword x, uword y) {
        pokew(POINTS + at, x)
        pokew(POINTS + at + 2, y)
    }

    ; The point that `store` kept.
    sub fetch(uword at) -> uword, uword {
        return peekw(POINTS + at), peekw(POINTS + at + 2)
    }
}
