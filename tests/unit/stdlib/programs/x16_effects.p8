; targets: cx16
; VERA FX multiplies signed words, and writes its cache only at multiples of four.
%zeropage basicsafe
%import textio
%import verafx

main {
    sub start() {
        product(50000, 3)
        product(3, 50000)
        product(65535, 65535)

        verafx.clear(0, $101, $11, 1)
        cx16.vpoke(0, $104, $22)
        verafx.copy(0, $101, 0, $106, 1)
        for address in $100 to $10b
            txt.print_ubhex(cx16.vpeek(0, address), false)
        txt.nl()

        ; Clearing takes no notice of transparency, and leaves it on.
        verafx.transparency(true)
        verafx.clear(0, $100, 0, 1)
        cx16.vpoke(0, $104, 0)
        txt.print_ubhex(cx16.vpeek(0, $103), false)
        txt.print_ubhex(cx16.vpeek(0, $104), false)
        txt.nl()
    }

    sub product(uword first, uword second) {
        uword low = verafx.mult(first, second)
        txt.print_uwhex(cx16.r0, false)
        txt.print_uwhex(low, false)
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference and VERA's registers
