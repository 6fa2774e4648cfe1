; Every program imports this module. On the 6502 it adds the routines that assembly written for Prog8 calls by name.
%option no_symbol_prefixing, ignore_unused
%import prog8_helpers

prog8_lib {
    ; The stack pointer when the program began. Start-up code fills it in.
    ubyte @dirty orig_stackpointer

    ; Fills `count` bytes at P8ZP_SCRATCH_W1.
    asmsub memset(ubyte value @A, uword count @XY) clobbers(X,Y) {
        %asm {{
            sty  P8ZP_SCRATCH_B1
            ldy  #0
            inx
_next       dex
            bne  _store
            dec  P8ZP_SCRATCH_B1
            ldx  P8ZP_SCRATCH_B1
            inx
            beq  _done
            ldx  #0
_store      sta  (P8ZP_SCRATCH_W1),y
            iny
            bne  _next
            inc  P8ZP_SCRATCH_W1+1
            jmp  _next
_done       rts
        }}
    }

    ; Fills as many words at P8ZP_SCRATCH_W1 as P8ZP_SCRATCH_W2 says.
    asmsub memsetw(uword value @AY) clobbers(A,X,Y) {
        %asm {{
            tax
            sty  P8ZP_SCRATCH_B1
            ldy  #0
_next       lda  P8ZP_SCRATCH_W2
            bne  +
            lda  P8ZP_SCRATCH_W2+1
            beq  _done
            dec  P8ZP_SCRATCH_W2+1
+           dec  P8ZP_SCRATCH_W2
            txa
            sta  (P8ZP_SCRATCH_W1),y
            iny
            lda  P8ZP_SCRATCH_B1
            sta  (P8ZP_SCRATCH_W1),y
            iny
            bne  _next
            inc  P8ZP_SCRATCH_W1+1
            jmp  _next
_done       rts
        }}
    }

    ; The length of a text.
    asmsub strlen(str text @AY) clobbers(A) -> ubyte @Y {
        ubyte length = 0
        while text[length] != 0
            length++
        return length
    }

    ; Copies a text to P8ZP_SCRATCH_W1, and gives its length.
    asmsub strcpy(str source @AY) clobbers(A,X) -> ubyte @Y {
        %asm {{
            ldx  #255
            jmp  prog8_lib.strncpy
        }}
    }

    ; Copies at most `limit` characters and a terminator to P8ZP_SCRATCH_W1, and gives their number.
    asmsub strncpy(str source @AY, ubyte limit @X) clobbers(A,X) -> ubyte @Y {
        %asm {{
            sty  P8ZP_SCRATCH_W2+1
            sta  P8ZP_SCRATCH_W2
            ldy  #0
            txa
            beq  _end
_next       lda  (P8ZP_SCRATCH_W2),y
            beq  _end
            sta  (P8ZP_SCRATCH_W1),y
            iny
            dex
            bne  _next
            txa
_end        sta  (P8ZP_SCRATCH_W1),y
            rts
        }}
    }

    ; Compares a text with the one at P8ZP_SCRATCH_W2: -1, 0 or 1.
    asmsub strcmp_mem(str first @AY) clobbers(X,Y) -> byte @A {
        %asm {{
            ldx  #0
            jmp  prog8_lib.strncmp_mem
        }}
    }

    ; Like strcmp_mem, for at most `limit` characters; 0 stands for 256.
    asmsub strncmp_mem(str first @AY, ubyte limit @X) clobbers(X,Y) -> byte @A {
        %asm {{
            sty  P8ZP_SCRATCH_W1+1
            sta  P8ZP_SCRATCH_W1
            ldy  #255
_next       iny
            lda  (P8ZP_SCRATCH_W1),y
            cmp  (P8ZP_SCRATCH_W2),y
            bne  _differ
            cmp  #0
            beq  _done
            dex
            bne  _next
            txa
_done       rts
_differ     lda  #0
            sbc  #0
            ora  #1
            rts
        }}
    }
}

prog8_math {
    ; Multiplies by multiply_words.multiplier. All 32 bits of the unsigned product are in multiply_words.result.
    sub multiply_words(uword factor) -> uword {
        uword @dirty multiplier
        long @shared result = (factor as long) * multiplier
        return lsw(result)
    }

    ; The low byte of the product.
    asmsub multiply_bytes(ubyte left @A, ubyte right @Y) -> ubyte @A {
        return left * right
    }

    ; The quotient and the remainder.
    asmsub divmod_ub_asm(ubyte dividend @A, ubyte divisor @Y) -> ubyte @Y, ubyte @A {
        return dividend / divisor, dividend % divisor
    }

    ; Five times the value.
    asmsub mul_word_5(uword value @AY) -> uword @AY {
        return value * 5
    }
}
