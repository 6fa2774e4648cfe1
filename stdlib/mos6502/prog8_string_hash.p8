; The hash of `strings`. It is assembly because only that can keep the carry from one character to the next.
%option no_symbol_prefixing, ignore_unused

strings {
    %option merge

    ; An 8-bit hash: from 179, rotate left through a carry and exclusive-or each character.
    asmsub hash(str string @AY) -> ubyte @A {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            ldy  #0
            lda  #179
            clc
_next       sta  P8ZP_SCRATCH_B1
            lda  (P8ZP_SCRATCH_W1),y
            beq  _done
            rol  P8ZP_SCRATCH_B1
            eor  P8ZP_SCRATCH_B1
            iny
            bne  _next
_done       lda  P8ZP_SCRATCH_B1
            rts
        }}
    }
}
