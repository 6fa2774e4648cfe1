; Arithmetic on Commodore's five-byte floats, rounded to nearest with ties to even. It needs no ROM.
;
; Byte 0 is the exponent plus 128, or 0 for zero. The other four hold a mantissa from 0.5 up to 1, high byte first,
; with the sign in place of its leading 1. There is no infinity: a result that is too large becomes the largest float.
%option enable_floats, no_symbol_prefixing, ignore_unused

prog8_float {
    const ubyte PRECISION = 32
    const ubyte PRINTED_DIGITS = 9
    const bool PRINTS_LIKE_BASIC = true
    const float LARGEST = 1.7014118343e+38
    const float SMALLEST = 2.938735878e-39

    private float @zp @scratch first                 ; also the result
    private float @zp @scratch second
    private ubyte[5] @zp @scratch wide               ; an unrounded mantissa; its lowest bit is set if bits were lost below it
    private ubyte @zp @scratch sign                  ; of the result, in bit 7
    private ubyte @zp @scratch exponent_high         ; extends the result's exponent, in first's byte 0, to a word
    private ubyte @zp @scratch lost

    ; The sum.
    sub add(float left, float right) -> float {
        first = left
        second = right
        add_operands()
        return first
    }

    ; The difference.
    sub subtract(float left, float right) -> float {
        first = left
        second = right
        subtract_operands()
        return first
    }

    ; The product.
    sub multiply(float left, float right) -> float {
        first = left
        second = right
        multiply_operands()
        return first
    }

    ; The quotient.
    sub divide(float left, float right) -> float {
        first = left
        second = right
        divide_operands()
        return first
    }

    ; The square root; 0 for a negative value.
    sub square_root(float value) -> float {
        first = value
        root_of_operand()
        return first
    }

    ; Whether left < right.
    sub less(float left, float right) -> bool {
        first = left
        second = right
        return compare_operands() < 0
    }

    ; Whether left == right.
    sub equal(float left, float right) -> bool {
        first = left
        second = right
        return compare_operands() == 0
    }

    ; The value with the other sign.
    sub negate(float value) -> float {
        if @(&value) != 0
            @(&value + 1) ^= 128
        return value
    }

    ; Whether a value is below zero.
    sub is_negative(float value) -> bool {
        return @(&value) != 0 and @(&value + 1) >= 128
    }

    ; Whether a value is a number and not infinite, as all of this format are.
    sub is_finite(float value) -> bool {
        return true
    }

    ; The result of an operation that has none.
    sub undefined() -> float {
        return 0.0
    }

    ; The power of two that the mantissa, from 0.5 up to 1, is multiplied by; -128 for zero.
    sub exponent(float value) -> word {
        return (@(&value) as word) - 128
    }

    ; The mantissa of a value other than zero, with its leading 1 in bit 31.
    sub mantissa(float value) -> long {
        return mklong(@(&value + 1) | 128, @(&value + 2), @(&value + 3), @(&value + 4))
    }

    ; The value with the lower half of its mantissa cleared.
    sub upper_half(float value) -> float {
        @(&value + 3) = 0
        @(&value + 4) = 0
        return value
    }

    ; The float nearest to a binary fraction of 32 + 8 bits times a power of two.
    sub compose(bool negative, word power, long fraction, ubyte rest) -> float {
        wide[0] = msb(msw(fraction))
        wide[1] = lsb(msw(fraction))
        wide[2] = msb(lsw(fraction))
        wide[3] = lsb(fraction)
        wide[4] = rest
        sign = if negative then 128 else 0
        power += 128
        @(&first) = lsb(power)
        exponent_high = msb(power)
        finish()
        return first
    }

    ; The value times a power of two.
    sub scale(float value, word power) -> float {
        if @(&value) == 0
            return value
        return compose(is_negative(value), exponent(value) + power, mantissa(value), 0)
    }

    ; The float for an integer.
    sub from_long(long value) -> float {
        return compose(value < 0, 32, if value < 0 then -value else value, 0)
    }

    ; The integer part; its low 32 bits if it is too large.
    sub to_long(float value) -> long {
        first = value
        truncate_operand()
        return mklong(wide[0], wide[1], wide[2], wide[3])
    }

    ; Normalizes and rounds `wide`, and packs it into `first`.
    private asmsub finish() clobbers(A,X,Y) {
        %asm {{
            ldx  #5
_bytes      lda  wide
            bne  _bits
            dex
            beq  _zero
            ldy  wide+1
            sty  wide
            ldy  wide+2
            sty  wide+1
            ldy  wide+3
            sty  wide+2
            ldy  wide+4
            sty  wide+3
            sta  wide+4
            lda  first
            sec
            sbc  #8
            sta  first
            bcs  _bytes
            dec  exponent_high
            bcc  _bytes
_zero       lda  #0
            ldx  #4
-           sta  first,x
            dex
            bpl  -
            rts
_double     lda  first
            bne  +
            dec  exponent_high
+           dec  first
            asl  wide+4
            rol  wide+3
            rol  wide+2
            rol  wide+1
            rol  wide
_bits       bpl  _double
            lda  wide+3
            lsr  a
            lda  wide+4
            adc  #$7f               ; carries above a half, and at a half if the mantissa is odd
            bcc  _pack
            ldx  #3
-           inc  wide,x
            bne  _pack
            dex
            bpl  -
            inc  first
            bne  _pack
            inc  exponent_high
_pack       lda  exponent_high
            bmi  _zero
            beq  _fits
            lda  #$ff
            sta  first
            sta  wide
            sta  wide+1
            sta  wide+2
            sta  wide+3
_fits       lda  first
            beq  _zero
            lda  wide
            asl  a
            asl  sign
            ror  a
            sta  first+1
            lda  wide+1
            sta  first+2
            lda  wide+2
            sta  first+3
            lda  wide+3
            sta  first+4
            rts
        }}
    }

    ; Shifts `wide` right by Y bits.
    private asmsub shift_right(ubyte count @Y) clobbers(A,X,Y) {
        %asm {{
_bytes      cpy  #8
            bcc  _bits
            lda  wide+3
            ldx  wide+4
            beq  +
            ora  #1
+           sta  wide+4
            lda  wide+2
            sta  wide+3
            lda  wide+1
            sta  wide+2
            lda  wide
            sta  wide+1
            lda  #0
            sta  wide
            tya
            sbc  #8
            tay
            bcs  _bytes
_bits       lda  wide+4
_bit        dey
            bmi  _done
            lsr  wide
            ror  wide+1
            ror  wide+2
            ror  wide+3
            ror  a
            bcc  _bit
            ora  #1
            bcs  _bit
_done       sta  wide+4
            rts
        }}
    }

    private asmsub negate_wide() clobbers(A,X) {
        %asm {{
            ldx  #3
            sec
-           lda  #0
            sbc  wide,x
            sta  wide,x
            dex
            bpl  -
            rts
        }}
    }

    ; Leaves the integer part of `first` in the four upper bytes of `wide`.
    private asmsub truncate_operand() clobbers(A,X,Y) {
        %asm {{
            ldx  #3
-           lda  first+1,x
            sta  wide,x
            dex
            bpl  -
            ora  #$80
            sta  wide
            lda  #160
            sec
            sbc  first
            bcc  _large
            cmp  #32
            bcc  +
            lda  #32
+           tay
            jsr  shift_right
_signed     bit  first+1
            bpl  +
            jmp  negate_wide
+           rts
_large      tay
-           asl  wide+3
            rol  wide+2
            rol  wide+1
            rol  wide
            iny
            bne  -
            beq  _signed
        }}
    }

    private asmsub subtract_operands() clobbers(A,X,Y) {
        %asm {{
            lda  second+1
            eor  #$80
            sta  second+1
            jmp  add_operands
        }}
    }

    private asmsub add_operands() clobbers(A,X,Y) {
        %asm {{
            lda  first
            cmp  second
            bcs  _ordered
            ldx  #4
-           lda  first,x
            ldy  second,x
            sta  second,x
            tya
            sta  first,x
            dex
            bpl  -
_ordered    lda  second
            beq  _unchanged
            lda  first
            sec
            sbc  second
            cmp  #35
            bcc  +
_unchanged  rts
+           tay
            lda  first+1
            sta  sign
            eor  second+1
            sta  lost               ; here: whether the signs differ
            jsr  restore_ones
            sta  wide
            lda  second+2
            sta  wide+1
            lda  second+3
            sta  wide+2
            lda  second+4
            sta  wide+3
            jsr  shift_right
            ldx  #3
            bit  lost
            bmi  _subtract
            clc
-           lda  first+1,x
            adc  wide,x
            sta  wide,x
            dex
            bpl  -
            bcc  _finish
            ldy  #1
            jsr  shift_right
            lda  wide
            ora  #$80
            sta  wide
            inc  first
            bne  _finish
            inc  exponent_high
_finish     jmp  finish
_subtract   sec
            lda  #0
            sbc  wide+4
            sta  wide+4
-           lda  first+1,x
            sbc  wide,x
            sta  wide,x
            dex
            bpl  -
            bcs  _finish
            jsr  negate_wide        ; the exponents were equal, so nothing was shifted out
            lda  sign
            eor  #$80
            sta  sign
            jmp  finish
        }}
    }

    ; Puts the leading 1 into both mantissas, clears the result's extra bytes, and leaves second's top byte in A.
    private asmsub restore_ones() -> ubyte @A {
        %asm {{
            lda  #0
            sta  exponent_high
            sta  wide+4
            lda  first+1
            ora  #$80
            sta  first+1
            lda  second+1
            ora  #$80
            sta  second+1
            rts
        }}
    }

    private asmsub multiply_operands() clobbers(A,X,Y) {
        %asm {{
            lda  first+1
            eor  second+1
            sta  sign
            jsr  restore_ones
            lda  #0
            sta  wide
            sta  wide+1
            sta  wide+2
            sta  wide+3
            sta  lost
            lda  second
            beq  _finish
            lda  first
            beq  _finish
            clc
            adc  second
            bcc  +
            inc  exponent_high
+           sec
            sbc  #128
            sta  first
            bcs  +
            dec  exponent_high
+           ldx  #4
_byte       lda  first,x
            bne  _multiply
            ldy  wide+3             ; a zero byte only shifts
            sty  wide+4
            ldy  wide+2
            sty  wide+3
            ldy  wide+1
            sty  wide+2
            ldy  wide
            sty  wide+1
            jmp  _next
_multiply   lsr  a
            sta  wide+4             ; the multiplier's bits leave as the product's come in
            ldy  #8
            lda  wide
_bit        bcc  _shift
            sta  wide
            clc
            lda  wide+3
            adc  second+4
            sta  wide+3
            lda  wide+2
            adc  second+3
            sta  wide+2
            lda  wide+1
            adc  second+2
            sta  wide+1
            lda  wide
            adc  second+1
_shift      ror  a
            ror  wide+1
            ror  wide+2
            ror  wide+3
            ror  wide+4
            dey
            bne  _bit
_next       sta  wide
            lda  wide+4
            dex
            beq  _round
            ora  lost
            sta  lost
            jmp  _byte
_round      ldx  lost
            beq  _finish
            ora  #1
            sta  wide+4
_finish     jmp  finish
        }}
    }

    private asmsub divide_operands() clobbers(A,X,Y) {
        %asm {{
            lda  first
            bne  +
            rts
+           lda  first+1
            eor  second+1
            sta  sign
            jsr  restore_ones
            sta  wide
            lda  second
            bne  +
            lda  #64                ; division by zero overflows
            sta  exponent_high
            jmp  finish
+           lda  first
            sec
            sbc  second
            bcs  +
            dec  exponent_high
+           clc
            adc  #129
            sta  first
            bcc  +
            inc  exponent_high
+           ldx  #0
            ldy  #1                 ; quotient bits, below a 1 that says when the byte is full
_compare    lda  first+1
            cmp  second+1
            bne  +
            lda  first+2
            cmp  second+2
            bne  +
            lda  first+3
            cmp  second+3
            bne  +
            lda  first+4
            cmp  second+4
+           bcc  _quotient
_subtract   lda  first+4
            sbc  second+4
            sta  first+4
            lda  first+3
            sbc  second+3
            sta  first+3
            lda  first+2
            sbc  second+2
            sta  first+2
            lda  first+1
            sbc  second+1
            sta  first+1
            sec
_quotient   tya
            rol  a
            tay
            bcc  _double
            sta  wide,x
            ldy  #1
            inx
            cpx  #5
            beq  _round
_double     asl  first+4
            rol  first+3
            rol  first+2
            rol  first+1
            bcs  _subtract
            bmi  _compare
            bpl  _quotient
_round      lda  first+1
            ora  first+2
            ora  first+3
            ora  first+4
            beq  +
            tya
            ora  wide+4
            sta  wide+4
+           jmp  finish
        }}
    }

    ; Finds 33 bits of the root one at a time, in `wide`. The remainder, doubled at each step, is in the mantissa of
    ; `first` and in `lost`. A bit is 1 if the remainder is at least the root so far plus half that bit, the trial bit.
    private asmsub root_of_operand() clobbers(A,X,Y) {
        %asm {{
_trial      = second                ; the trial bit, in the byte of `wide` that X selects
_bit        = second+1              ; the bit to be found, in the byte that Y selects
_count      = second+2
            lda  #0
            ldx  #5
-           sta  wide-1,x
            dex
            bne  -
            sta  lost
            sta  sign
            sta  exponent_high
            tay
            lda  first+1
            bmi  _none
            ora  #$80
            sta  first+1
            lda  first
            bne  +
_none       jmp  finish
+           lsr  a
            php
            adc  #64
            sta  first
            plp
            bcc  +
            lsr  first+1            ; an odd exponent is made even
            ror  first+2
            ror  first+3
            ror  first+4
            ror  lost
+           lda  #33
            sta  _count
            lda  #$80
            sta  _bit
            lsr  a
            sta  _trial
_step       lda  wide,x
            ora  _trial
            sta  wide,x
            bcs  _subtract
            lda  first+1
            cmp  wide
            bne  +
            lda  first+2
            cmp  wide+1
            bne  +
            lda  first+3
            cmp  wide+2
            bne  +
            lda  first+4
            cmp  wide+3
            bne  +
            lda  lost
            cmp  wide+4
+           bcs  _subtract
_next       lda  _trial
            sta  _bit
            eor  wide,x
            sta  wide,x
            txa
            tay
            lsr  _trial
            bcc  +
            ror  _trial
            inx
+           asl  lost
            rol  first+4
            rol  first+3
            rol  first+2
            rol  first+1
            dec  _count
            bne  _step
            inc  wide+4             ; a root never lies just half way between two floats
            jmp  finish
_subtract   lda  lost
            sbc  wide+4
            sta  lost
            lda  first+4
            sbc  wide+3
            sta  first+4
            lda  first+3
            sbc  wide+2
            sta  first+3
            lda  first+2
            sbc  wide+1
            sta  first+2
            lda  first+1
            sbc  wide
            sta  first+1
            lda  wide,y
            ora  _bit
            sta  wide,y
            jmp  _next
        }}
    }

    ; Negative, zero or positive as `first` is below, at or above `second`.
    private asmsub compare_operands() clobbers(X) -> byte @A {
        %asm {{
            lda  first
            bne  +
            lda  second
            beq  _done
            lda  second+1
            eor  #$80
            jmp  _sign
+           lda  second
            beq  _first
            lda  first+1
            eor  second+1
            bmi  _first
            ldx  #0
-           lda  first,x
            cmp  second,x
            bne  _differ
            inx
            cpx  #5
            bne  -
            lda  #0
_done       rts
_differ     bcs  _first
            lda  first+1
            eor  #$80
            jmp  _sign
_first      lda  first+1
_sign       ora  #1
            rts
        }}
    }
}
