; targets: pet32
; The editor's line is 80 characters long on a wide PET, and on a narrow one where two rows are linked.
%import textio
%zeropage basicsafe

main {
    &ubyte last_column = $d5
    &ubyte first_link = $e0

    sub start() {
        show(39, $80)
        show(79, $80)
        show(79, 0)
    }

    sub show(ubyte last, ubyte link) {
        last_column = last
        first_link = link
        txt.plot(3, 24)
        txt.print_ub(txt.width())
        txt.spc()
        txt.print_uw(peekw($c4) - cbm.Screen)
        txt.nl()
    }
}

; expected from: arithmetic
