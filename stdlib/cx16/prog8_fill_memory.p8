; Where a flood fill keeps the points that are still to do: a bank of high RAM.
%option no_symbol_prefixing, ignore_unused

prog8_fill_memory {
    const uword SIZE = $2000
    private const uword WINDOW = $a000

    ubyte bank

    ; Keeps a point in four bytes, leaving the current bank selected.
    sub store(uword at, uword x, uword y) {
        ubyte current = cx16.getrambank()
        cx16.rambank(bank)
        pokew(WINDOW + at, x)
        pokew(WINDOW + at + 2, y)
        cx16.rambank(current)
    }

    ; The point that `store` kept.
    sub fetch(uword at) -> uword, uword {
        ubyte current = cx16.getrambank()
        cx16.rambank(bank)
        uword x = peekw(WINDOW + at)
        uword y = peekw(WINDOW + at + 2)
        cx16.rambank(current)
        return x, y
    }
}
