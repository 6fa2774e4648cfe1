; The decimal digits of a uword, for `conv`.
;
; All the arithmetic is on bytes. With its lowest three bits set aside, the value is 128 h + m, which is 125 h + (3 h +
; m). So h is nearly the thousands, and the rest is below 125. The bits come back one by one, since 100 is 25 * 4 and 10
; is 5 * 2.
%option no_symbol_prefixing, ignore_unused

conv {
    %option merge

    private ubyte[6] @scratch word_digits        ; five and a terminator

    ; The hundreds, tens and ones of a uword as digits. Assembly finds all five, as a text, at decTenThousands.
    asmsub internal_uword2decimal(uword value @AY) -> ubyte @Y, ubyte @A, ubyte @X {
        %asm {{
decTenThousands = conv.word_digits
decThousands = conv.word_digits+1
decHundreds = conv.word_digits+2
decTens = conv.word_digits+3
decOnes = conv.word_digits+4
_thousands = P8ZP_SCRATCH_B1

            sty  _thousands
            lsr  _thousands
            ror  a
            php
            lsr  _thousands
            ror  a
            php
            lsr  a
            php
            clc
            adc  _thousands
            adc  _thousands
            adc  _thousands
            bcs  _over
_check      cmp  #125
            bcc  _split
_over       sbc  #125
            inc  _thousands
            bne  _check

_split      plp
            rol  a
            ldy  #$2f
            sec
-           iny
            sbc  #25
            bcs  -
            adc  #25
            sty  decHundreds

            plp
            rol  a
            ldx  #$2f
            sec
-           inx
            sbc  #5
            bcs  -
            adc  #5+$18             ; doubled, $18 is the digit 0
            stx  decTens
            plp
            rol  a
            sta  decOnes

            lda  _thousands
            ldx  #$2f
            sec
-           inx
            sbc  #10
            bcs  -
            adc  #10+$30
            stx  decTenThousands
            sta  decThousands

            lda  #0
            sta  decOnes+1
            lda  decTens
            ldx  decOnes
            rts
        }}
    }
}
