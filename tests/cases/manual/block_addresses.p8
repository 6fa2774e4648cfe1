; targets: virtual c64
; A block with an address stands there, and force_output keeps what nothing names.
%import textio
%zeropage basicsafe

main {
    sub start() {
        txt.print_uwhex(&placed.routine, true)
        show(placed.routine())
        show(@($3000))
        show(@($3002))
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

placed $2000 {
    sub routine() -> ubyte {
        return 12
    }
}

picture $3000 {
    %option force_output
    ubyte[] rows = [24, 60, 126]

    sub after() {
        cx16.r0++
    }
}

; expected from: working through the program
