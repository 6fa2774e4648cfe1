; targets: virtual c64
; An address that reaches its use other than as data still points at its array.
%import textio
%import conv
%zeropage basicsafe
main {
    ubyte[4] by_bits = [1, 1, 1, 1]
    ubyte[4] by_counting = [1, 1, 1, 1]
    ubyte[4] by_search = [1, 1, 1, 1]
    ubyte[4] by_text = [1, 1, 1, 1]
    ubyte[4] by_table = [1, 1, 1, 1]
    ubyte[4] by_borrows = [1, 1, 1, 1]
    ubyte[4] by_choice = [1, 1, 1, 1]
    ubyte[256] identity = 0 to 255

    sub bits(uword from) -> uword {
        uword into
        uword bit = 1
        repeat 16 {
            if from & bit != 0
                into |= bit
            bit <<= 1
        }
        return into
    }

    sub counted(uword from) -> uword {
        uword into
        repeat from
            into++
        return into
    }

    sub searched(uword from) -> uword {
        uword into
        uword distance = $8000
        while distance != 0 {
            if into + distance <= from
                into += distance
            distance >>= 1
        }
        return into
    }

    sub borrowed(uword from) -> uword {
        uword into
        repeat {
            from -= 2
            if_cc break
            into += 2
        }
        if from == $ffff
            into++
        return into
    }

    sub chosen(ubyte from) -> ubyte {
        ubyte each
        while each != from
            each++
        return each
    }

    sub show(ubyte value, ubyte ending) {
        txt.print_ub(value)
        txt.chrout(ending)
    }

    sub start() {
        @(bits(&by_bits) + 1) = 9
        show(by_bits[1], ' ')
        @(counted(&by_counting) + 1) = 8
        show(by_counting[1], ' ')
        @(searched(&by_search) + 1) = 7
        show(by_search[1], ' ')
        @(conv.str2uword(conv.str_uw(&by_text)) + 1) = 6
        show(by_text[1], ' ')
        @(mkword(identity[msb(&by_table)], identity[lsb(&by_table)]) + 1) = 5
        show(by_table[1], ' ')
        @(borrowed(&by_borrows) + 1) = 4
        show(by_borrows[1], ' ')
        @(mkword(chosen(msb(&by_choice)), chosen(lsb(&by_choice))) + 1) = 3
        show(by_choice[1], '\n')
    }
}

; expected from: working through the program
