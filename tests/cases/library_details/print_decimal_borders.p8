; targets: c64 cx16 virtual
; Each side of every border in the routines that find decimal digits.
%import textio

main {
    uword[] values = [0, 9, 10, 99, 100, 101, 199, 200, 255, 256, 767, 768, 999, 1000, 1009, 9999,
                      10000, 10001, 25599, 25600, 51199, 51200, 59999, 65535]

    sub start() {
        for value in values {
            txt.print_uw(value)
            txt.spc()
            txt.print_uw0(value)
            txt.spc()
            txt.print_ub(lsb(value))
            txt.spc()
            txt.print_ub0(lsb(value))
            txt.nl()
        }
    }
}

; expected from: arithmetic
