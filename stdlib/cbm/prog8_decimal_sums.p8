; Sums and differences in binary-coded decimal, in the CPU's decimal mode. Interrupts wait meanwhile, since a 6502 would
; run their handlers in that mode too.
%option no_symbol_prefixing, ignore_unused

prog8_lib {
    %option merge

    private uword @scratch word_operand
    private long @scratch long_operand, long_result

    private asmsub add_bytes(ubyte a @A, ubyte b @Y) -> ubyte @A {
        %asm {{
            sty  P8ZP_SCRATCH_B1
            php
            sei
            sed
            clc
            adc  P8ZP_SCRATCH_B1
            plp
            rts
        }}
    }

    private asmsub add_words(uword a @AY) clobbers(X) -> uword @AY {
        %asm {{
            php
            sei
            sed
            clc
            adc  prog8_lib.word_operand
            tax
            tya
            adc  prog8_lib.word_operand+1
            tay
            txa
            plp
            rts
        }}
    }

    private asmsub add_to_long(uword address @AY) clobbers(A,X,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            ldy  #0
            ldx  #4
            php
            sei
            sed
            clc
-           lda  (P8ZP_SCRATCH_W1),y
            adc  prog8_lib.long_operand,y
            sta  (P8ZP_SCRATCH_W1),y
            iny
            dex
            bne  -
            plp
            rts
        }}
    }

    private asmsub subtract_bytes(ubyte a @A, ubyte b @Y) -> ubyte @A {
        %asm {{
            sty  P8ZP_SCRATCH_B1
            php
            sei
            sed
            sec
            sbc  P8ZP_SCRATCH_B1
            plp
            rts
        }}
    }

    private asmsub subtract_words(uword a @AY) clobbers(X) -> uword @AY {
        %asm {{
            php
            sei
            sed
            sec
            sbc  prog8_lib.word_operand
            tax
            tya
            sbc  prog8_lib.word_operand+1
            tay
            txa
            plp
            rts
        }}
    }

    private asmsub subtract_from_long(uword address @AY) clobbers(A,X,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            ldy  #0
            ldx  #4
            php
            sei
            sed
            sec
-           lda  (P8ZP_SCRATCH_W1),y
            sbc  prog8_lib.long_operand,y
            sta  (P8ZP_SCRATCH_W1),y
            iny
            dex
            bne  -
            plp
            rts
        }}
    }

    ; A sum or a difference of the program's where decimal mode may be on.
    sub decimal_byte(ubyte a, ubyte b, bool subtracts, bool is_decimal) -> ubyte {
        if not is_decimal
            return if subtracts  a - b else a + b
        return if subtracts  subtract_bytes(a, b) else add_bytes(a, b)
    }

    ; Likewise, of four digits.
    sub decimal_word(uword a, uword b, bool subtracts, bool is_decimal) -> uword {
        if not is_decimal
            return if subtracts  a - b else a + b
        return if subtracts  decimal_difference(a, b) else decimal_sum(a, b)
    }

    ; The sum of two numbers of four digits.
    sub decimal_sum(uword a, uword b) -> uword {
        word_operand = b
        return add_words(a)
    }

    ; The difference of two numbers of four digits.
    sub decimal_difference(uword a, uword b) -> uword {
        word_operand = b
        return subtract_words(a)
    }

    ; Like decimal_byte, of eight digits.
    sub decimal_long(long a, long b, bool subtracts, bool is_decimal) -> long {
        if not is_decimal
            return if subtracts  a - b else a + b
        long_result = a
        decimal_update(&long_result, b, subtracts)
        return long_result
    }

    ; Adds to eight digits in place, or subtracts from them.
    sub decimal_update(^^long a, long b, bool subtracts) {
        long_operand = b
        if subtracts
            subtract_from_long(a)
        else
            add_to_long(a)
    }
}
