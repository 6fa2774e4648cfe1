; targets: c64 c128 pet32 cx16
; Unless BASIC has to survive, the virtual registers are in the zero page, and no variable shares their bytes.
%import textio
%zeropage kernalsafe

main {
    ubyte[40] @requirezp filler
    ubyte[] bytes = [5, 6]

    sub start() {
        sys.memset(&cx16.r0, 32, 0)
        cx16.r15 = &bytes
        for ubyte i in 0 to 39
            filler[i] = 99
        show(fetch())
        show(cx16.r0 + cx16.r7)
        txt.nl()
    }

    asmsub fetch() clobbers(Y) -> ubyte @A {
        %asm {{
            ldy  #1
            lda  (cx16.r15),y
            rts
        }}
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
