; Where this machine's ROM has the routines that prog8_rom_math.p8 describes.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_rom_math
%import prog8_rom_math_cbm

prog8_rom_math {
    %option merge

    extsub $b867 = add(float first @FAC1, float other @AY) -> float @FAC1
    extsub $b850 = subtract_from(float first @FAC1, float other @AY) -> float @FAC1
    extsub $ba28 = multiply(float first @FAC1, float other @AY) -> float @FAC1
    extsub $bb0f = divide_into(float first @FAC1, float other @AY) -> float @FAC1
    extsub $b853 = subtract_from_second(float first @FAC1) -> float @FAC1
    extsub $bc5b = compare(float first @FAC1, float other @AY) -> byte @A
    extsub $bc2b = sign(float first @FAC1) -> byte @A
    extsub $bc0c = rounded(float first @FAC1) -> float @FAC1
    extsub $bc0f = copy_to_second(float first @FAC1)
    extsub $b849 = add_half(float first @FAC1) -> float @FAC1
    extsub $bae2 = times_ten(float first @FAC1) -> float @FAC1
    extsub $bfb4 = negate(float first @FAC1) -> float @FAC1
    extsub $bc58 = absolute(float first @FAC1) -> float @FAC1
    extsub $bf71 = square_root(float first @FAC1) -> float @FAC1

    extsub $bc3c = from_byte(byte value @A) -> float @FAC1
    extsub $b3a2 = from_ubyte(ubyte value @Y) -> float @FAC1
    extsub $b391 = from_word(ubyte low @Y, ubyte high @A) -> float @FAC1
    extsub $bc9b = truncate_positive(float first @FAC1)
    extsub $bc49 = from_mantissa()
    extsub $b947 = negate_mantissa()

    extsub $e26b = sin(float first @FAC1) -> float @FAC1
    extsub $e264 = cos(float first @FAC1) -> float @FAC1
    extsub $e2b4 = tan(float first @FAC1) -> float @FAC1
    extsub $e30e = atan(float first @FAC1) -> float @FAC1
    extsub $b9ea = ln(float first @FAC1) -> float @FAC1
    extsub $bccc = floor(float first @FAC1) -> float @FAC1
    extsub $b8d7 = normalize(float first @FAC1) -> float @FAC1
    extsub $bf7b = pow(float base @FAC2, float power @FAC1) -> float @FAC1

    private extsub $e097 = random(float kind @FAC1) -> float @FAC1
    private extsub $e097 = restart_random(float seed @FAC1)

    sub rnd() -> float {
        return random(from_byte(1))
    }

    asmsub parse(str value @AY) -> float @FAC1 {
        %asm {{
            sta  $22
            sty  $23
            ldy  #$ff
-           iny
            lda  ($22),y
            bne  -
            tya
            jmp  floats.FREADSTR
        }}
    }
}
