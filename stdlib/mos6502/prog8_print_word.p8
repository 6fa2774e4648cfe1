; Printing a uword in 36 bytes.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    ; Prints a uword in decimal.
    asmsub print_uw(uword value @AY) clobbers(A,X,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
_divide     ldx  #16
            lda  #0
            clv
_bit        cmp  #5                 ; will the remainder reach ten once it is doubled?
            bcc  _shift
            sbc  #$85               ; bit 7 is shifted out; it sets V to say that the quotient is not zero
            sec
_shift      rol  P8ZP_SCRATCH_W1
            rol  P8ZP_SCRATCH_W1+1
            rol  a
            dex
            bne  _bit
            pha
            bvc  _digit
            jsr  _divide
_digit      pla
            ora  #$30
            jmp  txt.chrout
        }}
    }
}
