; What the compiler calls when a program's floats are those of the BASIC ROM. Each machine's prog8_rom_entries.p8 has
; the routines that are the ROM's as they stand, and stdlib/names.hpp says what each is for.
;
; A sub with the name of one in `floats` takes its place. A parameter `float other @AY` is passed by its address. A
; parameter in @FAC1 keeps its rounding byte, even in a sub that is written in Prog8.
;
; FAC1 is an exponent, four bytes of mantissa from high to low, and a sign in bit 7 of the sixth byte.
%option enable_floats, no_symbol_prefixing, ignore_unused

prog8_rom_math {
    %option merge

    private const ubyte MANTISSA = floats.FAC_ADDR + 1
    private const ubyte SIGN_BYTE = floats.FAC_ADDR + 5

    inline asmsub take_rounding_byte(float value @FAC1) -> float @FAC1, ubyte @A {
        %asm {{
            lda  ROUNDING_BYTE
            lsr  ROUNDING_BYTE      ; now a store rounds down
        }}
    }

    inline asmsub put_rounding_byte(float value @FAC1, ubyte below @A) -> float @FAC1 {
        %asm {{
            sta  ROUNDING_BYTE
        }}
    }

    ; ---- Integers

    asmsub from_uword(uword value @AY) -> float @FAC1 {
        %asm {{
            sty  MANTISSA
            sta  MANTISSA+1
            ldx  #128+16
            sec                     ; not negative
            jmp  from_mantissa
        }}
    }

    sub from_long(long value) -> float {
        @(MANTISSA) = msb(msw(value))
        @(MANTISSA + 1) = lsb(msw(value))
        @(MANTISSA + 2) = msb(lsw(value))
        @(MANTISSA + 3) = lsb(value)
        return from_long_mantissa()
    }

    private asmsub from_long_mantissa() -> float @FAC1 {
        %asm {{
            lda  #128+32
            sta  floats.FAC_ADDR
            lda  #0
            sta  SIGN_BYTE
            sta  ROUNDING_BYTE
            bit  MANTISSA
            bpl  +
            jsr  negate_mantissa    ; which also turns the sign round
+           jmp  normalize
        }}
    }

    ; The ROM rounds down, so a negative number goes by way of its magnitude.
    asmsub truncate(float value @FAC1) {
        %asm {{
            lda  SIGN_BYTE
            bmi  +
            jmp  truncate_positive
+           lsr  SIGN_BYTE
            jsr  truncate_positive
            sty  ROUNDING_BYTE      ; 0
            jmp  negate_mantissa
        }}
    }

    inline sub integer_byte() -> ubyte {
        return @(MANTISSA + 3)
    }

    inline sub integer_word() -> uword {
        return mkword(@(MANTISSA + 2), @(MANTISSA + 3))
    }

    sub integer_long() -> long {
        return mklong(@(MANTISSA), @(MANTISSA + 1), @(MANTISSA + 2), @(MANTISSA + 3))
    }

    ; ---- The subs of `floats`

    ; The ROM writes the text at the bottom of the stack page, and opens it with a minus sign or a space.
    private const uword TEXT = $0100

    asmsub tostr(float value @FAC1) -> str @AY {
        %asm {{
            jsr  floats.FOUT
            ldx  TEXT
            cpx  #32
            bne  +
            lda  #<TEXT+1
+           rts
        }}
    }

    asmsub print(float value @FAC1) {
        %asm {{
            jsr  floats.FOUT
            tay                     ; 0
            lda  TEXT
            cmp  #32
            beq  +
-           jsr  cbm.CHROUT
+           iny
            lda  TEXT,y
            bne  -
            rts
        }}
    }

    asmsub round(float value @FAC1) -> float @FAC1 {
        return floor(add_half(value))
    }

    asmsub ceil(float value @FAC1) -> float @FAC1 {
        %asm {{
            bit  ROUNDING_BYTE
            bpl  +
            jsr  rounded
+           lda  #0
            sta  ROUNDING_BYTE
            jsr  negate
            jsr  floor
            jmp  negate
        }}
    }

    inline asmsub minf(float f1 @AY, float f2 @FAC1) -> float @FAC1 {
        %asm {{
            ldx  #1
            jsr  prog8_rom_math.replace_if
        }}
    }

    inline asmsub maxf(float f1 @AY, float f2 @FAC1) -> float @FAC1 {
        %asm {{
            ldx  #$ff
            jsr  prog8_rom_math.replace_if
        }}
    }

    ; The first, rounded, unless comparing it with the other gives `order`.
    private asmsub replace_if(float first @FAC1, float other @AY, byte order @X) -> float @FAC1 {
        %asm {{
            stx  P8ZP_SCRATCH_B1
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            jsr  rounded
            lda  P8ZP_SCRATCH_W1
            jsr  compare
            cmp  P8ZP_SCRATCH_B1
            beq  +
            rts
+           lda  P8ZP_SCRATCH_W1
            ldy  P8ZP_SCRATCH_W1+1
            jmp  floats.MOVFM
        }}
    }

    ; The dividend loses its rounding byte without being rounded.
    asmsub log2(float value @FAC1) -> float @FAC1 {
        const float LN_2 = 2977044472.0 / 4294967296.0
        copy_to_second(ln(value))
        return divide_into_second(LN_2)
    }

    ; A negative number is a seed.
    asmsub rndseed(float seed @FAC1) {
        restart_random(-absolute(seed))
    }
}
