; targets: c64
; Assembly passes the base of floats.pow in FAC2, and the power in FAC1. The simulator has no BASIC ROM, so the program
; switches that out, and puts stand-ins for its routines in the RAM below.
%import textio
%import floats
%zeropage basicsafe

main {
    const ubyte JMP = $4c
    float @shared fac1
    float @shared fac2

    sub start() {
        @(1) = $36
        install(&floats.MOVFM, &load)
        install(&floats.MOVMF, &store)
        install(&floats.MOVFA, &copy)

        fac2 = 2.0
        fac1 = 3.0
        %asm {{
            jsr  floats.pow
        }}
        @(1) = $37
        txt.print_ub(fac1 as ubyte)
    }

    sub install(uword entry, uword routine) {
        @(entry) = JMP
        pokew(entry + 1, routine)
    }

    sub load(uword address) { fac1 = peekf(address) }
    sub store_at(uword address) { pokef(address, fac1) }
    sub copy() { fac1 = fac2 }

    asmsub store(uword address @XY) {
        %asm {{
            txa
            jmp  p8b_main.p8s_store_at
        }}
    }
}

; expected from: 2 to the power of 3
