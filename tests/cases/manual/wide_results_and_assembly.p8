; targets: c64
; Assembly that calls an ordinary sub finds a long in r14 and r15, and later results from r15 down.
%import textio
%zeropage basicsafe

main {
    sub start() {
        %asm {{
            jsr  p8s_large
        }}
        show(cx16.r14r15sl)
        %asm {{
            lda  #3
            ldy  #4
            jsr  p8s_several
            sta  cx16.r0L
        }}
        cx16.r1 = cx16.r15
        cx16.r2L = cx16.r14L
        show(cx16.r0L)
        show(cx16.r1)
        show(cx16.r2L)
        txt.nl()
    }

    sub large() -> long {
        return 1234567
    }

    sub several(ubyte first, ubyte second) -> ubyte, uword, ubyte {
        return first + second, first * $0100, second
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
