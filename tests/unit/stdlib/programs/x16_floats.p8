; targets: cx16
; Assembly may call the ROM's float routines by address, so importing the module selects their bank.
%zeropage basicsafe
%import textio
%import floats

main {
    sub start() {
        txt.print_ub(cx16.getrombank())
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference
