; expected from: worked through: $03ff + 1 is $0400, and $0300 - 1 is $02ff
; The bytes of a word that is stepped in place are elements with different indexes, and a 6502 has one X for both.
%import textio
%zeropage basicsafe
main {
    ubyte[4] @shared lo = [10, 255, 30, 0]
    ubyte[4] @shared hi = [3, 2, 3, 4]
    ubyte[2] @shared lows = [1, 3]
    ubyte[2] @shared highs = [2, 0]
    sub start() {
        up()
        show()
        down()
        show()
    }
    sub up() {
        ubyte a = lows[0]
        ubyte b = highs[0]
        uword w = mkword(hi[b], lo[a]) + 1
        lo[a] = lsb(w)
        hi[b] = msb(w)
    }
    sub down() {
        ubyte a = lows[1]
        ubyte b = highs[1]
        uword w = mkword(hi[b], lo[a]) - 1
        lo[a] = lsb(w)
        hi[b] = msb(w)
    }
    sub show() {
        for ubyte k in 0 to 3 {
            txt.print_ub(lo[k])
            txt.spc()
            txt.print_ub(hi[k])
            txt.nl()
        }
    }
}
