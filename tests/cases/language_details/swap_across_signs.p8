; The two places exchange their bits.
; expected from: arithmetic
%import textio

main {
    sub start() {
        ubyte @shared level = 200
        byte @shared change = -1
        swap(level, change)
        txt.print_ub(level)
        txt.spc()
        txt.print_b(change)
        txt.nl()

        uword[] places = [1, 40000]
        word @shared offset = -2
        swap(offset, places[1])
        txt.print_uw(places[1])
        txt.spc()
        txt.print_w(offset)
    }
}
