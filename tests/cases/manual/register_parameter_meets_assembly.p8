; targets: c64 cx16
; Assembly that opens a sub finds its arguments in A and Y, also when they are marked like @R5.
%import textio
%zeropage basicsafe

main {
    uword @shared seen

    sub start() {
        one_word(1234)
        two_bytes(3, 2)
    }

    sub one_word(uword value @R5) {
        %asm {{
            sta  p8v_seen
            sty  p8v_seen+1
        }}
        show(value)
    }

    sub two_bytes(ubyte low @R1, ubyte high) {
        %asm {{
            sta  p8v_seen
            sty  p8v_seen+1
        }}
        show(mkword(high, low))
    }

    sub show(uword value) {
        txt.print_uw(seen)
        txt.spc()
        txt.print_uw(value)
        txt.nl()
    }
}

; expected from: working through the program
