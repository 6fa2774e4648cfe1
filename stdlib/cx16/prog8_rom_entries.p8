; Where this machine's ROM has the routines that prog8_rom_math.p8 describes.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_rom_math

prog8_rom_math {
    %option merge

    extsub $fe18 = add(float first @FAC1, float other @AY) -> float @FAC1
    extsub $fe12 = subtract_from(float first @FAC1, float other @AY) -> float @FAC1
    extsub $fe1e = multiply(float first @FAC1, float other @AY) -> float @FAC1
    extsub $fe24 = divide_into(float first @FAC1, float other @AY) -> float @FAC1
    extsub $fe15 = subtract_from_second(float first @FAC1) -> float @FAC1
    extsub $fe1b = add_second(float first @FAC1) -> float @FAC1
    extsub $fe21 = multiply_second(float first @FAC1) -> float @FAC1
    extsub $fe27 = divide_into_second(float first @FAC1) -> float @FAC1
    extsub $fe54 = compare(float first @FAC1, float other @AY) -> byte @A
    extsub $fe51 = sign(float first @FAC1) -> byte @A
    extsub $fe6c = rounded(float first @FAC1) -> float @FAC1
    extsub $fe81 = copy_to_second(float first @FAC1)
    extsub $fe6f = add_half(float first @FAC1) -> float @FAC1
    extsub $fe7b = times_ten(float first @FAC1) -> float @FAC1
    extsub $fe33 = negate(float first @FAC1) -> float @FAC1
    extsub $fe4e = absolute(float first @FAC1) -> float @FAC1
    extsub $fe30 = square_root(float first @FAC1) -> float @FAC1

    extsub $fe87 = from_byte(byte value @A) -> float @FAC1
    extsub $fe03 = from_word(ubyte low @Y, ubyte high @A) -> float @FAC1
    extsub $fe8d = truncate_positive(float first @FAC1)
    extsub $fe0f = from_mantissa()
    extsub $fe78 = negate_mantissa()

    extsub $fe42 = sin(float first @FAC1) -> float @FAC1
    extsub $fe3f = cos(float first @FAC1) -> float @FAC1
    extsub $fe45 = tan(float first @FAC1) -> float @FAC1
    extsub $fe48 = atan(float first @FAC1) -> float @FAC1
    extsub $fe2a = ln(float first @FAC1) -> float @FAC1
    extsub $fe2d = floor(float first @FAC1) -> float @FAC1
    extsub $fe75 = normalize(float first @FAC1) -> float @FAC1
    extsub $fe39 = pow(float base @FAC2, float power @FAC1) -> float @FAC1

    private const ubyte ROUNDING_BYTE = floats.FAC_ADDR + 14

    ; The ROM goes by the flags: a positive number draws the next value.
    inline asmsub rnd() -> float @FAC1 {
        %asm {{
            lda  #1
            jsr  floats.RND
        }}
    }

    private inline asmsub restart_random(float seed @FAC1) {
        %asm {{
            lda  #$ff
            jsr  floats.RND
        }}
    }

    ; This takes the steps of the ROM's VAL, and so gets its digits. VAL itself needs BASIC's part of zero page, and copies
    ; each text to ever lower addresses of what BASIC takes for free memory, which in time overwrites variables.
    asmsub parse(str value @AY) -> float @FAC1 {
        %asm {{
_cursor     = P8ZP_SCRATCH_W1
_tens       = P8ZP_SCRATCH_W2       ; the power of ten that is still to be applied
_place      = P8ZP_SCRATCH_W2+1     ; -1 after the point, and 0 before
_number     = P8ZP_SCRATCH_B1       ; the exponent as written, or the base after $ or %
            sta  _cursor
            sty  _cursor+1
            stz  _tens
            stz  _place
            jsr  floats.ZEROFC
            jsr  _take
            ldx  #16
            ldy  #4
            cmp  #$24^$30           ; $
            beq  _prefixed
            ldx  #2
            ldy  #1
            cmp  #$25^$30           ; %
            beq  _prefixed
            stz  _number
            jsr  _sign
            php
            bra  _mantissa
_point      bit  _place
            bmi  _exponent
            dec  _place
            bra  _more
_digit      pha
            jsr  times_ten
            pla
            jsr  floats.FINLOG
            bit  _place
            bpl  _more
            dec  _tens
_more       jsr  _take
_mantissa   cmp  #10
            bcc  _digit
            cmp  #$2e^$30           ; .
            beq  _point
_exponent   and  #$5f
            cmp  #($45^$30)&$5f     ; either letter e, in ISO or PETSCII
            bne  _scale
            jsr  _take
            jsr  _sign
            php
-           cmp  #10
            bcs  +
            ldx  #10
_tenfold    adc  _number
            cmp  #100
            bcs  _huge
            dex
            bne  _tenfold
            bra  _keep
_huge       lda  #99
_keep       sta  _number
            jsr  _take
            bra  -
+           lda  _number
            plp
            bcc  +
            eor  #$ff
+           adc  _tens
            sta  _tens
_scale      lda  _tens
            beq  _signed
            bmi  +
            jsr  times_ten
            dec  _tens
            bra  _scale
+           jsr  floats.DIV10
            inc  _tens
            bra  _scale
_signed     plp
            bcc  _done
            jmp  negate

_prefixed   stx  _number
            sty  _tens              ; here: the bits in a digit
-           jsr  _take
            cmp  #10
            bcc  +
            and  #$5f
            sbc  #($41^$30)&$5f     ; either letter a
            cmp  #6
            bcs  _done
            adc  #10
+           cmp  _number
            bcs  _done
            tax
            lda  floats.FAC_ADDR
            beq  +
            adc  _tens
            sta  floats.FAC_ADDR
+           txa
            jsr  floats.FINLOG
            bra  -

; Passes over a sign, and sets the carry for a minus.
_sign       cmp  #$2d^$30
            beq  +
            cmp  #$2b^$30
            clc
            bne  _done
+           php
            jsr  _take
            plp
_done       rts

; The next character that is no space, exclusive-or $30, which makes a digit its value.
_take       lda  (_cursor)
            inc  _cursor
            bne  +
            inc  _cursor+1
+           eor  #$30
            cmp  #$20^$30
            beq  _take
            rts
        }}
    }
}
