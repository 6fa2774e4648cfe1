; Where this machine's ROM has the routines that prog8_rom_math.p8 describes.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_rom_math
%import prog8_rom_math_cbm

prog8_rom_math {
    %option merge

    extsub $c99d = add(float first @FAC1, float other @AY) -> float @FAC1
    extsub $c986 = subtract_from(float first @FAC1, float other @AY) -> float @FAC1
    extsub $cb5e = multiply(float first @FAC1, float other @AY) -> float @FAC1
    extsub $cc45 = divide_into(float first @FAC1, float other @AY) -> float @FAC1
    extsub $c989 = subtract_from_second(float first @FAC1) -> float @FAC1
    extsub $cd91 = compare(float first @FAC1, float other @AY) -> byte @A
    extsub $cd61 = sign(float first @FAC1) -> byte @A
    extsub $cd42 = rounded(float first @FAC1) -> float @FAC1
    extsub $cd45 = copy_to_second(float first @FAC1)
    extsub $c97f = add_half(float first @FAC1) -> float @FAC1
    extsub $cc18 = times_ten(float first @FAC1) -> float @FAC1
    extsub $d14b = negate(float first @FAC1) -> float @FAC1
    extsub $cd8e = absolute(float first @FAC1) -> float @FAC1
    extsub $d108 = square_root(float first @FAC1) -> float @FAC1

    extsub $cd72 = from_byte(byte value @A) -> float @FAC1
    extsub $c4bc = from_word(ubyte low @Y, ubyte high @A) -> float @FAC1
    extsub $cdd1 = truncate_positive(float first @FAC1)
    extsub $cd7f = from_mantissa()
    extsub $ca7d = negate_mantissa()

    extsub $d289 = sin(float first @FAC1) -> float @FAC1
    extsub $d282 = cos(float first @FAC1) -> float @FAC1
    extsub $d2d2 = tan(float first @FAC1) -> float @FAC1
    extsub $d32c = atan(float first @FAC1) -> float @FAC1
    extsub $cb20 = ln(float first @FAC1) -> float @FAC1
    extsub $ce02 = floor(float first @FAC1) -> float @FAC1
    extsub $ca0d = normalize(float first @FAC1) -> float @FAC1
    extsub $d112 = pow(float base @FAC2, float power @FAC1) -> float @FAC1

    private extsub $d229 = random(float kind @FAC1) -> float @FAC1
    private extsub $d229 = restart_random(float seed @FAC1)

    sub rnd() -> float {
        return random(from_byte(1))
    }
}
