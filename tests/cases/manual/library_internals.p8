; targets: c64
; Assembly written for Prog8 calls some of its library's inner routines, with arguments in the scratch words.
%import conv
%import textio
%zeropage basicsafe

main {
    str short = "abc"
    str long_one = "abcde"
    ubyte[8] copy
    const uword AREA = memory("area", 700, 0)

    sub start() {
        for uword count in [0, 1, 256, 300] {
            sys.memset(AREA, 700, 0)
            fill_bytes(count)
            show(filled())
            fill_words(count)
            show(filled())
        }
        txt.nl()
        %asm {{
            lda  #<p8v_copy
            sta  P8ZP_SCRATCH_W1
            lda  #>p8v_copy
            sta  P8ZP_SCRATCH_W1+1
        }}
        show(prog8_lib.strcpy(long_one))
        txt.print(copy)
        show(prog8_lib.strlen(short))
        show(order(short, long_one))
        show(order(long_one, short))
        show(order(long_one, copy))
        %asm {{
            lda  #<1000
            sta  prog8_math.multiply_words.multiplier
            lda  #>1000
            sta  prog8_math.multiply_words.multiplier+1
            lda  #<2000
            ldy  #>2000
            jsr  prog8_math.multiply_words
            lda  prog8_math.multiply_words.result+2
            ldy  #7
            jsr  prog8_math.divmod_ub_asm
            sty  cx16.r0L
            sta  cx16.r0H
        }}
        show(cx16.r0L)
        show(cx16.r0H)
        %asm {{
            lda  #<12345
            ldy  #>12345
            jsr  conv.internal_uword2decimal
            lda  conv.internal_uword2decimal.decTenThousands+1
            sta  cx16.r0L
        }}
        txt.spc()
        txt.chrout(cx16.r0L)
        txt.nl()
    }

    sub filled() -> uword {
        uword count
        for uword at in 0 to 699
            if AREA[at] != 0
                count++
        return count
    }

    asmsub fill_bytes(uword count @XY) {
        %asm {{
            lda  #<p8c_AREA
            sta  P8ZP_SCRATCH_W1
            lda  #>p8c_AREA
            sta  P8ZP_SCRATCH_W1+1
            lda  #9
            jmp  prog8_lib.memset
        }}
    }

    asmsub fill_words(uword count @XY) {
        %asm {{
            stx  P8ZP_SCRATCH_W2
            sty  P8ZP_SCRATCH_W2+1
            lda  #<p8c_AREA
            sta  P8ZP_SCRATCH_W1
            lda  #>p8c_AREA
            sta  P8ZP_SCRATCH_W1+1
            lda  #9
            tay
            jmp  prog8_lib.memsetw
        }}
    }

    asmsub order(str first @AY, str second @R0) -> byte @A {
        %asm {{
            ldx  cx16.r0
            stx  P8ZP_SCRATCH_W2
            ldx  cx16.r0+1
            stx  P8ZP_SCRATCH_W2+1
            jmp  prog8_lib.strcmp_mem
        }}
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
