; A constant cannot come from a sub that uses it or declares it, and a list is made only from constants.

main {
    const A = first()
    const ubyte[] table = [entry(n) for n in 0 to 2]    ; error: 'table' is needed to work out its own value
    ubyte[] cells = [1, 2]
    const ubyte[] copy = [cell for cell in cells]       ; error: 'cells' is neither
    const ubyte[] squares = [n * n for n in 0 to 99]    ; error: 256 does not fit

    sub first() -> ubyte { return second() }
    sub second() -> ubyte { return A }                  ; error: 'A' is needed to work out its own value
    sub entry(ubyte n) -> ubyte { return table[n] }

    sub third(ubyte n) -> ubyte {
        const B = third(1)                              ; error: itself needs this constant
        return B + n
    }

    sub start() {
    }
}
