; Where a flood fill keeps the spans that are still to do.
%option no_symbol_prefixing, ignore_unused

prog8_fill_memory {
    const uword SIZE = $2000
    private const pointer SPANS = memory("prog8_fill_spans", SIZE, 0)

    ; Keeps two words.
    sub store(uword at, uword first, uword second) {
        pokew(SPANS + at, first)
        pokew(SPANS + at + 2, second)
    }

    ; The words that `store` kept.
    sub fetch(uword at) -> uword, uword {
        return peekw(SPANS + at), peekw(SPANS + at + 2)
    }
}
