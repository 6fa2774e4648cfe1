; targets: virtual c64 qemu68k
; Decimal mode holds in the subs that are called in it, and on the paths that turned it on. Loops, indexes, `++` and the
; library stay binary.
%import textio
%import bcd
%zeropage basicsafe
main {
    ubyte[13] cells
    bool @shared yes = true
    bool @shared no = false

    sub plus(ubyte a, ubyte b) -> ubyte {
        return a + b
    }

    sub maybe(bool decimal) -> ubyte {
        ubyte sum = $19
        if decimal
            bcd.setbcd()
        sum += $03
        bcd.clearbcd()
        return sum
    }

    sub show(ubyte value) {
        txt.print_ubhex(value, false)
        txt.spc()
    }

    sub show_long(long value) {
        txt.print_uwhex(msw(value), false)
        txt.print_uwhex(lsw(value), false)
        txt.spc()
    }

    sub start() {
        uword score = $0099
        long big = $09999999
        bcd.setbcd()
        score += $0033
        txt.print_uwhex(score, false)
        txt.spc()
        score -= $0033
        txt.print_uwhex(score, false)
        txt.spc()
        big += 1
        show_long(big)
        big -= 1
        show_long(big)

        ubyte small = $95
        small += $10
        bcd.clearbcd()
        if_cs txt.print("carry ")
        show(small)
        bcd.setbcd()
        small -= $06
        if_cc txt.print("borrow ")
        txt.print_ubhex(small, false)
        txt.nl()

        small = 9
        small++
        show(small)
        small = 9
        small += 1
        show(small)
        show(plus($19, $03))
        bcd.clearbcd()
        show(plus($19, $03))
        show(maybe(yes))
        txt.print_ubhex(maybe(no), false)
        txt.nl()

        cells[0] = $09
        bcd.setbcd()
        for ubyte i in 0 to 11
            cells[i + 1] = cells[i] + 1
        bcd.clearbcd()
        for i in 1 to 12
            show(cells[i])
        txt.nl()
    }
}

; expected from: working through the program
