; Where a flood fill keeps the spans that are still to do: a bank of high RAM.
%option no_symbol_prefixing, ignore_unused

prog8_fill_memory {
    const uword SIZE = $2000
    private const uword WINDOW = $a000

    ubyte bank

    ; Keeps two words, leaving the current bank selected.
    sub store(uword at, uword first, uword second) {
        ubyte current = cx16.getrambank()
        cx16.rambank(bank)
        pokew(WINDOW + at, first)
        pokew(WINDOW + at + 2, second)
        cx16.rambank(current)
    }

    ; The words that `store` kept.
    sub fetch(uword at) -> uword, uword {
        ubyte current = cx16.getrambank()
        cx16.rambank(bank)
        uword first = peekw(WINDOW + at)
        uword second = peekw(WINDOW + at + 2)
        cx16.rambank(current)
        return first, second
    }
}
