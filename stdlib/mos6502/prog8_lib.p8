; Every program imports this module. On the 6502 it adds the routines that assembly written for Prog8 calls by name.
%option no_symbol_prefixing, ignore_unused
%import prog8_helpers

prog8_lib {
    ; The stack pointer when the program began. Start-up code fills it in.
    ubyte @dirty orig_stackpointer

    ; The square root, rounded down. The first n odd numbers add up to n * n, so counting those that the high byte holds
    ; gives the root's upper four bits. From there the count goes on in what is left of the whole value.
    asmsub square_root_word(uword value @AY) clobbers(X,Y) -> ubyte @A {
        %asm {{
            sta  P8ZP_SCRATCH_B1
            tya
            ldx  #$ff
            sec
_coarse     inx
            inx
            stx  P8ZP_SCRATCH_W1
            sbc  P8ZP_SCRATCH_W1
            bcs  _coarse
            adc  P8ZP_SCRATCH_W1    ; that one, 2 n + 1, did not fit
            tay
            dex
            txa
            asl  a
            asl  a
            asl  a                  ; 16 n, and the carry is clear
            tax
            dex
            lda  P8ZP_SCRATCH_B1
_fine       inx                     ; takes X + 1, and then X, from AY
            stx  P8ZP_SCRATCH_W1
            sbc  P8ZP_SCRATCH_W1
            bcs  +
            dey
            sec
+           sbc  P8ZP_SCRATCH_W1
            bcs  +
            dey
+           cpy  #$80
            bcc  _fine
            txa
            rts
        }}
    }

    ; Fills `count` bytes at P8ZP_SCRATCH_W1, from the last down.
    asmsub memset(ubyte value @A, uword count @XY) clobbers(X,Y) {
        %asm {{
            pha
            tya
            clc
            adc  P8ZP_SCRATCH_W1+1
            sta  P8ZP_SCRATCH_W1+1
            iny
            sty  P8ZP_SCRATCH_B1    ; the pages, with the partial one at the top
            txa
            tay
            pla
            cpy  #0
            beq  _page_done
_byte       dey
            sta  (P8ZP_SCRATCH_W1),y
            bne  _byte
_page_done  dec  P8ZP_SCRATCH_W1+1
            dec  P8ZP_SCRATCH_B1
            bne  _byte
            inc  P8ZP_SCRATCH_W1+1
            rts
        }}
    }

    ; Fills as many words at P8ZP_SCRATCH_W1 as P8ZP_SCRATCH_W2 says.
    asmsub memsetw(uword value @AY) clobbers(A,X,Y) {
        %asm {{
            tax
            sty  P8ZP_SCRATCH_B1
            asl  P8ZP_SCRATCH_W2    ; now whole pages, and the bytes of the last
            rol  P8ZP_SCRATCH_W2+1
            ldy  #0
            lda  P8ZP_SCRATCH_W2+1
            beq  _rest
_page       txa
            sta  (P8ZP_SCRATCH_W1),y
            iny
            lda  P8ZP_SCRATCH_B1
            sta  (P8ZP_SCRATCH_W1),y
            iny
            bne  _page
            inc  P8ZP_SCRATCH_W1+1
            dec  P8ZP_SCRATCH_W2+1
            bne  _page
_rest       ldy  P8ZP_SCRATCH_W2
            beq  _done
_word       dey
            lda  P8ZP_SCRATCH_B1
            sta  (P8ZP_SCRATCH_W1),y
            txa
            dey
            sta  (P8ZP_SCRATCH_W1),y
            bne  _word
_done       rts
        }}
    }

    ; The length of a text.
    asmsub strlen(str text @AY) clobbers(A) -> ubyte @Y {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            ldy  #0
_next       lda  (P8ZP_SCRATCH_W1),y
            beq  _done
            iny
            bne  _next
_done       rts
        }}
    }

    ; Copies a text to P8ZP_SCRATCH_W1, and gives its length.
    asmsub strcpy(str source @AY) clobbers(A) -> ubyte @Y {
        %asm {{
            sta  P8ZP_SCRATCH_W2
            sty  P8ZP_SCRATCH_W2+1
            ldy  #255
_next       iny
            lda  (P8ZP_SCRATCH_W2),y
            sta  (P8ZP_SCRATCH_W1),y
            bne  _next
            rts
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
    asmsub strcmp_mem(str first @AY) clobbers(Y) -> byte @A {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            ldy  #0
_next       lda  (P8ZP_SCRATCH_W1),y
            cmp  (P8ZP_SCRATCH_W2),y
            bne  _differ
            cmp  #0
            beq  _done
            iny
            bne  _next
_differ     lda  #0
            sbc  #0
            ora  #1
_done       rts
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
